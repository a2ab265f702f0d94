#include "backend-cpu/codegen/widen/scattered.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/prepare/unroll.hpp"
#include "backend-cpu/codegen/widen/offsets.hpp"
#include "backend-cpu/codegen/widen/shuffles.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned wordSize = 4;
constexpr unsigned maxWordLanes = 16;
constexpr unsigned prefetchDistance = 3 * cacheLineSize;

}  // namespace

Value* orDecoy(IRBuilder<>& builder, Value* isActive, Value* address, Type* accessed, Align alignment) {
  if (isActive == nullptr) return address;
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  const uint64_t size = entry.getDataLayout().getTypeAllocSize(accessed);
  auto* decoy = dyn_cast_or_null<AllocaInst>(entry.empty() ? nullptr : &entry.front());
  if (decoy == nullptr || *decoy->getAllocationSize(entry.getDataLayout()) < size || decoy->getAlign() < alignment) {
    decoy = new AllocaInst(ArrayType::get(builder.getInt8Ty(), size), 0, nullptr, alignment, "decoy");
    decoy->insertInto(&entry, entry.begin());
  }
  Value* target = builder.CreateAddrSpaceCast(decoy, address->getType()->getScalarType());
  if (const auto* type = dyn_cast<VectorType>(address->getType()))
    target = builder.CreateVectorSplat(type->getElementCount(), target);
  return builder.CreateSelect(isActive, address, target);
}

ScatteredAccess::ScatteredAccess(GangValues& values, const AccessGroup& group, const TargetTransformInfo& target)
    : values_(values),
      builder_(values.builder),
      target_(target),
      aliases_(group.anchor->getAAMetadata()),
      address_(group.address()),
      isStore_(isa<StoreInst>(group.anchor)),
      walksForward_(group.anchor->hasMetadata(forwardWalkKind)),
      alignment_(commonAlignment(getLoadStoreAlignment(group.anchor), elementSize(*group.anchor))),
      firstByte_(group.leastOffset * elementSize(*group.anchor)),
      element_(getLoadStoreType(group.anchor)),
      size_(elementSize(*group.anchor)) {}

Values ScatteredAccess::move(Part part, unsigned length, Value* mask, const Values& stored, bool prefersShortCode) {
  // Local memory keeps its elements, so that a store can be forwarded to a load.
  const bool mayRegroup = length > 1 && spaceOf(address_) != address_space::Local;
  if (mayRegroup && size_ < wordSize && length * size_ % wordSize == 0 && values_.gang.lanes <= maxWordLanes)
    return asWords(part, length, mask, stored);
  if (mayRegroup && hasInstruction(length * size_) && (mask != nullptr || !values_.shapes.exact(address_)[Lanes]))
    return asIntegers(part, length, mask, stored);
  const bool isWordPart = !isStore_ && size_ < wordSize && alignment_ == size_;
  if ((length > 1 && !prefersShortCode) || !hasInstruction(isWordPart ? wordSize : size_))
    return laneByLane(part, length, mask, stored);

  Values fields;
  for (unsigned field = 0; field < length; ++field) {
    Value* places = addresses(part, field);
    fields.push_back(isWordPart ? gatherFromWords(places, mask)
                                : moveVector(places, element_, mask, isStore_ ? stored[field] : nullptr));
  }
  return isStore_ ? Values{} : fields;
}

/// Whether the processor can gather, or scatter, elements of this size.
bool ScatteredAccess::hasInstruction(unsigned bytes) const {
  if (bytes != wordSize && bytes != 2 * wordSize) return false;
  auto* type = cast<VectorType>(values_.vectorType(builder_.getIntNTy(8 * bytes)));
  return isStore_
             ? target_.isLegalMaskedScatter(type, alignment_) && !target_.forceScalarizeMaskedScatter(type, alignment_)
             : target_.isLegalMaskedGather(type, alignment_) && !target_.forceScalarizeMaskedGather(type, alignment_);
}

Value* ScatteredAccess::addresses(Part part, unsigned field) {
  Value* all = values_.vector(address_, part);
  if (const int64_t offset = firstByte_ + field * size_; offset != 0)
    all = builder_.CreatePtrAdd(all, builder_.getInt64(offset));
  if (spaceOf(address_) != address_space::Local) return all;
  const auto [root, offsets] = narrowOffsets(builder_, all);
  return root != nullptr ? builder_.CreatePtrAdd(root, offsets) : all;
}

Value* ScatteredAccess::moveVector(Value* addresses, Type* type, Value* mask, Value* stored) {
  type = values_.vectorType(type);
  Instruction* access =
      isStore_ ? builder_.CreateMaskedScatter(stored, addresses, alignment_, mask)
               : builder_.CreateMaskedGather(type, addresses, alignment_, mask, Constant::getNullValue(type));
  access->setAAMetadata(aliases_);
  return access;
}

/// Gathers exist only for words. The aligned word round an element lies in the same page.
Value* ScatteredAccess::gatherFromWords(Value* addresses, Value* mask) {
  Value* numbers = builder_.CreatePtrToInt(addresses, values_.vectorType(builder_.getInt64Ty()));
  Value* aligned = builder_.CreateIntToPtr(builder_.CreateAnd(numbers, ~uint64_t{3}), addresses->getType());
  Value* bytes = builder_.CreateAnd(builder_.CreateTrunc(numbers, values_.vectorType(builder_.getInt32Ty())), 3);
  Value* words = moveVector(aligned, builder_.getInt32Ty(), mask, nullptr);
  Value* elements = builder_.CreateLShr(words, builder_.CreateShl(bytes, 3));
  return builder_.CreateBitCast(builder_.CreateTrunc(elements, values_.vectorType(builder_.getIntNTy(8 * size_))),
                                values_.vectorType(element_));
}

/// Words fill whole registers, so they take fewer shuffles to transpose than the narrow fields in them.
Values ScatteredAccess::asWords(Part part, unsigned length, Value* mask, const Values& stored) {
  const unsigned perWord = wordSize / size_;
  Type* narrow = values_.vectorType(builder_.getIntNTy(8 * size_));
  Type* wide = values_.vectorType(builder_.getInt32Ty());
  Values words(stored.size() / perWord, Constant::getNullValue(wide));
  for (const auto [number, field] : enumerate(stored)) {
    Value* bits = builder_.CreateZExt(builder_.CreateBitCast(builder_.CreateFreeze(field), narrow), wide);
    words[number / perWord] =
        builder_.CreateOr(words[number / perWord], builder_.CreateShl(bits, number % perWord * 8 * size_));
  }

  ScatteredAccess ofWords = *this;
  ofWords.element_ = builder_.getInt32Ty();
  ofWords.size_ = wordSize;
  Values fields;
  for (Value* word : ofWords.move(part, length / perWord, mask, words, false))
    for (unsigned number = 0; number < perWord; ++number)
      fields.push_back(builder_.CreateBitCast(
          builder_.CreateTrunc(builder_.CreateLShr(word, number * 8 * size_), narrow), values_.vectorType(element_)));
  return fields;
}

Values ScatteredAccess::asIntegers(Part part, unsigned length, Value* mask, const Values& stored) {
  const unsigned lanes = values_.gang.lanes;
  Type* record = builder_.getIntNTy(8 * size_ * length);
  Value* records = nullptr;
  if (isStore_) {
    const Values fields(map_range(stored, [&](Value* field) { return builder_.CreateFreeze(field); }));
    records = builder_.CreateBitCast(regroup(builder_, joinFields(builder_, fields), lanes * length)[0],
                                     values_.vectorType(record));
  }
  records = moveVector(addresses(part, 0), record, mask, records);
  if (isStore_) return {};
  Value* elements = builder_.CreateBitCast(records, FixedVectorType::get(element_, lanes * length));
  return splitFields(builder_, regroup(builder_, elements, lanes));
}

/// Only a power of two of fields can be transposed cheaply, so any other record is moved as pieces, which may overlap.
Values ScatteredAccess::laneByLane(Part part, unsigned length, Value* mask, const Values& stored) {
  Value* all = mask == nullptr
                   ? nullptr
                   : orDecoy(builder_, mask, addresses(part, 0), ArrayType::get(element_, length), alignment_);
  Values starts;
  for (unsigned lane = 0; lane < values_.gang.lanes; ++lane)
    starts.push_back(all != nullptr
                         ? builder_.CreateExtractElement(all, lane)
                         : builder_.CreatePtrAdd(values_.lane(address_, part, lane), builder_.getInt64(firstByte_)));

  const unsigned head = std::bit_floor(length);
  Values fields = movePieces(starts, 0, head, stored);
  if (head == length) return fields;
  const unsigned tail = std::bit_ceil(length - head);
  const Values rest = movePieces(starts, length - tail, tail, stored);
  if (!isStore_) append_range(fields, ArrayRef(rest).take_back(length - head));
  return fields;
}

Values ScatteredAccess::movePieces(const Values& starts, unsigned first, unsigned length, const Values& stored) {
  Values pieces;
  if (isStore_) pieces = regroup(builder_, joinFields(builder_, ArrayRef(stored).slice(first, length)), length);
  for (const auto [lane, start] : enumerate(starts)) {
    Value* address = builder_.CreatePtrAdd(start, builder_.getInt64(first * size_));
    Instruction* access = nullptr;
    if (isStore_)
      access = builder_.CreateAlignedStore(pieces[lane], address, alignment_);
    else
      pieces.push_back(access =
                           builder_.CreateAlignedLoad(FixedVectorType::get(element_, length), address, alignment_));
    access->setAAMetadata(aliases_);
    // No hardware prefetcher follows so many rows at once.
    if (walksForward_ && length * size_ == cacheLineSize)
      builder_.CreateIntrinsic(Intrinsic::prefetch, {address->getType()},
                               {builder_.CreatePtrAdd(address, builder_.getInt64(prefetchDistance)),
                                builder_.getInt32(0), builder_.getInt32(3), builder_.getInt32(1)});
  }
  return isStore_ ? Values{} : splitFields(builder_, regroup(builder_, pieces, starts.size()));
}

}  // namespace tuff::cpu
