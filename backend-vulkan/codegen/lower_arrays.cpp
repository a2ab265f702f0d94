#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <cstddef>

#include "backend-vulkan/codegen/array_index.hpp"
#include "backend-vulkan/codegen/passes.hpp"
#include "backend-vulkan/codegen/variable_groups.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/client/reflection.hpp"
#include "support/error.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

constexpr uint64_t windowSize = uint64_t{1} << 31;
constexpr uint64_t roomForLocalArguments = uint64_t{1} << 20;
constexpr uint64_t localArgumentAlignment = 128;

unsigned sizeOf(const Instruction* access) { return accessedType(*access)->getPrimitiveSizeInBits() / 8; }
unsigned unitOf(const Instruction* access) { return accessedType(*access)->getScalarSizeInBits() / 8; }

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
    else if (accessedType(access_) == unitType_)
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
    replace(access_, isLoad ? builder_.CreateBitCast(units, access_.getType()) : nullptr);
  }

  /// For an access to part of one unit.
  void rewritePart() {
    Type* type = accessedType(access_);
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
    replace(access_, result);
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

/// A group of variables with its place in a window.
struct Placement {
  VariableGroup group;
  Array array;
  uint64_t origin = 0;
};

std::pair<uint64_t, Align> extentOf(const Value& variable, const DataLayout& layout) {
  if (const auto* global = dyn_cast<GlobalVariable>(&variable))
    return {layout.getTypeAllocSize(global->getValueType()), global->getPointerAlignment(layout)};
  const auto& allocation = cast<AllocaInst>(variable);
  if (!allocation.getAllocationSize(layout)) unsupported(variable);
  return {*allocation.getAllocationSize(layout), allocation.getAlign()};
}

class Lowering {
 public:
  Lowering(Function& function, const KernelInfo& kernel)
      : function_(function), kernel_(kernel), builder_(&function.getEntryBlock().front()) {}

  ArrayLayout run(const Target& target) {
    std::vector<Placement> placements;
    for (const unsigned space : {address_space::Local, address_space::Private})
      for (VariableGroup& group : groupVariables(function_, space))
        placements.push_back({.group = std::move(group), .array = {.addressSpace = space}});
    for (Placement& placement : placements) assignAddresses(placement);

    ArrayLayout layout;
    std::vector<std::pair<const Placement*, uint64_t>> inScratch;
    for (Placement& placement : placements) {
      if (placement.group.accesses.empty()) continue;
      if (placement.array.addressSpace == address_space::Private && placement.array.size > target.maxPrivateArraySize) {
        inScratch.emplace_back(&placement, layout.scratchSize);
        layout.scratchSize += alignTo(placement.array.size, widestAccess);
        continue;
      }
      chooseElement(placement.array, placement.group.accesses);
      for (Instruction* access : placement.group.accesses)
        Access(*access, placement.array, layout.arrays.size(), placement.origin).rewrite();
      layout.arrays.push_back(placement.array);
    }
    for (const auto [placement, offset] : inScratch) moveToScratch(*placement, offset, layout.scratchSize);
    for (AllocaInst* variable : instructionsOf<AllocaInst>(function_)) variable->eraseFromParent();
    return layout;
  }

 private:
  Value* pointerTo(uint64_t address, const Value& variable) {
    return callOperation(builder_, Operation::Address, variable.getType(), builder_.getInt64(address));
  }

  /// Variables come first in their array, then the memory of local pointer arguments.
  void assignAddresses(Placement& placement) {
    const DataLayout& layout = function_.getDataLayout();
    const auto [variables, arguments] = splitOffArguments(placement.group.variables);
    Align alignment(localArgumentAlignment);
    for (const Value* variable : variables) alignment = std::max(alignment, extentOf(*variable, layout).second);
    const bool isLocal = placement.array.addressSpace == address_space::Local;
    uint64_t& used = isLocal ? usedLocal_ : usedPrivate_;
    used = alignTo(used, alignment);
    placement.origin = (isLocal ? localWindow : privateWindow) + used;

    uint64_t& size = placement.array.size;
    for (Value* variable : variables) {
      const auto [variableSize, variableAlignment] = extentOf(*variable, layout);
      size = alignTo(size, variableAlignment);
      variable->replaceAllUsesWith(pointerTo(placement.origin + size, *variable));
      size += variableSize;
    }
    if (!arguments.empty()) {
      size = alignTo(size, localArgumentAlignment);
      placeArguments(placement, arguments);
      used += roomForLocalArguments;
    }
    used += size + 1;
    require(used < windowSize, CL_OUT_OF_RESOURCES, "the variables of a work-item take more than 2 GiB");
  }

  static std::pair<ArrayRef<Value*>, ArrayRef<Value*>> splitOffArguments(ArrayRef<Value*> variables) {
    const ArrayRef<Value*> declared = variables.take_until(IsaPred<Argument>);
    return {declared, variables.drop_front(declared.size())};
  }

  void placeArguments(Placement& placement, ArrayRef<Value*> arguments) {
    const bool isAlone = placement.group.variables.size() == 1;
    for (Value* argument : arguments) {
      const unsigned number = cast<Argument>(argument)->getArgNo();
      Value* pointer = pointerTo(placement.origin + placement.array.size, *argument);
      if (isAlone) {
        const auto isLocal = [](const ArgumentInfo& info) { return info.kind == ArgumentKind::LocalPointer; };
        placement.array.extraSizeId =
            specialization::LocalArgumentSizes + count_if(ArrayRef(kernel_.arguments).take_front(number), isLocal);
      } else {
        placement.array.extraSizeId = specialization::DynamicLocalSize;
        const uint64_t offset = sizeof(DispatchInputs) + kernel_.arguments[number].offset;
        pointer = builder_.CreatePtrAdd(pointer, readInput(builder_, builder_.getInt32Ty(), offset));
      }
      argument->replaceAllUsesWith(pointer);
    }
  }

  /// The number of the work-item within its dispatch.
  Value* workItemNumber() {
    Value* number = builder_.getInt32(0);
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* groups = readBuiltIn(builder_, spv::BuiltIn::NumWorkgroups, 2 - dimension);
      Value* items =
          builder_.CreateMul(groups, readSpecialization(builder_, specialization::LocalSize + 2 - dimension));
      number = builder_.CreateMul(number, items);
      number = builder_.CreateAdd(number, readBuiltIn(builder_, spv::BuiltIn::GlobalInvocationId, 2 - dimension));
    }
    return builder_.CreateZExt(number, builder_.getInt64Ty());
  }

  void moveToScratch(const Placement& placement, uint64_t offset, uint64_t scratchSize) {
    builder_.SetInsertPoint(&function_.getEntryBlock().front());
    Value* own = builder_.CreateMul(workItemNumber(), builder_.getInt64(scratchSize));
    own = builder_.CreateAdd(own, readInput(builder_, builder_.getInt64Ty(), offsetof(DispatchInputs, scratchAddress)));
    Value* start = builder_.CreateIntToPtr(own, builder_.getPtrTy(address_space::Global));
    for (Instruction* access : placement.group.accesses) {
      builder_.SetInsertPoint(access);
      Use& pointer = *pointerUseOf(*access);
      pointer.set(builder_.CreatePtrAdd(start, indexOf(builder_, pointer, placement.origin - offset, 1)));
    }
  }

  Function& function_;
  const KernelInfo& kernel_;
  IRBuilder<> builder_;
  uint64_t usedLocal_ = 0;
  uint64_t usedPrivate_ = 0;
};

}  // namespace

ArrayLayout lowerArrays(Function& function, const KernelInfo& kernel, const Target& target) {
  expandUsesOfVariables(function);
  return Lowering(function, kernel).run(target);
}

}  // namespace tuff::vulkan
