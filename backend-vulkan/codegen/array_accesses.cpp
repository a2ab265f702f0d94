#include "backend-vulkan/codegen/array_accesses.hpp"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "backend-vulkan/codegen/array_index.hpp"
#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

unsigned sizeOf(const Instruction* access) { return access->getAccessType()->getPrimitiveSizeInBits() / 8; }
unsigned unitOf(const Instruction* access) { return access->getAccessType()->getScalarSizeInBits() / 8; }

/// Changing part of a unit is cheap in private memory but takes a loop in local memory, where the unit is therefore
/// the narrowest access unless atomics need more.
void chooseElement(Array& array, ArrayRef<Instruction*> accesses) {
  unsigned narrowest = 8;
  unsigned widest = 1;
  unsigned widestAtomic = 0;
  for (const Instruction* access : accesses) {
    narrowest = std::min(narrowest, unitOf(access));
    widest = std::max(widest, sizeOf(access));
    if (access->isAtomic()) widestAtomic = std::max(widestAtomic, sizeOf(access));
  }
  if (array.addressSpace == address_space::Private) {
    array.unit = std::max(narrowest, std::min(widest, 4U));
  } else if (widestAtomic != 0) {
    array.unit = widestAtomic;
  } else {
    array.unit = narrowest;
    array.lanes = std::clamp(widest / narrowest, 1U, 4U);
  }
}

/// Rewrites one access to an array.
class Access {
 public:
  Access(Instruction& access, const Array& array, unsigned arrayNumber, uint64_t origin)
      : access_(access),
        array_(array),
        arrayNumber_(arrayNumber),
        origin_(origin),
        builder_(access.getParent(), access.getIterator(), InstSimplifyFolder(access.getDataLayout())),
        unitType_(builder_.getIntNTy(8 * array.unit)) {}

  void rewrite() {
    if (sizeOf(&access_) < array_.unit)
      rewritePart();
    else if (access_.getAccessType() == unitType_)
      pointerUseOf(access_)->set(place(0, 1));
    else
      rewriteInPieces();
  }

 private:
  Value* indexAt(uint64_t offset, uint64_t step) {
    return indexOf(builder_, *pointerUseOf(access_), origin_ - offset, step);
  }

  /// A whole element, or else one unit.
  Value* place(uint64_t offset, unsigned lanes) {
    SmallVector<Value*, 3> path{builder_.getInt32(arrayNumber_), indexAt(offset, array_.unit * array_.lanes)};
    if (lanes != array_.lanes) path.push_back(builder_.CreateAnd(indexAt(offset, array_.unit), array_.lanes - 1));
    return callOperation(builder_, Operation::Element, builder_.getPtrTy(array_.addressSpace), path);
  }

  void rewriteInPieces() {
    const unsigned count = sizeOf(&access_) / array_.unit;
    const unsigned lanes = count >= array_.lanes ? array_.lanes : 1;
    Type* view = FixedVectorType::get(unitType_, count);
    Type* pieceType = lanes == 1 ? unitType_ : FixedVectorType::get(unitType_, lanes);
    const Align alignment(array_.unit * lanes);
    const bool isLoad = isa<LoadInst>(access_);
    Value* units = isLoad ? PoisonValue::get(view) : builder_.CreateBitCast(access_.getOperand(0), view);
    for (unsigned first = 0; first < count; first += lanes) {
      Value* pointer = place(first * array_.unit, lanes);
      if (isLoad)
        units = insertLanes(builder_, units,
                            builder_.CreateAlignedLoad(pieceType, pointer, alignment, access_.isVolatile()), first);
      else
        builder_.CreateAlignedStore(extractLanes(builder_, units, first, lanes), pointer, alignment,
                                    access_.isVolatile());
    }
    replaceAndErase(&access_, isLoad ? builder_.CreateBitCast(units, access_.getType()) : nullptr);
  }

  /// For an access to part of one unit.
  void rewritePart() {
    Type* type = access_.getAccessType();
    Type* part = builder_.getIntNTy(8 * sizeOf(&access_));
    Value* shift = builder_.CreateZExtOrTrunc(builder_.CreateShl(builder_.CreateAnd(indexAt(0, 1), array_.unit - 1), 3),
                                              unitType_);
    const auto extract = [&](Value* unit) {
      return builder_.CreateBitCast(builder_.CreateTrunc(builder_.CreateLShr(unit, shift), part), type);
    };
    const auto update = [&](Value* unit) {
      const auto position = [&](Value* bits) {
        return builder_.CreateShl(builder_.CreateZExt(bits, unitType_), shift);
      };
      Value* others = builder_.CreateAnd(unit, builder_.CreateNot(position(Constant::getAllOnesValue(part))));
      return builder_.CreateOr(others, position(builder_.CreateBitCast(newValue(extract(unit)), part)));
    };

    Value* old = nullptr;
    if (auto* load = dyn_cast<LoadInst>(&access_)) {
      LoadInst* whole = builder_.CreateAlignedLoad(unitType_, place(0, 1), Align(array_.unit), load->isVolatile());
      whole->setAtomic(load->getOrdering(), load->getSyncScopeID());
      old = whole;
    } else if (array_.addressSpace == address_space::Private) {
      old = builder_.CreateLoad(unitType_, place(0, 1));
      Value* updated = update(old);
      builder_.CreateStore(updated, place(0, 1));
    } else {
      const auto ordering = access_.isAtomic() ? AtomicOrdering::AcquireRelease : AtomicOrdering::Monotonic;
      old = updateAtomically(builder_, [&] { return place(0, 1); }, unitType_, ordering, SyncScope::System, update);
    }
    Value* result = extract(old);
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access_))
      result =
          makePair(builder_, access_.getType(), result, builder_.CreateICmpEQ(result, exchange->getCompareOperand()));
    replaceAndErase(&access_, result);
  }

  Value* newValue(Value* old) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&access_))
      return buildAtomicRMWValue(update->getOperation(), builder_, old, update->getValOperand());
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access_))
      return builder_.CreateSelect(builder_.CreateICmpEQ(old, exchange->getCompareOperand()),
                                   exchange->getNewValOperand(), old);
    return builder_.CreateFreeze(access_.getOperand(0));
  }

  Instruction& access_;
  const Array& array_;
  unsigned arrayNumber_;
  uint64_t origin_;
  IRBuilder<InstSimplifyFolder> builder_;
  Type* unitType_;
};

}  // namespace

void rewriteAccesses(Array& array, unsigned arrayNumber, uint64_t origin, ArrayRef<Instruction*> accesses) {
  chooseElement(array, accesses);
  for (Instruction* access : accesses) Access(*access, array, arrayNumber, origin).rewrite();
}

}  // namespace tuff::vulkan
