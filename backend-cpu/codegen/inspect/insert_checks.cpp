#include "backend-cpu/codegen/inspect/insert_checks.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend-cpu/codegen/inspect/check_calls.hpp"
#include "backend-cpu/codegen/inspect/pointer_bounds.hpp"
#include "backend-cpu/codegen/inspect/source_place.hpp"
#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

struct Access {
  Value* pointer;
  Value* length;
  Align alignment;
  bool isWrite = false;
  Value* content = nullptr;  ///< What is written, or where it is copied from.
};

SmallVector<Access, 2> accessesOf(Instruction& instruction) {
  const auto sizeOf = [&](const Value* value) {
    return ConstantInt::get(Type::getInt64Ty(instruction.getContext()),
                            instruction.getDataLayout().getTypeStoreSize(value->getType()));
  };
  const auto write = [&](auto* access, Value* value) -> SmallVector<Access, 2> {
    return {{access->getPointerOperand(), sizeOf(value), access->getAlign(), true, value}};
  };
  if (auto* load = dyn_cast<LoadInst>(&instruction))
    return {{load->getPointerOperand(), sizeOf(load), load->getAlign()}};
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return write(store, store->getValueOperand());
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return write(update, update->getValOperand());
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) return write(swap, swap->getNewValOperand());
  auto* move = dyn_cast<MemIntrinsic>(&instruction);
  if (move == nullptr) return {};
  const Access target{move->getRawDest(), move->getLength(), move->getDestAlign().valueOrOne(), true,
                      move->getArgOperand(1)};
  auto* copy = dyn_cast<MemTransferInst>(move);
  if (copy == nullptr) return {target};
  // SPIR-V has one alignment for both sides of a copy.
  return {{copy->getRawSource(), copy->getLength(), Align(1)}, target};
}

bool mayPoll(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) &&
         isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

bool decidesBranch(const Instruction& instruction) {
  SmallPtrSet<const User*, 8> seen;
  for (SmallVector<const User*> pending(instruction.users()); !pending.empty();) {
    const User* user = pending.pop_back_val();
    if (isa<BranchInst, SwitchInst>(user)) return true;
    if (seen.insert(user).second) append_range(pending, user->users());
  }
  return false;
}

/// Whether a work-item can learn by the instruction how far another has come.
bool mayAcquire(const Instruction& instruction) {
  return mayPoll(instruction) && (instruction.isAtomic() ? !instruction.use_empty() : decidesBranch(instruction));
}

/// If `instruction` loads a vector only to take components from it, their indices. Otherwise nothing.
SmallVector<uint64_t> componentsTaken(Instruction& instruction) {
  if (!isa<LoadInst>(instruction) || !instruction.getType()->isVectorTy()) return {};
  SmallVector<uint64_t> indices;
  for (User* user : instruction.users()) {
    if (auto* mixture = dyn_cast<ShuffleVectorInst>(user); mixture && isa<UndefValue>(mixture->getOperand(1))) {
      for (const int index : mixture->getShuffleMask())
        if (index >= 0) indices.push_back(index);
    } else if (isa<ExtractElementInst>(user) && isa<ConstantInt>(user->getOperand(1))) {
      indices.push_back(cast<ConstantInt>(user->getOperand(1))->getZExtValue());
    } else {
      return {};
    }
  }
  return indices;
}

uint64_t flagsOf(const Instruction& instruction, const Access& access) {
  return (access.isWrite ? WriteAccess : 0) | (instruction.isAtomic() ? AtomicAccess : 0) |
         (instruction.isVolatile() ? VolatileAccess : 0) |
         (access.isWrite && isa<MemTransferInst>(instruction) ? CopyAccess : 0);
}

/// Whether the instruction, together with one that may acquire, can order the plain accesses round it.
bool orders(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return isStrongerThanMonotonic(update->getOrdering());
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return isStrongerThanMonotonic(swap->getSuccessOrdering());
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return isStrongerThanMonotonic(load->getOrdering());
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return isStrongerThanMonotonic(store->getOrdering());
  return isa<FenceInst>(instruction);
}

class Instrumenter {
 public:
  Instrumenter(Function& kernel, const KernelInfo& info)
      : kernel_(kernel),
        bounds_(kernel, info),
        builder_(kernel.getContext()),
        original_(make_pointer_range(instructions(kernel))) {}

  void checkFixedPrivateAccesses() {
    for (Instruction* instruction : original_)
      for (const Access& access : accessesOf(*instruction)) {
        APInt offset(64, 0);
        if (isa<AllocaInst>(access.pointer->stripAndAccumulateConstantOffsets(kernel_.getDataLayout(), offset, true)))
          checkAccess(*instruction, access);
      }
  }

  void checkAll() {
    const bool acquires = any_of(make_pointee_range(original_), mayAcquire);
    for (Instruction* instruction : original_) {
      builder_.SetInsertPoint(instruction);
      if (isPrimitive(instruction, Primitive::Barrier)) checkBarrier(*instruction);
      if (isPrimitive(instruction, Primitive::SubGroupBarrier))
        call(CheckRoutine::Synchronize,
             {item(), builder_.CreateZExt(createPrimitive(builder_, Primitive::SubGroupId), builder_.getInt64Ty())});
      if (mayPoll(*instruction)) endUnless(*instruction, builder_.CreateIsNotNull(call(CheckRoutine::MayGoOn, {})));
      if (acquires && orders(*instruction)) call(CheckRoutine::Synchronize, {item(), number(wholeWorkGroup)});
      for (const Access& access : accessesOf(*instruction)) checkAccess(*instruction, access);
    }
  }

 private:
  Value* number(uint64_t value) { return builder_.getInt64(value); }
  Value* call(CheckRoutine routine, ArrayRef<Value*> arguments) { return callRoutine(builder_, routine, arguments); }

  Value* item() {
    Value* id = number(0);
    for (const unsigned dimension : {2, 1, 0})
      id = builder_.CreateAdd(builder_.CreateMul(id, createQuery(builder_, Primitive::LocalSize, dimension)),
                              createQuery(builder_, Primitive::LocalId, dimension));
    return id;
  }

  Value* placeOf(const Instruction& instruction) {
    const DILocation* place = instruction.getDebugLoc();
    if (place == nullptr || place->getLine() == 0) return createText(builder_, "an unknown line");
    return createText(builder_,
                      Twine(fileOf(*place)) + ":" + Twine(place->getLine()) + ":" + Twine(place->getColumn()));
  }

  /// Leaves the builder before `next`. `lastWords` runs with it in the block where the work-item ends.
  void endUnless(Instruction& next, Value* condition, function_ref<void()> lastWords = [] {}) {
    Instruction* end =
        SplitBlockAndInsertIfElse(condition, &next, true, MDBuilder(kernel_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(end);
    lastWords();
    ReplaceInstWithInst(end, ReturnInst::Create(kernel_.getContext()));
    builder_.SetInsertPoint(&next);
  }

  /// Work-items that have waited at different barriers all resume after one of them, where their values mean nothing.
  void checkBarrier(Instruction& barrier) {
    call(CheckRoutine::Arrive, {placeOf(barrier), item()});
    Instruction& next = *barrier.getNextNode();
    builder_.SetInsertPoint(&next);
    endUnless(next, builder_.CreateIsNotNull(call(CheckRoutine::Depart, {})));
  }

  void checkAccess(Instruction& instruction, const Access& access) {
    builder_.SetInsertPoint(&instruction);
    Value* length = builder_.CreateZExt(access.length, builder_.getInt64Ty());
    const Bounds bounds = bounds_.of(builder_, access.pointer, length, access.isWrite);
    Value* isAligned = builder_.CreateIsNull(builder_.CreateAnd(bounds.offset, access.alignment.value() - 1));
    Value* isGood = builder_.CreateOr(builder_.CreateAnd(bounds.admit(builder_, length, access.isWrite), isAligned),
                                      builder_.CreateIsNull(length));
    Value* flags = number(flagsOf(instruction, access));
    if (isGood != builder_.getTrue())
      endUnless(instruction, isGood, [&] {
        call(CheckRoutine::BadAccess, {placeOf(instruction), bounds.name, bounds.offset, bounds.size, length,
                                       number(access.alignment.value()), flags, item()});
      });
    if (PointerBounds::mayBeLocal(access.pointer)) noteLocalAccess(instruction, access, bounds);
  }

  void noteLocalAccess(Instruction& instruction, const Access& access, const Bounds& bounds) {
    const auto note = [&](uint64_t start, Value* length, Value* content) {
      Value* address = builder_.CreatePtrToInt(access.pointer, builder_.getInt64Ty());
      call(CheckRoutine::LocalAccess,
           {placeOf(instruction), bounds.name, builder_.CreateAdd(bounds.offset, number(start)),
            builder_.CreateAdd(address, number(start)), builder_.CreateZExt(length, builder_.getInt64Ty()),
            access.isWrite ? digestOf(content) : number(0), number(flagsOf(instruction, access)), item()});
    };
    // Vectors that overlap write one value only where their components agree.
    if (const auto* vector = access.isWrite ? dyn_cast<FixedVectorType>(access.content->getType()) : nullptr) {
      const uint64_t size = kernel_.getDataLayout().getTypeStoreSize(vector->getElementType());
      for (uint64_t index = 0; index < vector->getNumElements(); ++index)
        note(index * size, number(size), builder_.CreateExtractElement(access.content, index));
      return;
    }
    const SmallVector<uint64_t> components = componentsTaken(instruction);
    if (components.empty()) return note(0, access.length, access.content);
    const uint64_t size = instruction.getType()->getScalarSizeInBits() / 8;
    for (const uint64_t index : components) note(index * size, number(size), nullptr);
  }

  Value* digestOf(Value* value) {
    constexpr uint64_t oddMultiplier = 0x9E3779B97F4A7C15;
    Type* type = value->getType();
    if (type->isPointerTy()) return builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    if (!type->isVectorTy() && !type->isAggregateType())
      return builder_.CreateZExtOrTrunc(
          builder_.CreateBitCast(builder_.CreateFreeze(value), builder_.getIntNTy(type->getScalarSizeInBits())),
          builder_.getInt64Ty());
    const uint64_t count = type->isVectorTy()  ? cast<FixedVectorType>(type)->getNumElements()
                           : type->isArrayTy() ? type->getArrayNumElements()
                                               : type->getStructNumElements();
    Value* digest = number(0);
    for (unsigned index = 0; index < count; ++index) {
      Value* part =
          type->isVectorTy() ? builder_.CreateExtractElement(value, index) : builder_.CreateExtractValue(value, index);
      digest = builder_.CreateAdd(builder_.CreateMul(digest, number(oddMultiplier)), digestOf(part));
    }
    return digest;
  }

  Function& kernel_;
  PointerBounds bounds_;
  IRBuilder<> builder_;
  const SmallVector<Instruction*> original_;
};

bool isArrayOfNumbers(const Type* type) {
  if (!type->isArrayTy()) return false;
  const Type* element = type->getArrayElementType();
  return element->isIntOrIntVectorTy() || element->isFPOrFPVectorTy() || isArrayOfNumbers(element);
}

/// Runs SROA on all variables but the arrays of numbers, whose addresses seem to escape meanwhile.
void splitAllButArrays(Function& kernel, Toolchain& toolchain) {
  SmallVector<Instruction*> escapes;
  for (Instruction& instruction : kernel.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable != nullptr && isArrayOfNumbers(variable->getAllocatedType()))
      escapes.push_back(
          new StoreInst(variable, PoisonValue::get(variable->getType()), true, std::next(variable->getIterator())));
  toolchain.run(kernel, "sroa<preserve-cfg>");
  for (Instruction* escape : escapes) escape->eraseFromParent();
}

}  // namespace

void insertChecks(Function& kernel, const KernelInfo& info, Toolchain& toolchain) {
  // SROA would drop an access at a fixed place outside a variable, but pointers must leave variables to be followed.
  Instrumenter(kernel, info).checkFixedPrivateAccesses();
  splitAllButArrays(kernel, toolchain);
  Instrumenter(kernel, info).checkFixedPrivateAccesses();
  toolchain.run(kernel, "sroa<preserve-cfg>");
  EliminateUnreachableBlocks(kernel);
  Instrumenter(kernel, info).checkAll();
  toolchain.run(kernel, "early-cse,adce");
}

}  // namespace tuff::cpu
