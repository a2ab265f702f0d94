#include <llvm/IR/Module.h>

#include <cstddef>
#include <functional>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/write_constant.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

class Packer {
 public:
  Packer(const DataLayout& layout, Shader& shader) : layout_(layout), shader_(shader) {}

  /// Packs the variable, and those that it points to, on first use.
  uint64_t offsetOf(const GlobalVariable& variable) {
    const Align alignment = layout_.getPreferredAlign(&variable);
    shader_.constantsAlignment = std::max(shader_.constantsAlignment, alignment.value());
    const uint64_t offset = alignTo(shader_.constants.size(), alignment);
    if (const auto [known, isNew] = offsets_.try_emplace(&variable, offset); !isNew) return known->second;
    if (!variable.hasInitializer()) unsupported(variable);
    shader_.constants.resize(offset + std::max<uint64_t>(layout_.getTypeAllocSize(variable.getValueType()), 1));
    writeConstant(*variable.getInitializer(), layout_, shader_.constants, offset,
                  std::bind_front(&Packer::bitsOf, this));
    return offset;
  }

 private:
  uint64_t bitsOf(const Constant& scalar, uint64_t offset) {
    if (layout_.getTypeStoreSize(scalar.getType()) > sizeof(uint64_t)) unsupported(scalar);
    if (const auto* real = dyn_cast<ConstantFP>(&scalar)) return real->getValue().bitcastToAPInt().getZExtValue();
    return evaluate(scalar, layout_, [&](const GlobalVariable& target) {
      shader_.relocations.push_back(offset);
      return offsetOf(target);
    });
  }

  const DataLayout& layout_;
  Shader& shader_;
  DenseMap<const GlobalVariable*, uint64_t> offsets_;
};

}  // namespace

void packConstants(Function& function, Shader& shader) {
  expandUsesOfVariables(function);
  Packer packer(function.getDataLayout(), shader);
  IRBuilder<> builder(&function.getEntryBlock().front());
  const auto isInCode = [](const Use& use) { return isa<Instruction>(use.getUser()); };
  for (GlobalVariable& variable : function.getParent()->globals()) {
    if (variable.getAddressSpace() == address_space::Local || none_of(variable.uses(), isInCode)) continue;
    if (variable.getAddressSpace() == address_space::Private) unsupported(variable);
    Value* start = readInput(builder, builder.getInt64Ty(), offsetof(DispatchInputs, constantsAddress));
    Value* address = builder.CreateAdd(start, builder.getInt64(packer.offsetOf(variable)));
    variable.replaceUsesWithIf(builder.CreateIntToPtr(address, variable.getType()), isInCode);
  }
}

}  // namespace tuff::vulkan
