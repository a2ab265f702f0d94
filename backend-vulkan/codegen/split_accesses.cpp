#include <llvm/IR/NoFolder.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

constexpr uint64_t maxLanes = 4;

/// Rewrites one load or store. A value is viewed as a vector of equal integers, runs of which are the pieces.
class Splitter {
 public:
  explicit Splitter(Instruction& access) : access_(access), builder_(&access), layout_(access.getDataLayout()) {}

  Value* load(Type* type, uint64_t offset) {
    if (type->isAggregateType()) {
      Value* value = PoisonValue::get(type);
      forEachMember(type, offset, [&](unsigned index, Type* member, uint64_t at) {
        value = builder_.CreateInsertValue(value, load(member, at), index);
      });
      return value;
    }
    FixedVectorType* view = viewOf(type, offset);
    Value* units = PoisonValue::get(view);
    forEachPiece(view, offset, [&](unsigned first, unsigned lanes, uint64_t at) {
      Type* pieceType = lanes == 1 ? view->getElementType() : FixedVectorType::get(view->getElementType(), lanes);
      LoadInst* piece = builder_.CreateAlignedLoad(pieceType, pointerAt(at), alignmentAt(at), access_.isVolatile());
      piece->copyMetadata(access_, LLVMContext::MD_invariant_load);
      units = insertLanes(builder_, units, piece, first);
    });
    return fromView(units, type);
  }

  void store(Value* value, uint64_t offset) {
    if (value->getType()->isAggregateType()) {
      forEachMember(value->getType(), offset,
                    [&](unsigned index, Type*, uint64_t at) { store(builder_.CreateExtractValue(value, index), at); });
      return;
    }
    FixedVectorType* view = viewOf(value->getType(), offset);
    Value* units = toView(value, view);
    forEachPiece(view, offset, [&](unsigned first, unsigned lanes, uint64_t at) {
      Value* piece = extractLanes(builder_, units, first, lanes);
      builder_.CreateAlignedStore(piece, pointerAt(at), alignmentAt(at), access_.isVolatile());
    });
  }

 private:
  [[nodiscard]] Align alignmentAt(uint64_t offset) const { return commonAlignment(alignmentOf(access_), offset); }

  Value* pointerAt(uint64_t offset) {
    Value* pointer = *pointerUseOf(access_);
    return offset == 0 ? pointer : builder_.CreatePtrAdd(pointer, builder_.getInt64(offset));
  }

  /// Units are words where size and alignment allow, and double words only for elements of that size.
  FixedVectorType* viewOf(Type* type, uint64_t offset) {
    const uint64_t size = layout_.getTypeStoreSize(type);
    const Align widest(layout_.getTypeSizeInBits(type->getScalarType()) == 64 ? 8 : 4);
    const uint64_t unit = commonAlignment(std::min(widest, alignmentAt(offset)), size).value();
    return FixedVectorType::get(builder_.getIntNTy(8 * unit), size / unit);
  }

  void forEachPiece(FixedVectorType* view, uint64_t offset, function_ref<void(unsigned, unsigned, uint64_t)> visit) {
    const uint64_t unit = view->getScalarSizeInBits() / 8;
    for (uint64_t first = 0; first < view->getNumElements();) {
      const uint64_t at = offset + first * unit;
      const uint64_t lanes = std::min({maxLanes, std::min(widestAccess, alignmentAt(at).value()) / unit,
                                       bit_floor(view->getNumElements() - first)});
      visit(first, lanes, at);
      first += lanes;
    }
  }

  void forEachMember(Type* type, uint64_t offset, function_ref<void(unsigned, Type*, uint64_t)> visit) {
    if (auto* record = dyn_cast<StructType>(type)) {
      for (const auto [index, member] : enumerate(record->elements()))
        visit(index, member, offset + layout_.getStructLayout(record)->getElementOffset(index));
      return;
    }
    Type* element = type->getArrayElementType();
    for (unsigned index = 0; index < type->getArrayNumElements(); ++index)
      visit(index, element, offset + index * layout_.getTypeAllocSize(element));
  }

  Type* integerLike(Type* type) { return builder_.getIntNTy(layout_.getTypeSizeInBits(type)); }

  Value* toView(Value* value, Type* view) {
    Type* type = value->getType();
    if (type->isPtrOrPtrVectorTy())
      value = builder_.CreatePtrToInt(value, layout_.getIntPtrType(type));
    else if (!layout_.typeSizeEqualsStoreSize(type))
      value = builder_.CreateZExt(builder_.CreateBitCast(value, integerLike(type)), integerLike(view));
    return builder_.CreateBitCast(value, view);
  }

  Value* fromView(Value* units, Type* type) {
    if (type->isPtrOrPtrVectorTy())
      return builder_.CreateIntToPtr(builder_.CreateBitCast(units, layout_.getIntPtrType(type)), type);
    if (!layout_.typeSizeEqualsStoreSize(type))
      units = builder_.CreateTrunc(builder_.CreateBitCast(units, integerLike(units->getType())), integerLike(type));
    return builder_.CreateBitCast(units, type);
  }

  Instruction& access_;
  IRBuilder<NoFolder> builder_;  ///< Folding would leave constant expressions of vectors behind.
  const DataLayout& layout_;
};

}  // namespace

void splitAccesses(Function& function) {
  for (Instruction* access : instructionsOf(function)) {
    if (access->isAtomic()) continue;
    if (isa<LoadInst>(access)) {
      replaceAndErase(access, Splitter(*access).load(access->getType(), 0));
    } else if (isa<StoreInst>(access)) {
      Splitter(*access).store(access->getOperand(0), 0);
      access->eraseFromParent();
    }
  }
}

}  // namespace tuff::vulkan
