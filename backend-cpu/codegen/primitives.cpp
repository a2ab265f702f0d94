#include "backend-cpu/codegen/primitives.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <array>

#include "compiler/passes/prepared_kernel.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr StringLiteral prefix = "__tuff_";

/// In the order of Primitive.
constexpr auto names = std::to_array<StringLiteral>({"global_id",
                                                     "global_size",
                                                     "global_offset",
                                                     "local_id",
                                                     "local_size",
                                                     "enqueued_local_size",
                                                     "group_id",
                                                     "group_count",
                                                     "work_dimensions",
                                                     "barrier",
                                                     "address_space_of",
                                                     "sub_group_size",
                                                     "sub_group_id",
                                                     "sub_group_local_id",
                                                     "sub_group_barrier",
                                                     "sub_group_ballot",
                                                     "sub_group_shuffle",
                                                     "sub_group_combine",
                                                     "stated_local_size",
                                                     "gang_origin",
                                                     "local_memory",
                                                     "private_memory",
                                                     "current_state",
                                                     "next_state",
                                                     "commit",
                                                     "mask",
                                                     "any"});

Type* resultType(IRBuilderBase& builder, Primitive primitive) {
  switch (primitive) {
    case Primitive::Barrier:
    case Primitive::Commit:
    case Primitive::Mask:           return builder.getVoidTy();
    case Primitive::Any:            return builder.getInt1Ty();
    case Primitive::WorkDimensions:
    case Primitive::SubGroupId:
    case Primitive::AddressSpaceOf: return builder.getInt32Ty();
    case Primitive::LocalMemory:    return builder.getPtrTy(address_space::Local);
    case Primitive::PrivateMemory:
    case Primitive::CurrentState:
    case Primitive::NextState:      return builder.getPtrTy();
    default:                        return builder.getInt64Ty();
  }
}

}  // namespace

std::optional<Primitive> primitiveOf(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr) return std::nullopt;
  StringRef name = callee->getName();
  if (!name.consume_front(prefix)) return std::nullopt;
  const auto* found = find(names, name.take_until([](char letter) { return letter == '.'; }));
  if (found == names.end()) return std::nullopt;
  return static_cast<Primitive>(found - names.begin());
}

unsigned dimensionOf(const Value* call) {
  return cast<ConstantInt>(cast<CallInst>(call)->getArgOperand(0))->getZExtValue();
}

SmallVector<CallInst*> callsOf(Function& function, Primitive primitive) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (isPrimitive(&instruction, primitive)) calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

CallInst* createPrimitive(IRBuilderBase& builder, Primitive primitive, Value* operand) {
  SmallVector<Value*, 1> operands;
  SmallVector<Type*, 1> operandTypes;
  if (operand != nullptr) {
    operands.push_back(operand);
    operandTypes.push_back(operand->getType());
  }
  Type* result = resultType(builder, primitive);
  const std::string name = (prefix + names[static_cast<size_t>(primitive)]).str();
  Module& module = *builder.GetInsertBlock()->getModule();
  auto* callee =
      cast<Function>(module.getOrInsertFunction(name, FunctionType::get(result, operandTypes, false)).getCallee());
  if (!result->isVoidTy() && !callee->isSpeculatable()) {
    callee->setDoesNotAccessMemory();
    callee->setDoesNotThrow();
    callee->setWillReturn();
    callee->setSpeculatable();
  }
  CallInst* call = builder.CreateCall(callee, operands);
  call->setCallingConv(callee->getCallingConv());
  return call;
}

CallInst* createQuery(IRBuilderBase& builder, Primitive primitive, unsigned dimension) {
  return createPrimitive(builder, primitive, builder.getInt32(dimension));
}

}  // namespace tuff::cpu
