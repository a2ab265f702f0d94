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

/// Whether the instruction, together with an atomic or volatile access, can order the plain accesses round it.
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
    const bool hasPolls = any_of(make_pointee_range(original_), mayPoll);
    for (Instruction* instruction : original_) {
      builder_.SetInsertPoint(instruction);
      if (isPrimitive(instruction, Primitive::Barrier)) checkBarrier(*instruction);
      if (isPrimitive(instruction, Primitive::SubGroupBarrier))
        call(CheckRoutine::Synchronize,
             {item(), builder_.CreateZExt(createPrimitive(builder_, Primitive::SubGroupId), builder_.getInt64Ty())});
      if (mayPoll(*instruction)) endUnless(*instruction, builder_.CreateIsNotNull(call(CheckRoutine::MayGoOn, {})));
      if (hasPolls && orders(*instruction)) call(CheckRoutine::Synchronize, {item(), number(wholeWorkGroup)});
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
    return createText(builder_, place->getFilename() + ":" + Twine(place->getLine()) + ":" + Twine(place->getColumn()));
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
    Value* flags = number((access.isWrite ? WriteAccess : 0) | (instruction.isAtomic() ? AtomicAccess : 0));
    if (isGood != builder_.getTrue())
      endUnless(instruction, isGood, [&] {
        call(CheckRoutine::BadAccess, {placeOf(instruction), bounds.name, bounds.offset, bounds.size, length,
                                       number(access.alignment.value()), flags, item()});
      });
    if (PointerBounds::mayBeLocal(access.pointer))
      call(CheckRoutine::LocalAccess, {placeOf(instruction), bounds.name, bounds.offset,
                                       builder_.CreatePtrToInt(access.pointer, builder_.getInt64Ty()), length,
                                       access.isWrite ? digestOf(access.content) : number(0), flags, item()});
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

}  // namespace

void insertChecks(Function& kernel, const KernelInfo& info, Toolchain& toolchain) {
  // SROA would drop an access at a fixed place outside a variable, but pointers must leave variables to be followed.
  Instrumenter(kernel, info).checkFixedPrivateAccesses();
  toolchain.run(kernel, "sroa<preserve-cfg>");
  EliminateUnreachableBlocks(kernel);
  Instrumenter(kernel, info).checkAll();
  toolchain.run(kernel, "early-cse,adce");
}

}  // namespace tuff::cpu
