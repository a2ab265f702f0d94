#include "backend-vulkan/codegen/shader_ir.hpp"

#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include <array>

namespace tuff::vulkan {

using namespace llvm;

namespace {

constexpr std::array<StringLiteral, 5> operationPrefixes{"tuff.input.", "tuff.builtin.", "tuff.specialization.",
                                                         "tuff.address.", "tuff.element."};

}  // namespace

CallInst* callOperation(IRBuilderBase& builder, Operation operation, Type* type, ArrayRef<Value*> operands) {
  const std::string suffix = type->isPointerTy()
                                 ? fmt::format("p{}.{}", type->getPointerAddressSpace(), operands.size())
                                 : fmt::format("i{}", type->getIntegerBitWidth());
  SmallVector<Type*> parameters;
  for (const Value* operand : operands) parameters.push_back(operand->getType());
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      operationPrefixes[size_t(operation)].str() + suffix, FunctionType::get(type, parameters, false));

  // SPIR-V cannot merge pointers into arrays, so an Element pretends to have effects and stays beside its access.
  if (operation != Operation::Element) {
    auto& declaration = *cast<Function>(callee.getCallee());
    declaration.setDoesNotAccessMemory();
    declaration.setDoesNotThrow();
    declaration.setWillReturn();
    declaration.setSpeculatable();
    declaration.addRetAttr(Attribute::NoUndef);
  }
  return builder.CreateCall(callee, operands);
}

std::optional<Operation> operationOf(const Value* value) {
  const StringRef name = calleeName(value);
  for (const auto [index, prefix] : enumerate(operationPrefixes))
    if (name.starts_with(prefix)) return Operation(index);
  return std::nullopt;
}

uint64_t constantOperand(const Value* call, unsigned index) {
  return cast<ConstantInt>(cast<CallInst>(call)->getArgOperand(index))->getZExtValue();
}

CallInst* readInput(IRBuilderBase& builder, Type* type, uint64_t offset) {
  return callOperation(builder, Operation::Input, type, builder.getInt32(offset));
}

CallInst* readBuiltIn(IRBuilderBase& builder, spv::BuiltIn builtIn, unsigned dimension) {
  return callOperation(builder, Operation::BuiltIn, builder.getInt32Ty(),
                       {builder.getInt32(uint32_t(builtIn)), builder.getInt32(dimension)});
}

CallInst* readSpecialization(IRBuilderBase& builder, uint32_t id) {
  return callOperation(builder, Operation::Specialization, builder.getInt32Ty(), builder.getInt32(id));
}

bool isBarrier(const Instruction& instruction) {
  return is_contained({"__tuff_barrier", "__tuff_sub_group_barrier"}, calleeName(&instruction));
}

}  // namespace tuff::vulkan
