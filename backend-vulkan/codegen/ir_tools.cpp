#include "backend-vulkan/codegen/ir_tools.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "support/error.hpp"

namespace tuff::vulkan {

using namespace llvm;

StringRef calleeName(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

void eraseAll(ArrayRef<Instruction*> instructions) {
  for (Instruction* instruction : instructions) instruction->dropAllReferences();
  for (Instruction* instruction : instructions) instruction->eraseFromParent();
}

void forEachFinalUser(const Value& pointer, function_ref<void(const User&)> visit) {
  SmallVector<const Value*> pointers{&pointer};
  SmallPtrSet<const Value*, 16> seen;
  while (!pointers.empty()) {
    for (const User* user : pointers.pop_back_val()->users()) {
      if (!isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        visit(*user);
      else if (seen.insert(user).second)
        pointers.push_back(user);
    }
  }
}

Align alignmentOf(const Instruction& access) {
  if (const auto* load = dyn_cast<LoadInst>(&access)) return load->getAlign();
  if (const auto* store = dyn_cast<StoreInst>(&access)) return store->getAlign();
  return Align(access.getDataLayout().getTypeStoreSize(access.getAccessType()));
}

Value* updateAtomically(IRBuilderBase& builder, function_ref<Value*()> pointer, Type* type, AtomicOrdering ordering,
                        SyncScope::ID scope, function_ref<Value*(Value*)> update) {
  const Align alignment(type->getIntegerBitWidth() / 8);
  LoadInst* first = builder.CreateAlignedLoad(type, pointer(), alignment);
  first->setAtomic(AtomicOrdering::Monotonic, scope);

  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = before->splitBasicBlock(builder.GetInsertPoint(), "retry");
  BasicBlock* after = loop->splitBasicBlock(loop->begin(), "updated");
  loop->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(loop);
  PHINode* expected = builder.CreatePHI(type, 2);
  Value* desired = update(expected);
  Value* exchange =
      builder.CreateAtomicCmpXchg(pointer(), expected, desired, alignment, ordering, AtomicOrdering::Monotonic, scope);
  expected->addIncoming(first, before);
  expected->addIncoming(builder.CreateExtractValue(exchange, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(exchange, 1), after, loop);
  builder.SetInsertPoint(after, after->begin());
  return expected;
}

Value* extractLanes(IRBuilderBase& builder, Value* vector, unsigned first, unsigned count) {
  return count == 1 ? builder.CreateExtractElement(vector, first)
                    : builder.CreateShuffleVector(vector, to_vector(seq<int>(first, first + count)));
}

Value* insertLanes(IRBuilderBase& builder, Value* vector, Value* run, unsigned first) {
  const auto* type = dyn_cast<FixedVectorType>(run->getType());
  if (!type) return builder.CreateInsertElement(vector, run, first);
  for (unsigned lane = 0; lane < type->getNumElements(); ++lane)
    vector = builder.CreateInsertElement(vector, builder.CreateExtractElement(run, lane), first + lane);
  return vector;
}

Value* makePair(IRBuilderBase& builder, Type* type, Value* first, Value* second) {
  return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(type), first, 0), second, 1);
}

void expandUsesOfVariables(Function& function) {
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : function.getParent()->globals()) variables.push_back(&variable);
  convertUsersOfConstantsToInstructions(variables, &function);
}

uint64_t evaluate(const Constant& constant, const DataLayout& layout,
                  function_ref<uint64_t(const GlobalVariable&)> addressOf) {
  if (constant.isNullValue() || isa<UndefValue>(constant)) return 0;
  if (const auto* integer = dyn_cast<ConstantInt>(&constant)) return integer->getZExtValue();
  if (const auto* variable = dyn_cast<GlobalVariable>(&constant)) return addressOf(*variable);
  const auto operand = [&](unsigned index) {
    return evaluate(*cast<Constant>(constant.getOperand(index)), layout, addressOf);
  };
  APInt offset(64, 0);
  switch (Operator::getOpcode(&constant)) {
    case Instruction::AddrSpaceCast:
    case Instruction::IntToPtr:
    case Instruction::PtrToInt:      return operand(0);
    case Instruction::Add:           return operand(0) + operand(1);
    case Instruction::GetElementPtr:
      if (cast<GEPOperator>(constant).accumulateConstantOffset(layout, offset))
        return operand(0) + offset.getZExtValue();
      [[fallthrough]];
    default: unsupported(constant);
  }
}

void unsupported(const Value& value) {
  std::string text;
  raw_string_ostream(text) << value;
  fail(CL_OUT_OF_RESOURCES, "this device cannot run `{}`", StringRef(text).trim().str());
}

}  // namespace tuff::vulkan
