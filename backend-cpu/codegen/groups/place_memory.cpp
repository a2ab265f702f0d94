#include "backend-cpu/codegen/groups/place_memory.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>

#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "support/error.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr Align cacheLine = Align::Constant<64>();

/// The scratch memory is only so aligned. A variable that asks for more gets that much room to find its place in.
uint64_t slackFor(Align alignment) { return alignment.value() - std::min(alignment.value(), ScratchLayout::alignment); }

Value* placeWithinSlack(IRBuilderBase& builder, Value* start, Align alignment) {
  if (slackFor(alignment) == 0) return start;
  Value* distance = builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty()));
  return builder.CreatePtrAdd(start, builder.CreateAnd(distance, alignment.value() - 1));
}

/// The loads and stores of a variable, if they are all that its address is used for and each is naturally aligned.
std::optional<SmallVector<Instruction*>> findPlainAccesses(AllocaInst& variable) {
  SetVector<Value*> addresses;
  addresses.insert(&variable);
  SmallVector<Instruction*> accesses;
  for (size_t next = 0; next < addresses.size(); ++next)
    for (const Use& use : addresses[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        addresses.insert(user);
      } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        const Align alignment =
            std::max(getLoadStoreAlignment(user), getKnownAlignment(use.get(), user->getDataLayout()));
        if (elementSize(*user) == 0 || alignment.value() < elementSize(*user)) return std::nullopt;
        accesses.push_back(user);
      } else if (!isa<ICmpInst>(user)) {
        return std::nullopt;
      }
    }
  const auto isForeign = [&](Value* operand) {
    return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) && !addresses.contains(operand);
  };
  for (Value* address : addresses) {
    const auto comparesWithForeign = [&](User* user) {
      return isa<ICmpInst>(user) && any_of(user->operand_values(), isForeign);
    };
    if (any_of(cast<Instruction>(address)->operand_values(), isForeign) ||
        any_of(address->users(), comparesWithForeign))
      return std::nullopt;
  }
  return accesses;
}

Value* offsetFrom(IRBuilder<>& builder, Value* address, Value* start) {
  if (address == start) return builder.getInt64(0);
  if (auto* element = dyn_cast<GetElementPtrInst>(address)) {
    Value* before = offsetFrom(builder, element->getPointerOperand(), start);
    Value* step = emitGEPOffset(&builder, element->getDataLayout(), element);
    return before == builder.getInt64(0) ? step : builder.CreateAdd(before, step);
  }
  return builder.CreateSub(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                           builder.CreatePtrToInt(start, builder.getInt64Ty()));
}

/// The variable is cut into units of its largest access, and each unit becomes an array over the slots.
void interleave(AllocaInst& variable, ArrayRef<Instruction*> accesses, uint64_t size, Slots& slots) {
  uint64_t unit = 1;
  for (const Instruction* access : accesses) unit = std::max<uint64_t>(unit, elementSize(*access));
  IRBuilder<> builder(&variable);
  Value* first = slots.address(builder, builder.getInt64(slots.reserve(alignTo(size, unit), Align(unit))), unit);
  Value* count = slots.count(builder);
  for (Instruction* access : accesses) {
    builder.SetInsertPoint(access);
    Use& address = access->getOperandUse(access->getNumOperands() - 1);
    Value* offset = offsetFrom(builder, address, &variable);
    if (elementSize(*access) == unit)
      offset = builder.CreateMul(offset, count);
    else
      offset = builder.CreateAdd(builder.CreateMul(builder.CreateAnd(offset, ~(unit - 1)), count),
                                 builder.CreateAnd(offset, unit - 1));
    address = builder.CreatePtrAdd(first, offset);
    if (auto* load = dyn_cast<LoadInst>(access))
      load->setAlignment(Align(elementSize(*load)));
    else
      cast<StoreInst>(access)->setAlignment(Align(elementSize(*access)));
  }
  // What still refers to the variable only measures from its start, so any uniform address will do.
  builder.SetInsertPoint(&variable);
  replaceAndErase(&variable, createPrimitive(builder, Primitive::PrivateMemory));
}

void answerAddressSpaceQueries(Function& kernel, const Slots& slots) {
  for (CallInst* query : callsOf(kernel, Primitive::AddressSpaceOf)) {
    IRBuilder<> builder(query);
    Value* privateSize = builder.CreateMul(slots.count(builder), builder.getInt64(slots.bytesPerSlot()));
    answerAddressSpaceQuery(*query, createPrimitive(builder, Primitive::PrivateMemory), privateSize);
  }
}

}  // namespace

void answerAddressSpaceQuery(CallInst& query, Value* privateStart, Value* privateSize) {
  IRBuilder<> builder(&query);
  const auto number = [&](Value* pointer) { return builder.CreatePtrToInt(pointer, builder.getInt64Ty()); };
  Value* address = number(query.getArgOperand(0));
  Value* localStart = number(createPrimitive(builder, Primitive::LocalMemory));
  Value* localEnd = number(createPrimitive(builder, Primitive::PrivateMemory));
  const auto isWithin = [&](Value* start, Value* size) {
    return builder.CreateICmpULE(builder.CreateSub(address, start), size);
  };
  Value* isLocal = isWithin(localStart, builder.CreateSub(localEnd, localStart));
  Value* space =
      builder.CreateSelect(isWithin(number(privateStart), privateSize), builder.getInt32(address_space::Private),
                           builder.getInt32(address_space::Global));
  replaceAndErase(&query, builder.CreateSelect(isLocal, builder.getInt32(address_space::Local), space));
}

uint64_t placeLocalVariables(Function& kernel) {
  // A masked-off lane just before an array must lie in a mapped page, or the access takes hundreds of cycles.
  uint64_t size = ScratchLayout::alignment;
  for (GlobalVariable& variable : make_early_inc_range(kernel.getParent()->globals())) {
    if (variable.getAddressSpace() != address_space::Local) continue;
    convertUsersOfConstantsToInstructions({&variable}, &kernel);
    const Align alignment = std::max(cacheLine, kernel.getDataLayout().getPreferredAlign(&variable));
    const uint64_t offset = alignTo(size, std::min(alignment, Align(ScratchLayout::alignment)));
    size = offset + slackFor(alignment) + kernel.getDataLayout().getTypeAllocSize(variable.getValueType());
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    Value* place = builder.CreatePtrAdd(createPrimitive(builder, Primitive::LocalMemory), builder.getInt64(offset));
    variable.removeDeadConstantUsers();
    variable.replaceAllUsesWith(placeWithinSlack(builder, place, alignment));
    variable.eraseFromParent();
  }
  return alignTo(size, ScratchLayout::alignment);
}

uint64_t Slots::reserve(uint64_t size, Align alignment) {
  const uint64_t offset = alignTo(bytesPerSlot_, alignment);
  bytesPerSlot_ = offset + size;
  return offset;
}

Value* Slots::extent(IRBuilderBase& builder, unsigned dimension) const {
  if (!spanGroup_)
    return builder.getInt64(dimension == gang_.laneDimension  ? gang_.width()
                            : dimension == gang_.rowDimension ? gang_.rows
                                                              : 1);
  Value* size = localSize_[dimension] != 0 ? static_cast<Value*>(builder.getInt64(localSize_[dimension]))
                                           : createQuery(builder, Primitive::EnqueuedLocalSize, dimension);
  if (dimension != gang_.laneDimension) return size;
  return builder.CreateAnd(builder.CreateAdd(size, builder.getInt64(gang_.lanes - 1)), ~uint64_t{gang_.lanes - 1});
}

/// An odd number of vectors spreads the arrays over the sets of the cache.
Value* Slots::count(IRBuilderBase& builder) const {
  Value* slots = builder.CreateMul(builder.CreateMul(extent(builder, 0), extent(builder, 1)), extent(builder, 2));
  return spanGroup_ ? builder.CreateOr(slots, gang_.lanes) : slots;
}

Value* Slots::address(IRBuilderBase& builder, Value* offset, uint64_t elementSize,
                      std::array<bool, 3> fromGangOrigin) const {
  Value* slot = nullptr;
  for (const unsigned dimension : {gang_.outerDimension(), gang_.rowDimension, gang_.laneDimension}) {
    Value* size = extent(builder, dimension);
    if (size == builder.getInt64(1)) continue;
    Value* id = createQuery(builder, fromGangOrigin[dimension] ? Primitive::GangOrigin : Primitive::LocalId, dimension);
    if (!spanGroup_) id = builder.CreateSub(id, createQuery(builder, Primitive::GangOrigin, dimension));
    slot = slot != nullptr ? builder.CreateAdd(builder.CreateMul(slot, size), id) : id;
  }
  Value* array = builder.CreatePtrAdd(createPrimitive(builder, Primitive::PrivateMemory),
                                      builder.CreateMul(offset, count(builder)));
  return slot != nullptr ? builder.CreatePtrAdd(array, builder.CreateMul(slot, builder.getInt64(elementSize))) : array;
}

void placePrivateVariables(Function& kernel, Slots& slots) {
  // A pointer just past the end of local memory is still a local one.
  if (!callsOf(kernel, Primitive::AddressSpaceOf).empty()) slots.reserve(1, Align(1));
  for (AllocaInst* variable : instructionsOf<AllocaInst>(kernel)) {
    const std::optional<TypeSize> size = variable->getAllocationSize(kernel.getDataLayout());
    require(size.has_value(), CL_BUILD_PROGRAM_FAILURE, "a private array has no fixed size");
    const auto accesses = slots.gang().lanes > 1 ? findPlainAccesses(*variable) : std::nullopt;
    if (accesses) {
      interleave(*variable, *accesses, *size, slots);
      continue;
    }
    const Align alignment = std::min(variable->getAlign(), Align(ScratchLayout::alignment));
    const uint64_t padded = alignTo(*size, alignment) + slackFor(variable->getAlign());
    IRBuilder<> builder(variable);
    Value* place = slots.address(builder, builder.getInt64(slots.reserve(padded, alignment)), padded);
    replaceAndErase(variable, placeWithinSlack(builder, place, variable->getAlign()));
  }
  answerAddressSpaceQueries(kernel, slots);
}

}  // namespace tuff::cpu
