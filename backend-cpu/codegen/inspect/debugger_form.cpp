#include "backend-cpu/codegen/inspect/debugger_form.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <llvm/IR/DebugInfo.h>
#include "backend-cpu/codegen/groups/place_memory.hpp"
#include "backend-cpu/codegen/prepare/relax_alignment.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/builtins/address_space.hpp"
#include "support/error.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// The one function of the source that all the code has been inlined into, or null.
DISubprogram* subprogramOf(Function& kernel) {
  SmallPtrSet<DISubprogram*, 2> found;
  for (const Instruction& instruction : instructions(kernel))
    if (const DILocation* place = instruction.getDebugLoc()) found.insert(place->getInlinedAtScope()->getSubprogram());
  return found.size() == 1 ? *found.begin() : nullptr;
}

bool needsLockstep(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && !isa<IntrinsicInst>(call) && !call->doesNotAccessMemory() &&
         !isPrimitive(call, Primitive::Barrier);
}

/// Asks for something that stays the same throughout a work-item's run.
bool isQuery(const Instruction& instruction) {
  return primitiveOf(&instruction) && !instruction.mayHaveSideEffects() &&
         all_of(cast<CallInst>(instruction).args(), IsaPred<Constant>);
}

/// Clang describes a kernel's local variables as static ones.
DIGlobalVariableExpression* descriptionOf(const GlobalVariable& variable, const DISubprogram& kernel) {
  for (DIGlobalVariableExpression* described : kernel.getUnit()->getGlobalVariables()) {
    const DIGlobalVariable* source = described->getVariable();
    const auto* scope = dyn_cast_or_null<DILocalScope>(source->getScope());
    const std::string owner = scope != nullptr ? scope->getSubprogram()->getName().str() + "." : "";
    if (variable.getName().split('.').second == owner + source->getName().str()) return described;
  }
  return nullptr;
}

class Outliner {
 public:
  Outliner(Function& kernel, DISubprogram& subprogram)
      : kernel_(kernel),
        subprogram_(subprogram),
        debugInfo_(*kernel.getParent(), false, subprogram.getUnit()),
        caller_(kernel.getContext()),
        prologue_(kernel.getContext()) {}

  void run(Toolchain& toolchain) {
    createBody();
    SmallVector<BasicBlock*> resumptions;
    for (CallInst* barrier : callsOf(*body_, Primitive::Barrier)) {
      resumptions.push_back(barrier->getParent()->splitBasicBlock(barrier));
      barrier->eraseFromParent();
    }
    if (!resumptions.empty()) toolchain.run(*body_, "reg2mem");  // Only variables outlast a return.

    createPrologue(resumptions);
    movePrivateVariables();
    for (CallInst* query : callsOf(*body_, Primitive::AddressSpaceOf))
      answerAddressSpaceQuery(*query, frame(), caller_.getInt64(frameSize_));
    passQueries();
    passGlobalVariables();
    passIds();
    createCall(!resumptions.empty());
  }

 private:
  /// The body takes the frame after the kernel's parameters, and returns whether it has stopped at a barrier.
  void createBody() {
    SmallVector<Type*> types(kernel_.getFunctionType()->params());
    types.push_back(caller_.getPtrTy());
    body_ = Function::Create(FunctionType::get(caller_.getInt1Ty(), types, false), Function::InternalLinkage,
                             "kernel." + subprogram_.getName(), kernel_.getParent());
    body_->splice(body_->end(), &kernel_);
    for (auto [parameter, moved] : zip(kernel_.args(), body_->args())) parameter.replaceAllUsesWith(&moved);
    for (BasicBlock& block : *body_)
      if (isa<ReturnInst>(block.getTerminator())) leave(block, false);
    body_->setSubprogram(&subprogram_);
    body_->addFnAttr(Attribute::OptimizeNone);
    body_->addFnAttr(Attribute::NoInline);
    body_->addFnAttr("frame-pointer", "all");
    body_->setUWTableKind(UWTableKind::Async);

    caller_.SetInsertPoint(BasicBlock::Create(kernel_.getContext(), "", &kernel_));
    callersFrame_ = caller_.CreateAlloca(caller_.getInt8Ty());
  }

  void leave(BasicBlock& block, bool isAtBarrier) {
    ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(block.getContext(), caller_.getInt1(isAtBarrier)));
  }

  /// The frame starts with the number of the barrier to go on from.
  void createPrologue(ArrayRef<BasicBlock*> resumptions) {
    BasicBlock* start = &body_->getEntryBlock();
    prologue_.SetInsertPoint(BasicBlock::Create(kernel_.getContext(), "", body_, start));
    frameHome_ = prologue_.CreateAlloca(prologue_.getPtrTy());
    prologue_.CreateStore(frame(), frameHome_);
    SwitchInst* choice = prologue_.CreateSwitch(receive(caller_.getInt64(0)), start);
    prologue_.SetInsertPoint(choice);
    for (BasicBlock* resumption : resumptions) {
      ConstantInt* number = prologue_.getInt64(choice->getNumCases() + 1);
      BasicBlock& before = *resumption->getSinglePredecessor();
      IRBuilder<>(before.getTerminator()).CreateStore(number, frame());
      leave(before, true);
      choice->addCase(number, resumption);
    }
  }

  [[nodiscard]] Value* frame() const { return body_->getArg(kernel_.arg_size()); }

  uint64_t reserve(uint64_t size, Align alignment) {
    callersFrame_->setAlignment(std::max(callersFrame_->getAlign(), alignment));
    frameSize_ = alignTo(frameSize_, alignment) + size;
    return frameSize_ - size;
  }

  /// Has the caller put one of its values in the frame's next word, and returns the offset of that.
  uint64_t pass(Value* value) {
    const uint64_t offset = reserve(sizeof(uint64_t), Align::Of<uint64_t>());
    caller_.CreateStore(value, caller_.CreatePtrAdd(callersFrame_, caller_.getInt64(offset)));
    return offset;
  }

  Value* read(Type* type, uint64_t offset) {
    return prologue_.CreateLoad(type, prologue_.CreatePtrAdd(frame(), prologue_.getInt64(offset)));
  }

  Value* receive(Value* value) { return read(value->getType(), pass(value)); }

  void passQueries() {
    DenseMap<std::pair<Value*, Value*>, Value*> answers;
    for (Instruction& instruction : make_early_inc_range(instructions(*body_))) {
      if (!isQuery(instruction)) continue;
      auto& query = cast<CallInst>(instruction);
      Value*& answer = answers[{query.getCalledOperand(), query.getOperand(0)}];
      if (answer == nullptr) {
        Instruction* copy = caller_.Insert(query.clone());
        copy->setDebugLoc({});
        answer = receive(copy);
      }
      replaceAndErase(&query, answer);
    }
  }

  void passGlobalVariables() {
    SmallVector<Metadata*> constants;
    for (GlobalVariable& variable : kernel_.getParent()->globals()) {
      DIGlobalVariableExpression* described = descriptionOf(variable, subprogram_);
      if (variable.getAddressSpace() == address_space::Local) {
        passLocalVariable(variable, described != nullptr ? described->getVariable() : nullptr);
      } else if (described != nullptr) {
        described = DIGlobalVariableExpression::get(kernel_.getContext(), described->getVariable(),
                                                    debugInfo_.createExpression());
        variable.addDebugInfo(described);
        constants.push_back(described);
      }
    }
    subprogram_.getUnit()->replaceGlobalVariables(MDTuple::get(kernel_.getContext(), constants));
  }

  void passLocalVariable(GlobalVariable& variable, const DIGlobalVariable* source) {
    convertUsersOfConstantsToInstructions({&variable}, body_);
    variable.removeDeadConstantUsers();
    const uint64_t offset = pass(&variable);
    variable.replaceUsesWithIf(read(variable.getType(), offset), [&](const Use& use) {
      return isa<Instruction>(use.getUser()) && cast<Instruction>(use.getUser())->getFunction() == body_;
    });
    if (source != nullptr)
      declare(source->getName(), source->getType(), &subprogram_, nullptr,
              {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset, dwarf::DW_OP_deref});
  }

  /// A debugger looks for a name no further out than the function that it is in, even one that has been inlined.
  void passIds() {
    SetVector<std::pair<DISubprogram*, DILocation*>> calls;
    for (const Instruction& instruction : instructions(*body_))
      if (const DILocation* place = instruction.getDebugLoc())
        calls.insert({place->getScope()->getSubprogram(), place->getInlinedAt()});
    DIType* type =
        debugInfo_.createArrayType(3 * 64, 0, debugInfo_.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned),
                                   debugInfo_.getOrCreateArray(debugInfo_.getOrCreateSubrange(0, 3)));
    for (const auto& [name, primitive] :
         {std::pair("__global_id", Primitive::GlobalId), std::pair("__local_id", Primitive::LocalId),
          std::pair("__group_id", Primitive::GroupId)}) {
      const uint64_t offset = pass(createQuery(caller_, primitive, 0));
      for (const unsigned dimension : {1, 2}) pass(createQuery(caller_, primitive, dimension));
      for (const auto& [function, inlinedAt] : calls)
        declare(name, type, function, inlinedAt, {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset});
    }
  }

  /// `path` leads to the variable from the place where the frame's address is kept.
  void declare(StringRef name, DIType* type, DISubprogram* function, DILocation* inlinedAt, ArrayRef<uint64_t> path) {
    debugInfo_.insertDeclare(
        frameHome_, debugInfo_.createAutoVariable(function, name, function->getFile(), function->getLine(), type),
        debugInfo_.createExpression(path),
        DILocation::get(kernel_.getContext(), function->getLine(), 0, function, inlinedAt),
        portable::before(&*prologue_.GetInsertPoint()));
  }

  void movePrivateVariables() {
    for (Instruction& instruction : make_early_inc_range(instructions(*body_))) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable == nullptr || variable == frameHome_) continue;
      const std::optional<TypeSize> size = variable->getAllocationSize(body_->getDataLayout());
      require(size.has_value() && frameSize_ + *size < INT_MAX, CL_BUILD_PROGRAM_FAILURE,
              "the private variables are too large for -g");
      const uint64_t offset = reserve(*size, variable->getAlign());
      // Clang's own expressions only name the address space, in a way that gdb cannot read.
      for (DbgVariableRecord* record : findDVRDeclares(variable)) {
        record->replaceVariableLocationOp(variable, frameHome_);
        record->setExpression(debugInfo_.createExpression({dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset}));
      }
      replaceAndErase(variable, prologue_.CreatePtrAdd(frame(), prologue_.getInt64(offset)));
    }
  }

  void createCall(bool hasBarriers) {
    callersFrame_->setAllocatedType(ArrayType::get(caller_.getInt8Ty(), frameSize_));
    const auto createBlock = [&] { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); };
    BasicBlock* resume = createBlock();
    caller_.CreateBr(resume);
    caller_.SetInsertPoint(resume);
    SmallVector<Value*> arguments(make_pointer_range(kernel_.args()));
    arguments.push_back(callersFrame_);
    Value* isAtBarrier = caller_.CreateCall(body_, arguments);
    if (hasBarriers) {
      BasicBlock* wait = createBlock();
      BasicBlock* done = createBlock();
      caller_.CreateCondBr(isAtBarrier, wait, done);
      caller_.SetInsertPoint(wait);
      createPrimitive(caller_, Primitive::Barrier);
      caller_.CreateBr(resume);
      caller_.SetInsertPoint(done);
    }
    caller_.CreateRetVoid();
  }

  Function& kernel_;
  DISubprogram& subprogram_;
  DIBuilder debugInfo_;
  IRBuilder<> caller_;
  IRBuilder<> prologue_;  ///< In the body, before it goes to its start or to a barrier.
  Function* body_ = nullptr;
  AllocaInst* callersFrame_ = nullptr;
  AllocaInst* frameHome_ = nullptr;  ///< Unlike a register, it holds the frame's address throughout the body.
  uint64_t frameSize_ = 0;
};

}  // namespace

bool makeDebuggable(Function& kernel, Toolchain& toolchain) {
  DISubprogram* subprogram = subprogramOf(kernel);
  if (subprogram == nullptr || any_of(instructions(kernel), needsLockstep)) return false;
  relaxBufferAlignment(kernel);  // The pipeline does so only for what stays in the kernel.
  Outliner(kernel, *subprogram).run(toolchain);
  Module& module = *kernel.getParent();
  module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  return true;
}

}  // namespace tuff::cpu
