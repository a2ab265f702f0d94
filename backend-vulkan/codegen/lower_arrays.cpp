#include <cstddef>

#include "backend-vulkan/codegen/array_accesses.hpp"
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
      rewriteAccesses(placement.array, layout.arrays.size(), placement.origin, placement.group.accesses);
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
