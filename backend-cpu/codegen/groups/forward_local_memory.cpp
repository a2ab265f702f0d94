#include "backend-cpu/codegen/groups/forward_local_memory.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>

#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// From more vectors than this, shuffling is no better than loading.
constexpr size_t maxSources = 4;
/// A scalar is broadcast faster from memory than from a lane, so only a few final results are taken from lanes.
constexpr unsigned maxScalarReads = 4;

/// A load, store, gather or scatter, with or without a mask.
struct Access {
  Value* address = nullptr;
  Value* stored = nullptr;
  Value* mask = nullptr;
  Value* passThrough = nullptr;
  Type* type = nullptr;

  [[nodiscard]] unsigned length() const {
    return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
  }
  [[nodiscard]] int64_t size() const { return type->getScalarSizeInBits() / 8; }
  [[nodiscard]] bool hasKnownMask() const {
    return mask == nullptr || isa<ConstantVector, ConstantAggregateZero>(mask);
  }
  [[nodiscard]] bool mayTouch(unsigned lane) const {
    return mask == nullptr || !hasKnownMask() || !cast<Constant>(mask)->getAggregateElement(lane)->isNullValue();
  }
};

std::optional<Access> asLocalAccess(Instruction& instruction) {
  Access access;
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID intrinsic = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (isa<LoadInst>(instruction))
    access = {.address = operand(0)};
  else if (isa<StoreInst>(instruction))
    access = {operand(1), operand(0)};
  else if (intrinsic == Intrinsic::masked_load || intrinsic == Intrinsic::masked_gather)
    access = {operand(0), nullptr, operand(portable::maskOperand), operand(portable::maskOperand + 1)};
  else if (intrinsic == Intrinsic::masked_store || intrinsic == Intrinsic::masked_scatter)
    access = {operand(1), operand(0), operand(portable::maskOperand + 1)};
  if (access.address == nullptr || spaceOf(access.address) != address_space::Local) return std::nullopt;
  access.type = access.stored != nullptr ? access.stored->getType() : instruction.getType();
  return access;
}

/// Adds a constant index, the same for all lanes or one for each, to the offsets.
bool addIndex(const Value* index, int64_t scale, MutableArrayRef<int64_t> offsets) {
  const auto* constant = dyn_cast<Constant>(index);
  for (const auto [lane, offset] : enumerate(offsets)) {
    const Constant* element =
        constant != nullptr && index->getType()->isVectorTy() ? constant->getAggregateElement(lane) : constant;
    if (!isa_and_nonnull<ConstantInt, UndefValue>(element)) return false;
    if (const auto* number = dyn_cast<ConstantInt>(element)) offset += number->getSExtValue() * scale;
  }
  return true;
}

/// The scalar address from which all of an access's elements lie at the constant `offsets`; null if there is none.
Value* findBase(const Access& access, const DataLayout& layout, SmallVectorImpl<int64_t>& offsets) {
  Value* address = access.address;
  for (unsigned lane = 0; lane < access.length(); ++lane)
    offsets.push_back(address->getType()->isVectorTy() ? 0 : lane * access.size());
  while (auto* element = dyn_cast<GetElementPtrInst>(address)) {
    SmallVector<int64_t> moved(offsets.begin(), offsets.end());
    for (auto index = gep_type_begin(element); index != gep_type_end(element); ++index)
      if (index.isStruct() || !addIndex(index.getOperand(), index.getSequentialElementStride(layout), moved))
        return address->getType()->isVectorTy() ? nullptr : address;
    offsets.assign(moved);
    address = element->getPointerOperand();
  }
  return address->getType()->isVectorTy() ? nullptr : address;
}

class Forwarder {
 public:
  explicit Forwarder(AAResults& aliases) : aliases_(aliases) {}

  void run(BasicBlock& block) {
    const unsigned scalarReads = count_if(block, [](Instruction& instruction) {
      return isa<LoadInst>(instruction) && !instruction.getType()->isVectorTy() && asLocalAccess(instruction);
    });
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (!instruction.mayReadOrWriteMemory()) continue;
      const std::optional<Access> access = asLocalAccess(instruction);
      SmallVector<int64_t, 16> offsets;
      const bool isPlain = access && access->size() != 0 && access->hasKnownMask();
      Value* base = isPlain ? findBase(*access, block.getDataLayout(), offsets) : nullptr;
      if (instruction.mayWriteToMemory()) forgetOthers(instruction, base);
      if (base == nullptr) continue;
      if (access->stored != nullptr)
        remember(*access, arrays_[base], offsets, instruction);
      else if (access->type->isVectorTy() || scalarReads <= maxScalarReads)
        forward(*access, arrays_[base], offsets, instruction);
    }
  }

 private:
  struct Element {
    Value* source;
    unsigned lane;
    [[nodiscard]] int64_t size() const { return source->getType()->getScalarSizeInBits() / 8; }
  };
  struct Array {
    std::map<int64_t, Element> elements;  ///< By offset; none overlap.
    AAMDNodes scopes;
  };

  void forgetOthers(const Instruction& writer, const Value* base) {
    for (auto& [other, array] : arrays_)
      if (other != base &&
          isModSet(aliases_.getModRefInfo(&writer, MemoryLocation::getBeforeOrAfter(other, array.scopes))))
        array.elements.clear();
  }

  static void remember(const Access& access, Array& array, ArrayRef<int64_t> offsets, const Instruction& store) {
    array.scopes = array.elements.empty() ? store.getAAMetadata() : array.scopes.merge(store.getAAMetadata());
    for (const auto [lane, offset] : enumerate(offsets)) {
      if (!access.mayTouch(lane)) continue;
      auto first = array.elements.lower_bound(offset);
      if (first != array.elements.begin() && std::prev(first)->first + std::prev(first)->second.size() > offset)
        --first;
      array.elements.erase(first, array.elements.lower_bound(offset + access.size()));
      array.elements.emplace(offset, Element{access.stored, static_cast<unsigned>(lane)});
    }
  }

  static void forward(const Access& access, const Array& array, ArrayRef<int64_t> offsets, Instruction& load) {
    MapVector<Value*, SmallVector<int, 16>> lanesFrom;
    for (const auto [lane, offset] : enumerate(offsets)) {
      if (!access.mayTouch(lane)) continue;
      const auto found = array.elements.find(offset);
      if (found == array.elements.end() || found->second.size() != access.size()) return;
      SmallVector<int, 16>& lanes = lanesFrom[found->second.source];
      lanes.resize(access.length(), PoisonMaskElem);
      lanes[lane] = found->second.lane;
    }
    if (lanesFrom.size() > maxSources) return;

    IRBuilder<> builder(&load);
    auto* type = FixedVectorType::get(access.type->getScalarType(), access.length());
    Value* result = access.passThrough != nullptr ? access.passThrough : PoisonValue::get(type);
    for (const auto& [source, lanes] : lanesFrom) {
      Value* vector = source->getType()->isVectorTy() ? source : builder.CreateVectorSplat(1, source);
      SmallVector<int, 16> blend;
      for (const auto [lane, from] : enumerate(lanes))
        blend.push_back(from == PoisonMaskElem ? lane : lanes.size() + lane);
      result = builder.CreateShuffleVector(
          result, builder.CreateBitCast(builder.CreateShuffleVector(vector, lanes), type), blend);
    }
    replaceAndErase(&load, builder.CreateBitCast(result, access.type));
  }

  AAResults& aliases_;
  MapVector<Value*, Array> arrays_;
};

bool mayReadLocalMemory(const Instruction& instruction) {
  if (!instruction.mayReadFromMemory() || isa<FenceInst>(instruction)) return false;
  const bool isOpaque = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
  return isOpaque || any_of(instruction.operand_values(), [](const Value* operand) {
           return operand->getType()->isPtrOrPtrVectorTy() && spaceOf(operand) >= address_space::Local;
         });
}

}  // namespace

void forwardLocalMemory(Function& entry, FunctionAnalysisManager& analyses) {
  for (BasicBlock& block : entry) Forwarder(analyses.getResult<AAManager>(entry)).run(block);
  if (any_of(instructions(entry), mayReadLocalMemory)) return;
  for (Instruction& instruction : make_early_inc_range(instructions(entry)))
    if (asLocalAccess(instruction)) instruction.eraseFromParent();
}

}  // namespace tuff::cpu
