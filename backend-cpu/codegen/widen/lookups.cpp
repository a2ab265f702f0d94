#include "backend-cpu/codegen/widen/lookups.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "backend-cpu/codegen/analysis/indexed_address.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/offsets.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned registerBytes = 64;
/// What one instruction chooses from.
constexpr unsigned windowBytes = 2 * registerBytes;
constexpr unsigned maxTableBytes = 1024;
constexpr unsigned pageBytes = 4096;
/// A gather takes about as long for this many lanes as a permutation and its blend.
constexpr unsigned lanesPerPermutation = 2;
/// Bounds the time to compile a function.
constexpr unsigned maxPermutations = 600;
constexpr unsigned leastWindowLanes = 8;
constexpr unsigned maxSmoothInstructions = 40;
constexpr unsigned maxSmoothFactor = 4;

bool canPermute(const AccessGroup& group, unsigned leastElementSize) {
  const auto* load = dyn_cast<LoadInst>(group.anchor);
  const unsigned size = elementSize(*group.anchor);
  return load != nullptr && load->isSimple() && !load->getType()->isPointerTy() && size >= leastElementSize &&
         load->getPointerAddressSpace() != address_space::Private;
}

/// The bytes that an indexed load can reach, or more than any table has if its records are not whole elements apart.
uint64_t tableSize(const AccessGroup& group, const IndexedAddress& indexed) {
  const unsigned size = elementSize(*group.anchor);
  return indexed.scale % size == 0 ? (indexed.count - 1) * indexed.scale + group.length() * size : UINT32_MAX;
}

std::optional<unsigned> permutationsFor(const AccessGroup& group, uint64_t bytes, unsigned lanes) {
  const unsigned size = elementSize(*group.anchor);
  const uint64_t count =
      divideCeil(bytes, windowBytes) * group.members.size() * divideCeil(lanes * size, registerBytes);
  const bool fits = bytes != 0 && bytes <= std::min(maxTableBytes, size * 256);
  return fits && count * lanesPerPermutation <= lanes ? std::optional<unsigned>(count) : std::nullopt;
}

/// The size of the constant that a load's address lies in, if all its elements are aligned with that constant's start.
std::optional<uint64_t> wholeTableSize(const AccessGroup& group) {
  const unsigned size = elementSize(*group.anchor);
  const std::optional<uint64_t> bytes = constantTableSize(group.address());
  const bool isAligned =
      getLoadStoreAlignment(group.anchor) >= Align(size) &&
      group.address()->stripInBoundsOffsets()->getPointerAlignment(group.anchor->getDataLayout()) >= Align(size);
  return bytes && *bytes % size == 0 && isAligned ? bytes : std::nullopt;
}

/// Whether an index may change only a little from one lane to the next: it follows from the ids, without a hash or
/// the pitch of a row. A test that fails costs about a quarter as much as the gather.
bool looksSmooth(const Value* index, const Shapes& shapes) {
  SmallPtrSet<const Value*, 16> seen;
  for (SmallVector<const Value*> pending{index}; !pending.empty();) {
    const auto* instruction = dyn_cast<Instruction>(pending.pop_back_val());
    if (instruction == nullptr || shapes.exact(instruction)[Lanes] || !seen.insert(instruction).second) continue;
    const auto* factor = instruction->getOpcode() == Instruction::Mul || instruction->getOpcode() == Instruction::Shl
                             ? instruction->getOperand(1)
                             : nullptr;
    const bool jumps =
        factor != nullptr &&
        !match(factor, PatternMatch::m_SpecificInt_ICMP(
                           CmpInst::ICMP_ULE, APInt(factor->getType()->getScalarSizeInBits(), maxSmoothFactor)));
    if (jumps || instruction->mayReadFromMemory() || seen.size() > maxSmoothInstructions) return false;
    append_range(pending, instruction->operand_values());
  }
  return true;
}

/// One group of loads, for one part.
class Lookup {
 public:
  Lookup(GangValues& values, const AccessGroup& group, Part part, Value* mask, FixedVectorType* type)
      : values_(values),
        builder_(values.builder),
        group_(group),
        part_(part),
        mask_(mask),
        type_(type),
        size_(elementSize(*group.anchor)),
        registerType_(FixedVectorType::get(builder_.getIntNTy(8 * size_), registerBytes / size_)) {}

  Values inConstant(uint64_t bytes, function_ref<Values()> gather) {
    const auto [table, offsets] = narrowOffsets(builder_, values_.vector(group_.address(), part_));
    if (!isa_and_present<GlobalVariable>(table)) return gather();
    Value* anchors = builder_.CreateAShr(offsets, Log2_32(size_));
    return fields(table, bytes, builder_.CreateAdd(anchors, constantLike(anchors, group_.leastOffset)));
  }

  Values inTable(const IndexedAddress& indexed, function_ref<Values()> gather) {
    const uint64_t bytes = tableSize(group_, indexed);
    Value* start = recordAddress(indexed, constantLike(indexed.index(), indexed.least));
    const auto permute = [&] {
      Value* indices = builder_.CreateIntCast(values_.vector(indexed.index(), part_), VectorType::getInteger(type_),
                                              indexed.isSigned);
      return fields(start, bytes, scaled(indexed, builder_.CreateSub(indices, constantLike(indices, indexed.least))));
    };
    const bool isLocal = spaceOf(start) == address_space::Local;
    return values_.choose(isLocal ? isInLocalMemory(start, bytes) : isInReadPage(start, bytes), permute, gather);
  }

  Values inWindow(const IndexedAddress& indexed, function_ref<Values()> gather) {
    const uint64_t records = (windowBytes - group_.length() * size_) / indexed.scale + 1;
    Value* indices = builder_.CreateFreeze(values_.vector(indexed.index(), part_));
    Value* first = windowStart(indexed, builder_.CreateExtractElement(indices, values_.gang.lanes / 2), records);
    Value* distances = builder_.CreateSub(indices, builder_.CreateVectorSplat(values_.gang.lanes, first));
    Value* isFar = builder_.CreateICmpUGE(distances, constantLike(distances, records));
    if (mask_ != nullptr) isFar = builder_.CreateAnd(isFar, mask_);
    Value* start = recordAddress(indexed, first);
    const auto permute = [&] {
      Value* positions = builder_.CreateZExtOrTrunc(distances, VectorType::getInteger(type_));
      return fields(start, windowBytes, scaled(indexed, positions));
    };
    return values_.choose(
        builder_.CreateAnd(builder_.CreateNot(builder_.CreateOrReduce(isFar)), isInReadPage(start, windowBytes)),
        permute, gather);
  }

 private:
  static Constant* constantLike(const Value* value, int64_t constant) {
    return ConstantInt::get(value->getType(), APInt(64, constant).trunc(value->getType()->getScalarSizeInBits()));
  }

  Value* scaled(const IndexedAddress& indexed, Value* records) {
    return builder_.CreateMul(records, constantLike(records, indexed.scale / size_));
  }

  /// The window must not wrap round, since the addresses of its ends would then be far apart.
  Value* windowStart(const IndexedAddress& indexed, Value* middle, uint64_t records) {
    const auto move = [&](Intrinsic::ID asSigned, Intrinsic::ID asUnsigned, Value* from, uint64_t distance) {
      return builder_.CreateBinaryIntrinsic(indexed.isSigned ? asSigned : asUnsigned, from,
                                            constantLike(from, distance));
    };
    Value* last = move(Intrinsic::sadd_sat, Intrinsic::uadd_sat, middle, records / 2);
    return move(Intrinsic::ssub_sat, Intrinsic::usub_sat, last, records - 1);
  }

  Value* recordAddress(const IndexedAddress& indexed, Value* index) {
    Value* value = index;
    for (const Use* varying : reverse(indexed.path)) {
      auto& step = *cast<Instruction>(varying->getUser());
      Values operands;
      for (const Use& operand : step.operands())
        operands.push_back(&operand == varying ? value : values_.scalar(operand, part_));
      value = values_.createScalar(step, operands);
    }
    return builder_.CreatePtrAdd(value, builder_.getInt64(group_.leastOffset * size_));
  }

  Value* number(Value* address) { return builder_.CreatePtrToInt(address, builder_.getInt64Ty()); }

  /// For bytes among which all active lanes read.
  Value* isInReadPage(Value* start, uint64_t bytes) {
    Value* isInOnePage =
        builder_.CreateICmpULE(builder_.CreateAnd(number(start), pageBytes - 1), builder_.getInt64(pageBytes - bytes));
    return mask_ == nullptr ? isInOnePage : builder_.CreateLogicalAnd(builder_.CreateOrReduce(mask_), isInOnePage);
  }

  Value* isInLocalMemory(Value* start, uint64_t bytes) {
    Value* memory = number(createPrimitive(builder_, Primitive::LocalMemory));
    Value* size = builder_.CreateSub(number(createPrimitive(builder_, Primitive::PrivateMemory)), memory);
    Value* offset = builder_.CreateFreeze(builder_.CreateSub(number(start), memory));
    return builder_.CreateICmpULE(builder_.CreateBinaryIntrinsic(Intrinsic::uadd_sat, offset, builder_.getInt64(bytes)),
                                  size);
  }

  Values loadRegisters(Value* start, uint64_t bytes) {
    Values registers;
    for (uint64_t offset = 0; offset < bytes; offset += registerBytes) {
      SmallVector<Constant*, 16> isWithin;
      for (uint64_t byte = offset; byte < offset + registerBytes; byte += size_)
        isWithin.push_back(builder_.getInt1(byte < bytes));
      Instruction* load =
          builder_.CreateMaskedLoad(registerType_, builder_.CreatePtrAdd(start, builder_.getInt64(offset)), Align(1),
                                    ConstantVector::get(isWithin), Constant::getNullValue(registerType_));
      load->setAAMetadata(group_.anchor->getAAMetadata());
      registers.push_back(builder_.CreateFreeze(load));
    }
    return registers;
  }

  /// The elements at these positions among all the registers, which fill a register themselves.
  Value* permute(ArrayRef<Value*> registers, Value* positions) {
    constexpr std::array instructions{Intrinsic::x86_avx512_vpermi2var_qi_512, Intrinsic::x86_avx512_vpermi2var_hi_512,
                                      Intrinsic::x86_avx512_vpermi2var_d_512, Intrinsic::x86_avx512_vpermi2var_q_512};
    if (registers.size() <= 2)
      return builder_.CreateIntrinsic(instructions[Log2_32(size_)], {},
                                      {registers.front(), positions, registers.back()});
    const size_t lower = std::bit_ceil(registers.size()) / 2;
    Value* isUpper = builder_.CreateIsNotNull(builder_.CreateAnd(positions, lower * registerType_->getNumElements()));
    Value* inLower = permute(registers.take_front(lower), positions);
    return builder_.CreateSelect(isUpper, permute(registers.drop_front(lower), positions), inLower);
  }

  /// `positions` are those of the records' first elements among the bytes from `start`.
  Values fields(Value* start, uint64_t bytes, Value* positions) {
    const Values registers = loadRegisters(start, bytes);
    const unsigned lanes = values_.gang.lanes;
    const unsigned width = registerType_->getNumElements();
    positions = builder_.CreateFreeze(builder_.CreateZExtOrTrunc(positions, VectorType::getInteger(type_)));
    Values result;
    for (unsigned field = 0; field < group_.length(); ++field) {
      Value* own = builder_.CreateAdd(positions, constantLike(positions, field));
      Values pieces;
      for (unsigned first = 0; first < lanes; first += width) {
        SmallVector<int, 16> sources;
        for (unsigned lane = 0; lane < width; ++lane) sources.push_back(std::min(first + lane, lanes));
        pieces.push_back(
            permute(registers, builder_.CreateShuffleVector(own, Constant::getNullValue(own->getType()), sources)));
      }
      Value* whole = pieces.size() == 1 ? pieces[0] : concatenateVectors(builder_, pieces);
      result.push_back(
          builder_.CreateBitCast(builder_.CreateShuffleVector(whole, createSequentialMask(0, lanes, 0)), type_));
    }
    return result;
  }

  GangValues& values_;
  IRBuilder<>& builder_;
  const AccessGroup& group_;
  const Part part_;
  Value* const mask_;
  FixedVectorType* const type_;
  const unsigned size_;
  FixedVectorType* const registerType_;
};

}  // namespace

std::optional<unsigned> permutationsForTable(const AccessGroup& group, const Shapes& shapes, ScalarEvolution& evolution,
                                             unsigned leastElementSize) {
  if (!canPermute(group, leastElementSize) || shapes.likely(group.address())[Lanes]) return std::nullopt;
  const unsigned lanes = shapes.lattice().extents[Lanes];
  if (const std::optional<unsigned> count = permutationsFor(group, wholeTableSize(group).value_or(0), lanes))
    return count;
  const std::optional<IndexedAddress> indexed = findIndex(group.address(), shapes, evolution);
  return indexed ? permutationsFor(group, tableSize(group, *indexed), lanes) : std::nullopt;
}

bool Lookups::afford(unsigned permutations) {
  if (permutations_ + permutations > maxPermutations) return false;
  permutations_ += permutations;
  return true;
}

Values Lookups::load(const AccessGroup& group, Part part, Value* mask, FixedVectorType* type,
                     function_ref<Values()> gather) {
  if (!canPermute(group, leastElementSize_)) return gather();
  const unsigned lanes = values_.gang.lanes;
  const auto isWorthwhile = [&](uint64_t bytes) {
    const std::optional<unsigned> count = permutationsFor(group, bytes, lanes);
    return count && afford(*count);
  };
  Lookup lookup(values_, group, part, mask, type);
  if (const uint64_t bytes = wholeTableSize(group).value_or(0); isWorthwhile(bytes))
    return lookup.inConstant(bytes, gather);

  ScalarEvolution& evolution = analyses_.getResult<ScalarEvolutionAnalysis>(*group.anchor->getFunction());
  const std::optional<IndexedAddress> indexed = findIndex(group.address(), values_.shapes, evolution);
  if (!indexed || indexed->scale % elementSize(*group.anchor) != 0) return gather();
  if (isWorthwhile(tableSize(group, *indexed))) return lookup.inTable(*indexed, gather);

  // A window on a constant could be seen to reach outside it.
  const bool mayBeClose = !values_.shapes.likely(group.address())[Lanes] &&
                          looksSmooth(indexed->index(), values_.shapes) && !constantTableSize(group.address()) &&
                          indexed->scale <= registerBytes && indexed->index()->getType()->getIntegerBitWidth() > 8 &&
                          group.length() * elementSize(*group.anchor) <= registerBytes;
  return mayBeClose && lanes >= leastWindowLanes && afford(4 + group.members.size()) ? lookup.inWindow(*indexed, gather)
                                                                                     : gather();
}

}  // namespace tuff::cpu
