#include "backend-cpu/codegen/groups/live_values.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned maxRecomputedSize = 40;
/// What is common to the group stays in a register when saved, so only the simplest of it is recomputed.
constexpr unsigned maxRecomputedUniformSize = 3;

BasicBlock* blockOfUse(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  const auto* phi = dyn_cast<PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
}

SmallPtrSet<const BasicBlock*, 16> findLiveInBlocks(const Instruction& value) {
  SmallPtrSet<const BasicBlock*, 16> live;
  SmallVector<const BasicBlock*> pending(map_range(value.uses(), blockOfUse));
  while (!pending.empty()) {
    const BasicBlock* block = pending.pop_back_val();
    if (block != value.getParent() && live.insert(block).second) append_range(pending, predecessors(block));
  }
  return live;
}

bool isIndexArithmetic(const Instruction& instruction) {
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, MinMaxIntrinsic, FreezeInst>(
             instruction) &&
         instruction.getType()->isIntOrPtrTy();
}

class Carrier {
 public:
  Carrier(const Shapes& shapes, bool allSurvive, Slots& slots, uint64_t& stateSize, LLVMContext& context)
      : shapes_(shapes), allSurvive_(allSurvive), slots_(slots), stateSize_(stateSize), builder_(context) {}

  void run(ArrayRef<BasicBlock*> barriers) {
    SmallVector<std::pair<Instruction*, BasicBlock*>> crossings;
    for (Instruction& value : instructions(*barriers.front()->getParent())) {
      const auto live = findLiveInBlocks(value);
      for (BasicBlock* barrier : barriers)
        if (live.contains(barrier)) crossings.emplace_back(&value, barrier);
    }
    for (const auto& [value, barrier] : crossings) revive(value, barrier);
    for (auto& [value, carried] : carried_) reconnect(*value, carried);
  }

 private:
  struct Carried {
    MapVector<BasicBlock*, Value*> revived;  ///< By barrier.
    std::optional<uint64_t> offset;          ///< Where it is saved, unless it is recomputed.
  };

  /// How many instructions it takes to recompute a value from ids, parameters and saved common values.
  unsigned recomputedSize(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || (primitiveOf(value) && !instruction->mayReadOrWriteMemory())) return 0;
    if (const auto known = sizes_.find(value); known != sizes_.end()) return known->second;
    unsigned size = maxRecomputedSize + 1;
    const bool isUniform = shapes_.exact(value).isUniform();
    if (isIndexArithmetic(*instruction) && !(isUniform && instruction->isIntDivRem())) {
      size = 1;
      for (const Value* operand : instruction->operand_values())
        if (isUniform || !shapes_.exact(operand).isUniform())
          size = std::min(size + recomputedSize(operand), maxRecomputedSize + 1);
    }
    return sizes_[value] = size;
  }

  bool isRecomputed(const Value* value) {
    return recomputedSize(value) <= (shapes_.exact(value).isUniform() ? maxRecomputedUniformSize : maxRecomputedSize);
  }

  /// The value as it is after a barrier.
  Value* revive(Value* value, BasicBlock* barrier) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return value;
    if (Value* known = carried_[instruction].revived.lookup(barrier)) return known;
    Instruction* place = barrier->getSingleSuccessor()->getTerminator();
    Value* revived = nullptr;
    if (isRecomputed(value)) {
      Instruction* copy = instruction->clone();
      for (Use& operand : copy->operands()) operand = revive(operand, barrier);
      copy->insertBefore(place->getIterator());
      revived = copy;
    } else {
      builder_.SetInsertPoint(place);
      revived = restore(*instruction);
    }
    revived->setName(value->getName());
    return carried_[instruction].revived[barrier] = revived;
  }

  /// The strides that are taken out of a value before it is saved, so that its shape is plain again afterwards.
  [[nodiscard]] Shape savedShape(const Instruction& value) const {
    const Shape shape = shapes_.exact(&value);
    return allSurvive_ || isCommon(shape) ? shape : allVarying;
  }

  static bool isCommon(const Shape& shape) { return !is_contained(shape.strides, varying); }

  Value* addStrides(Value* value, const Shape& shape, uint64_t sign) {
    for (const auto [dimension, stride] : enumerate(shape.strides)) {
      if (stride.value_or(0) == 0) continue;
      Value* offset =
          builder_.CreateMul(createQuery(builder_, Primitive::LocalId, dimension), builder_.getInt64(sign * *stride));
      value = value->getType()->isPointerTy()
                  ? builder_.CreatePtrAdd(value, offset)
                  : builder_.CreateAdd(value, builder_.CreateTrunc(offset, value->getType()));
    }
    return value;
  }

  Type* savedType(const Instruction& value) {
    Type* type = value.getType();
    return type->isIntegerTy()
               ? builder_.getIntNTy(PowerOf2Ceil(type->isIntegerTy(1) ? 32 : std::max(type->getIntegerBitWidth(), 8U)))
               : type;
  }

  /// A slot is read from the gang's first work-item where all hold the same, which makes the value uniform there.
  Value* addressOf(Instruction& value, bool isReading) {
    const Shape shape = savedShape(value);
    const uint64_t size = value.getDataLayout().getTypeAllocSize(savedType(value));
    const Align alignment = value.getDataLayout().getABITypeAlign(savedType(value));
    std::optional<uint64_t>& offset = carried_[&value].offset;
    if (isCommon(shape)) {
      if (!offset) stateSize_ = *(offset = alignTo(stateSize_, alignment)) + size;
      return builder_.CreatePtrAdd(
          createPrimitive(builder_, isReading ? Primitive::CurrentState : Primitive::NextState),
          builder_.getInt64(*offset));
    }
    if (!offset) offset = slots_.reserve(size, alignment);
    const auto isShared = [&](Axis dimension) { return isReading && shape[dimension].has_value(); };
    return slots_.address(builder_, builder_.getInt64(*offset), size,
                          {isShared(Lanes), isShared(Vectors), isShared(Rows)});
  }

  Value* restore(Instruction& value) {
    Value* saved = builder_.CreateLoad(savedType(value), addressOf(value, true));
    return addStrides(builder_.CreateTrunc(saved, value.getType()), savedShape(value), 1);
  }

  void save(Instruction& value, Value* current) {
    Value* saved = builder_.CreateZExt(addStrides(current, savedShape(value), -1), savedType(value));
    builder_.CreateStore(saved, addressOf(value, false));
  }

  /// Whether `current` can only be what was restored, so that saving it again would change nothing.
  static bool isUnchanged(const Value* current, const Instruction& value, const Carried& carried,
                          SmallPtrSetImpl<const Value*>& seen) {
    if (!seen.insert(current).second || is_contained(make_second_range(carried.revived), current)) return true;
    return current != &value && isa<PHINode>(current) &&
           all_of(cast<PHINode>(current)->operand_values(),
                  [&](const Value* incoming) { return isUnchanged(incoming, value, carried, seen); });
  }

  void reconnect(Instruction& value, const Carried& carried) {
    SSAUpdater updater;
    updater.Initialize(value.getType(), value.getName());
    updater.AddAvailableValue(value.getParent(), &value);
    for (const auto& [barrier, revived] : carried.revived)
      updater.AddAvailableValue(barrier->getSingleSuccessor(), revived);
    for (Use* use : SmallVector<Use*>(make_pointer_range(value.uses())))
      if (blockOfUse(*use) != value.getParent()) updater.RewriteUse(*use);
    if (!carried.offset) return;
    for (BasicBlock* barrier : make_first_range(carried.revived)) {
      Value* current = updater.GetValueAtEndOfBlock(barrier);
      SmallPtrSet<const Value*, 8> seen;
      builder_.SetInsertPoint(barrier->getTerminator());
      if (!isUnchanged(current, value, carried, seen)) save(value, current);
    }
  }

  const Shapes& shapes_;
  const bool allSurvive_;
  Slots& slots_;
  uint64_t& stateSize_;
  IRBuilder<> builder_;
  MapVector<Instruction*, Carried> carried_;
  DenseMap<const Value*, unsigned> sizes_;
};

}  // namespace

void carryLiveValues(ArrayRef<BasicBlock*> barriers, const Shapes& shapes, bool allSurvive, Slots& slots,
                     uint64_t& stateSize) {
  if (!barriers.empty()) Carrier(shapes, allSurvive, slots, stateSize, barriers.front()->getContext()).run(barriers);
}

}  // namespace tuff::cpu
