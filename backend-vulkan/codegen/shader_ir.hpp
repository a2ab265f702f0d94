// What the passes add to LLVM's IR to describe a shader.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

#include "backend-vulkan/codegen/ir_tools.hpp"

namespace tuff::vulkan {

/// Calls that stand for what LLVM has no instruction for.
enum class Operation : uint8_t {
  Input,           ///< (offset): an integer out of the DispatchInputs or the argument block behind them.
  BuiltIn,         ///< (spv::BuiltIn, dimension). Those of sub-groups have only one.
  Specialization,  ///< (id).
  Address,         ///< (address): a pointer to a local or private variable.
  Element,         ///< (array, element[, lane]): a place in an Array, for the one access that uses it.
};

llvm::CallInst* callOperation(llvm::IRBuilderBase& builder, Operation operation, llvm::Type* type,
                              llvm::ArrayRef<llvm::Value*> operands);
std::optional<Operation> operationOf(const llvm::Value* value);
uint64_t constantOperand(const llvm::Value* call, unsigned index);

llvm::CallInst* readInput(llvm::IRBuilderBase& builder, llvm::Type* type, uint64_t offset);
llvm::CallInst* readBuiltIn(llvm::IRBuilderBase& builder, spv::BuiltIn builtIn, unsigned dimension);
llvm::CallInst* readSpecialization(llvm::IRBuilderBase& builder, uint32_t id);

/// All pointers are 64-bit addresses in one space, so casts between address spaces change nothing. Local and private
/// variables lie in windows where no device puts a buffer, told apart by the upper 32 bits.
constexpr uint64_t localWindow = 0x4000'0001'0000'0000;
constexpr uint64_t privateWindow = 0x4000'0002'0000'0000;

/// In bytes.
constexpr uint64_t widestAccess = 16;

/// Local or private memory, as elements of `lanes` integers of `unit` bytes.
struct Array {
  unsigned addressSpace = 0;
  unsigned unit = 4;
  unsigned lanes = 1;
  uint64_t size = 0;                    ///< In bytes.
  std::optional<uint32_t> extraSizeId;  ///< A specialisation constant that adds to the size.
};

/// Where the selection or loop that a block opens comes together again.
struct Construct {
  llvm::BasicBlock* merge = nullptr;
  llvm::BasicBlock* continueTarget = nullptr;  ///< Loops only.
};
using Constructs = llvm::DenseMap<const llvm::BasicBlock*, Construct>;

/// Of a work-group or a sub-group.
bool isBarrier(const llvm::Instruction& instruction);

}  // namespace tuff::vulkan
