#include "backend-cpu/codegen/widen/memory.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/widen/scattered.hpp"
#include "backend-cpu/codegen/widen/shuffles.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned maxRecordLength = 16;

/// For an address that all lanes of a vector share. Of several values stored there, any one may stay.
void accessOnce(GangValues& values, Instruction& access) {
  IRBuilder<>& builder = values.builder;
  Value* address = getLoadStorePointerOperand(&access);
  const Shape shape = values.jointShape(Values(access.operand_values()));
  for (const Part part : values.distinctParts(shape)) {
    Instruction* copy = access.clone();
    copy->dropUnknownNonDebugMetadata({LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    copy->setOperand(access.getNumOperands() - 1,
                     orDecoy(builder, values.anyActive(shape, part), values.scalar(address, part),
                             getLoadStoreType(&access), getLoadStoreAlignment(&access)));
    if (isa<StoreInst>(access) && shape.isUniform(Lanes)) {
      copy->setOperand(0, values.scalar(access.getOperand(0), part));
    } else if (isa<StoreInst>(access)) {
      Value* active = values.activeLanes(shape, part);
      Value* lane = builder.getInt32(values.gang.lanes - 1);
      if (active != nullptr && active->getType()->isVectorTy()) {
        Value* bits = builder.CreateBitCast(active, builder.getIntNTy(values.gang.lanes));
        lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getFalse());
        lane = builder.CreateAnd(builder.CreateZExtOrTrunc(lane, builder.getInt32Ty()), values.gang.lanes - 1);
      }
      copy->setOperand(0, builder.CreateExtractElement(values.vector(access.getOperand(0), part), lane));
    }
    values.setScalar(&access, part, builder.Insert(copy, access.getName()));
  }
}

/// Moves a record for each lane. Its fields are the elements from the group's least offset to its greatest.
class RecordAccess {
 public:
  RecordAccess(GangValues& values, const AccessGroup& group, const TargetTransformInfo& target, Lookups& lookups)
      : values_(values),
        builder_(values.builder),
        target_(target),
        lookups_(lookups),
        scattered_(values, group, target),
        group_(group),
        address_(group.address()),
        isStore_(isa<StoreInst>(group.anchor)),
        lanes_(values.gang.lanes),
        size_(elementSize(*group.anchor)),
        alignment_(commonAlignment(getLoadStoreAlignment(group.anchor), size_)),
        type_(cast<FixedVectorType>(values.vectorType(getLoadStoreType(group.anchor)))),
        stride_(values.shapes.likely(address_)[Lanes]) {
    Values differing{address_};
    for (const AccessGroup::Member& member : group.members)
      if (isStore_) differing.push_back(member.access->getOperand(0));
    shape_ = values.jointShape(differing);
    parts_ = values.distinctParts(shape_);
  }

  void run() {
    for (const Part part : parts_) {
      Value* active = values_.activeLanes(shape_, part);
      masks_.push_back(
          active == nullptr || active->getType()->isVectorTy() ? active : builder_.CreateVectorSplat(lanes_, active));
      if (isStore_) stored_.push_back(storedFields(part));
    }
    const Values loaded = values_.choose(canUseStride(), [&] { return strided(); }, [&] { return unstrided(); });
    if (isStore_) return;
    for (const auto [index, part] : enumerate(parts_))
      for (const AccessGroup::Member& member : group_.members) {
        Value* field = loaded[index * group_.length() + member.offset - group_.leastOffset];
        values_.setVector(member.access, part,
                          builder_.CreateBitCast(field, values_.vectorType(member.access->getType())));
      }
  }

 private:
  Values storedFields(Part part) {
    Values fields(group_.length());
    for (const AccessGroup::Member& member : group_.members)
      fields[member.offset - group_.leastOffset] =
          builder_.CreateBitCast(values_.vector(member.access->getOperand(0), part), type_);
    return fields;
  }

  /// Elements from one lane's record to the next.
  [[nodiscard]] unsigned pitch() const { return std::abs(*stride_) / size_; }
  [[nodiscard]] unsigned gap() const { return pitch() - group_.length(); }

  Value* canUseStride() {
    if (!stride_ || (*stride_ != 0 && !isDenseEnough(*stride_, size_, group_.length())) || (*stride_ == 0 && isStore_))
      return builder_.getFalse();
    Value* condition = values_.flag(address_);
    if (portable::canMask(target_, isStore_, type_, alignment_)) return condition;
    if (isStore_ && gap() != 0) return builder_.getFalse();
    if (masks_[0] == nullptr) return condition;
    needsAllLanes_ = true;
    return builder_.CreateAnd(values_.allActive(masks_), condition);
  }

  Values forEachPart(Values (RecordAccess::*access)(unsigned)) {
    Values fields;
    for (unsigned index = 0; index < parts_.size(); ++index) append_range(fields, (this->*access)(index));
    return fields;
  }

  Values strided() {
    if (*stride_ == 0) return forEachPart(&RecordAccess::loadShared);
    if (!isStore_) return forEachPart(&RecordAccess::loadWide);
    if (!fillsLines()) return forEachPart(&RecordAccess::storeWide);
    Values starts;
    for (const Part part : parts_)
      if (part.vector == 0) starts.push_back(builder_.CreatePtrToInt(pieceAddress(part, 0), builder_.getInt64Ty()));
    const auto store = [&](bool streams) {
      streams_ = streams;
      return forEachPart(&RecordAccess::storeWide);
    };
    return values_.choose(
        builder_.CreateIsNull(builder_.CreateAnd(builder_.CreateOr(starts), cacheLineSize - 1)),
        [&] { return store(true); }, [&] { return store(false); });
  }

  /// Whether this is a store that is to bypass the cache, and writes whole lines if it starts at one.
  [[nodiscard]] bool fillsLines() const {
    const bool isOneRun = values_.gang.vectors == 1 || values_.shapes.likely(address_)[Vectors] == *stride_ * lanes_;
    return group_.anchor->hasMetadata(LLVMContext::MD_nontemporal) && masks_[0] == nullptr && *stride_ > 0 &&
           gap() == 0 && isOneRun && *stride_ * values_.gang.width() % cacheLineSize == 0;
  }

  Value* annotate(Instruction* access) {
    access->setAAMetadata(group_.anchor->getAAMetadata());
    return access;
  }

  Value* offsetBy(Value* address, int64_t elements) {
    return elements == 0 ? address : builder_.CreatePtrAdd(address, builder_.getInt64(elements * size_));
  }

  /// The address of an element, counted from the lowest record of a part.
  Value* pieceAddress(Part part, int64_t element) {
    const int64_t lowestRecord = *stride_ < 0 ? -static_cast<int64_t>(pitch() * (lanes_ - 1)) : 0;
    return offsetBy(values_.scalar(address_, part), group_.leastOffset + lowestRecord + element);
  }

  Value* inMemoryOrder(Value* vector) { return *stride_ < 0 ? builder_.CreateVectorReverse(vector) : vector; }

  /// Which elements of the vector-sized piece that starts at element `start` belong to the records of active lanes.
  Value* pieceMask(Value* mask, unsigned start) {
    if (mask == nullptr) mask = builder_.getAllOnesMask(type_->getElementCount());
    SmallVector<int, 16> sources;
    for (unsigned element = start; element < start + lanes_; ++element)
      sources.push_back(element % pitch() < group_.length() ? element / pitch() : lanes_);
    return builder_.CreateShuffleVector(inMemoryOrder(mask), Constant::getNullValue(mask->getType()), sources);
  }

  [[nodiscard]] Value* stridedMask(unsigned index) const { return needsAllLanes_ ? nullptr : masks_[index]; }

  Values loadShared(unsigned index) {
    Value* isActive = stridedMask(index) != nullptr ? builder_.CreateOrReduce(masks_[index]) : nullptr;
    Type* element = type_->getElementType();
    Value* address = orDecoy(builder_, isActive, values_.scalar(address_, parts_[index]), element, alignment_);
    return {builder_.CreateVectorSplat(lanes_, annotate(builder_.CreateAlignedLoad(element, address, alignment_)))};
  }

  Values loadWide(unsigned index) {
    Value* mask = stridedMask(index);
    Values pieces;
    for (unsigned start = 0; start < pitch() * lanes_; start += lanes_) {
      if (mask != nullptr) {
        pieces.push_back(annotate(builder_.CreateMaskedLoad(type_, pieceAddress(parts_[index], start), alignment_,
                                                            pieceMask(mask, start), Constant::getNullValue(type_))));
        continue;
      }
      // Nothing past the last record may be read, so pieces that would reach there start earlier.
      const unsigned excess = std::max<int>(0, start + lanes_ + gap() - pitch() * lanes_);
      Value* piece =
          annotate(builder_.CreateAlignedLoad(type_, pieceAddress(parts_[index], start - excess), alignment_));
      SmallVector<int, 16> sources;
      for (unsigned lane = 0; lane < lanes_; ++lane)
        sources.push_back(lane + excess < lanes_ ? lane + excess : PoisonMaskElem);
      pieces.push_back(excess == 0 ? piece : builder_.CreateShuffleVector(piece, sources));
    }
    Values fields = splitFields(builder_, pieces);
    fields.resize(group_.length());
    for (Value*& field : fields) field = inMemoryOrder(field);
    return fields;
  }

  Values storeWide(unsigned index) {
    Values fields(map_range(stored_[index], [&](Value* field) { return inMemoryOrder(field); }));
    fields.resize(pitch(), PoisonValue::get(type_));
    Value* mask = stridedMask(index);
    for (const auto [number, piece] : enumerate(joinFields(builder_, fields))) {
      Value* address = pieceAddress(parts_[index], number * lanes_);
      if (mask != nullptr || gap() != 0) {
        annotate(builder_.CreateMaskedStore(piece, address, alignment_, pieceMask(mask, number * lanes_)));
        continue;
      }
      const Align alignment = streams_ ? Align(std::min(lanes_ * size_, cacheLineSize)) : alignment_;
      StoreInst* store = builder_.CreateAlignedStore(piece, address, alignment);
      annotate(store);
      if (streams_) store->copyMetadata(*group_.anchor, LLVMContext::MD_nontemporal);
    }
    return {};
  }

  /// Lanes that are far apart may still be continued by the next row, as in a transposition.
  Values unstrided() {
    const auto eachAlone = [&] { return forEachPart(&RecordAccess::scattered); };
    const Shape address = values_.shapes.exact(address_);
    const unsigned rows = std::min(values_.gang.rows, maxRecordLength / group_.length());
    if (stride_ == size_ || address[Rows] != size_ * group_.length() || rows < 2 || values_.gang.rows % rows != 0)
      return eachAlone();

    return values_.choose(values_.allActive(masks_), [&] { return acrossRows(rows); }, eachAlone);
  }

  Values acrossRows(unsigned rows) {
    const unsigned length = group_.length();
    const unsigned perRow = parts_.size() / values_.gang.rows;
    Values loaded(isStore_ ? 0 : parts_.size() * length);
    for (const auto [index, part] : enumerate(parts_)) {
      if (part.row % rows != 0) continue;
      Values fields;
      for (unsigned row = 0; isStore_ && row < rows; ++row) append_range(fields, stored_[index + row * perRow]);
      fields = scattered_.move(part, rows * length, nullptr, fields, false);
      for (unsigned field = 0; field < fields.size(); ++field)
        loaded[(index + field / length * perRow) * length + field % length] = fields[field];
    }
    return loaded;
  }

  Values scattered(unsigned index) {
    const auto move = [&] {
      // A gather for each field is slower than a load for each lane but far less code, which suits a guess that fails.
      const bool isRare = stride_ && isDenseEnough(*stride_, size_, group_.length());
      return scattered_.move(parts_[index], group_.length(), masks_[index], isStore_ ? stored_[index] : Values{},
                             isRare);
    };
    return lookups_.load(group_, parts_[index], masks_[index], type_, move);
  }

  GangValues& values_;
  IRBuilder<>& builder_;
  const TargetTransformInfo& target_;
  Lookups& lookups_;
  ScatteredAccess scattered_;
  const AccessGroup& group_;
  Value* const address_;
  const bool isStore_;
  const unsigned lanes_;
  const unsigned size_;
  const Align alignment_;
  FixedVectorType* const type_;
  const Stride stride_;
  Shape shape_;
  SmallVector<Part, 8> parts_;
  Values masks_;                   ///< By part; all null or all vectors.
  SmallVector<Values, 4> stored_;  ///< By part and field.
  bool needsAllLanes_ = false;
  bool streams_ = false;
};

}  // namespace

bool isDenseEnough(int64_t stride, unsigned size, unsigned length) {
  const int64_t limit = std::max({4 * size, 2 * length * size, 8U});
  return stride != 0 && stride % size == 0 && stride >= -limit && stride <= limit && std::abs(stride) >= length * size;
}

bool canWidenAccess(const Shapes& shapes, const Instruction& access) {
  if (shapes.exact(getLoadStorePointerOperand(&access)).isUniform(Lanes)) return true;
  const auto* load = dyn_cast<LoadInst>(&access);
  const AtomicOrdering ordering = load != nullptr ? load->getOrdering() : cast<StoreInst>(access).getOrdering();
  return elementSize(access) != 0 && !isStrongerThanMonotonic(ordering);
}

void widenAccess(GangValues& values, const AccessGroup& group, const TargetTransformInfo& target, Lookups& lookups) {
  Instruction& anchor = *group.anchor;
  if (values.shapes.exact(getLoadStorePointerOperand(&anchor)).isUniform(Lanes)) return accessOnce(values, anchor);
  // Vector accesses are plain ones, so this keeps one that another thread may watch or answer from leaving its loop.
  if ((anchor.isAtomic() || anchor.isVolatile()) && getLoadStoreAddressSpace(&anchor) != address_space::Local)
    values.builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  RecordAccess(values, group, target, lookups).run();
}

}  // namespace tuff::cpu
