#include "backend-vulkan/codegen/emit/memory_emitter.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>

#include "compiler/builtins/address_space.hpp"

namespace tuff::vulkan {

using namespace llvm;
using spv::Op;
using spv::StorageClass;

namespace {

/// A device has one queue, so this is as wide as the device's scope and needs no further feature.
constexpr spv::Scope deviceScope = spv::Scope::QueueFamily;

StorageClass storageOf(unsigned addressSpace) {
  if (addressSpace == address_space::Private) return StorageClass::Function;
  return addressSpace == address_space::Local ? StorageClass::Workgroup : StorageClass::PhysicalStorageBuffer;
}

spv::Scope scopeOf(const Instruction& atomic) {
  const SyncScope::ID scope = *getAtomicSyncScopeID(&atomic);
  const bool isNarrow =
      scope == SyncScope::SingleThread || scope == atomic.getContext().getOrInsertSyncScopeID("workgroup");
  return isNarrow ? spv::Scope::Workgroup : deviceScope;
}

/// Atomics and fences count as writes, since they may bring in those of other work-groups.
bool writesGlobalMemory(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return true;
  const Use* pointer = pointerUseOf(const_cast<Instruction&>(instruction));
  return pointer && instruction.mayWriteToMemory() &&
         storageOf(spaceOf(*pointer)) == StorageClass::PhysicalStorageBuffer;
}

bool barrierFollowsGlobalWrite(const Function& function) {
  df_iterator_default_set<const BasicBlock*> visited;
  for (const BasicBlock& block : function) {
    const auto write = find_if(block, writesGlobalMemory);
    if (write == block.end()) continue;
    if (std::any_of(write, block.end(), isBarrier)) return true;
    for (const BasicBlock* successor : successors(&block))
      for (const BasicBlock* later : depth_first_ext(successor, visited))
        if (any_of(*later, isBarrier)) return true;
  }
  return false;
}

Op operationFor(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return Op::OpAtomicExchange;
    case AtomicRMWInst::Add:  return Op::OpAtomicIAdd;
    case AtomicRMWInst::Sub:  return Op::OpAtomicISub;
    case AtomicRMWInst::And:  return Op::OpAtomicAnd;
    case AtomicRMWInst::Or:   return Op::OpAtomicOr;
    case AtomicRMWInst::Xor:  return Op::OpAtomicXor;
    case AtomicRMWInst::Max:  return Op::OpAtomicSMax;
    case AtomicRMWInst::Min:  return Op::OpAtomicSMin;
    case AtomicRMWInst::UMax: return Op::OpAtomicUMax;
    case AtomicRMWInst::UMin: return Op::OpAtomicUMin;
    default:                  unsupported(update);
  }
}

uint32_t semantics(AtomicOrdering ordering, bool mayAcquire, bool mayRelease, bool coversGlobalMemory = true) {
  using Mask = spv::MemorySemanticsMask;
  const bool acquires = mayAcquire && isAcquireOrStronger(ordering);
  const bool releases = mayRelease && isReleaseOrStronger(ordering);
  if (!acquires && !releases) return 0;
  Mask mask = coversGlobalMemory ? Mask::UniformMemory | Mask::WorkgroupMemory : Mask::WorkgroupMemory;
  mask = mask | (acquires && releases ? Mask::AcquireRelease : acquires ? Mask::Acquire : Mask::Release);
  if (acquires) mask = mask | Mask::MakeVisible;
  if (releases) mask = mask | Mask::MakeAvailable;
  return uint32_t(mask);
}

}  // namespace

MemoryEmitter::MemoryEmitter(const Function& function, std::span<const Array> arrays, SpirvWriter& writer,
                             ValueTable& values, const Target& target)
    : writer_(writer),
      values_(values),
      synchronizes_(any_of(instructions(function),
                           [](const Instruction& instruction) {
                             return isBarrier(instruction) || isStrongerThanMonotonic(orderingOf(instruction));
                           })),
      barriersOrderGlobalMemory_(!target.barrierCompletesLoads || barrierFollowsGlobalWrite(function)),
      lacksSubGroupBarriers_(target.lacksSubGroupBarriers) {
  for (const Array& array : arrays) arrays_.push_back(declare(array));
}

Id MemoryEmitter::declare(const Array& array) {
  Id element = values_.integerType(8 * array.unit);
  if (array.lanes > 1) element = writer_.type(Op::OpTypeVector, {element, array.lanes});
  const uint64_t elementSize = array.unit * array.lanes;
  Id length = values_.integer(std::max<uint64_t>(divideCeil(array.size, elementSize), 1));
  if (array.extraSizeId) {
    const auto fold = [&](Op operation, Id left, uint64_t right) {
      return writer_.constant(Op::OpSpecConstantOp, values_.integerType(32), {operation, left, values_.integer(right)});
    };
    length =
        fold(Op::OpUDiv, fold(Op::OpIAdd, values_.specialization(*array.extraSizeId), array.size + elementSize - 1),
             elementSize);
  }
  return writer_.variable(storageOf(array.addressSpace), writer_.type(Op::OpTypeArray, {element, length}));
}

MemoryEmitter::Place MemoryEmitter::placeOf(Instruction& access) {
  const Value* pointer = *pointerUseOf(access);
  const StorageClass storage = storageOf(spaceOf(pointer));
  const Type* type = access.getAccessType();
  const Id pointerType = writer_.pointerType(storage, values_.typeOf(type));
  if (storage == StorageClass::PhysicalStorageBuffer) {
    if (type->getScalarSizeInBits() == 8) writer_.require(spv::Capability::StorageBuffer8BitAccess);
    if (type->getScalarSizeInBits() == 16) writer_.require(spv::Capability::StorageBuffer16BitAccess);
    return {writer_.compute(Op::OpConvertUToPtr, pointerType, {values_.idOf(pointer)}), storage};
  }
  if (operationOf(pointer) != Operation::Element) unsupported(access);
  SmallVector<Word> path{arrays_[constantOperand(pointer, 0)]};
  for (const Value* index : drop_begin(cast<CallInst>(pointer)->args())) path.push_back(values_.idOf(index));
  return {writer_.compute(Op::OpAccessChain, pointerType, path), storage};
}

/// An access takes part in synchronisation only if it says so. A volatile one reaches the memory that all share.
SmallVector<Word> MemoryEmitter::accessOperands(const Instruction& access, StorageClass storage) {
  using Mask = spv::MemoryAccessMask;
  if (storage == StorageClass::Function) return {};
  Mask mask = Mask::MaskNone;
  SmallVector<Word> operands{mask};
  if (storage == StorageClass::PhysicalStorageBuffer) {
    mask = mask | Mask::Aligned;
    operands.push_back(std::min(alignmentOf(access).value(), widestAccess));
  }
  if (access.isVolatile()) {
    mask = mask | Mask::Volatile | Mask::NonPrivatePointer |
           (isa<LoadInst>(access) ? Mask::MakePointerVisible : Mask::MakePointerAvailable);
    operands.push_back(scope(storage == StorageClass::Workgroup ? spv::Scope::Workgroup : deviceScope));
  } else if (synchronizes_) {
    mask = mask | Mask::NonPrivatePointer;
  }
  operands[0] = mask;
  return operands;
}

Id MemoryEmitter::access(Instruction& access) {
  const Place place = placeOf(access);
  if (access.isAtomic()) return atomic(access, place);
  SmallVector<Word> operands{place.pointer};
  if (isa<StoreInst>(access)) operands.push_back(values_.idOf(access.getOperand(0)));
  operands.append(accessOperands(access, place.storage));
  if (isa<LoadInst>(access)) return writer_.compute(Op::OpLoad, values_.typeOf(access.getType()), operands);
  writer_.execute(Op::OpStore, operands);
  return 0;
}

Id MemoryEmitter::atomic(const Instruction& access, Place place) {
  if (access.getAccessType()->isIntegerTy(64)) writer_.require(spv::Capability::Int64Atomics);
  const Id type = values_.typeOf(access.getAccessType());
  const Id reach = scope(place.storage == StorageClass::Workgroup ? spv::Scope::Workgroup : scopeOf(access));
  // A driver may otherwise move a load out of the loop that polls with it.
  const uint32_t volatility = isa<LoadInst>(access) ? uint32_t(spv::MemorySemanticsMask::Volatile) : 0;
  const Id order =
      values_.integer(volatility | semantics(orderingOf(access), !isa<StoreInst>(access), !isa<LoadInst>(access)));
  const auto operand = [&](unsigned index) { return values_.idOf(access.getOperand(index)); };
  if (isa<LoadInst>(access)) return writer_.compute(Op::OpAtomicLoad, type, {place.pointer, reach, order});
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access))
    return writer_.compute(operationFor(*update), type, {place.pointer, reach, order, operand(1)});
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
    const Id orderIfUnequal = values_.integer(semantics(exchange->getFailureOrdering(), true, false));
    return writer_.compute(Op::OpAtomicCompareExchange, type,
                           {place.pointer, reach, order, orderIfUnequal, operand(2), operand(1)});
  }
  writer_.execute(Op::OpAtomicStore, {place.pointer, reach, order, operand(0)});
  return 0;
}

void MemoryEmitter::fence(const FenceInst& fence) {
  writer_.execute(Op::OpMemoryBarrier,
                  {scope(scopeOf(fence)), values_.integer(semantics(fence.getOrdering(), true, true))});
}

void MemoryEmitter::barrier(spv::Scope group) {
  const Id order = values_.integer(semantics(AtomicOrdering::AcquireRelease, true, true, barriersOrderGlobalMemory_));
  if (group == spv::Scope::Subgroup && lacksSubGroupBarriers_)
    writer_.execute(Op::OpMemoryBarrier, {scope(group), order});
  else
    writer_.execute(Op::OpControlBarrier, {scope(group), scope(group), order});
}

}  // namespace tuff::vulkan
