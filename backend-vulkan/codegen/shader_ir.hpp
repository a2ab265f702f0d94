// What the passes add to LLVM's IR to describe a shader, and the few tools that they share.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <optional>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

#include "compiler/passes/instructions.hpp"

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

/// Erases instructions that may still refer to each other.
void eraseAll(llvm::ArrayRef<llvm::Instruction*> instructions);

/// Empty unless the value is a call.
llvm::StringRef calleeName(const llvm::Value* value);
/// Of a work-group or a sub-group.
bool isBarrier(const llvm::Instruction& instruction);

/// Visits whatever uses the pointer or one derived from it, other than to derive another.
void forEachFinalUser(const llvm::Value& pointer, llvm::function_ref<void(const llvm::User&)> visit);

llvm::Align alignmentOf(const llvm::Instruction& access);

/// Replaces the integer at `pointer` with `update` of it, and returns what it was. It splits the block and leaves the
/// builder after the loop.
llvm::Value* updateAtomically(llvm::IRBuilderBase& builder, llvm::function_ref<llvm::Value*()> pointer,
                              llvm::Type* type, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope,
                              llvm::function_ref<llvm::Value*(llvm::Value*)> update);

/// A run of a vector's lanes. A run of one is a scalar.
llvm::Value* extractLanes(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned first, unsigned count);
llvm::Value* insertLanes(llvm::IRBuilderBase& builder, llvm::Value* vector, llvm::Value* run, unsigned first);

llvm::Value* makePair(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* first, llvm::Value* second);

/// Turns the constant expressions that hold a variable's address into instructions.
void expandUsesOfVariables(llvm::Function& function);

/// The value of a constant integer or pointer, given the addresses of the variables in it.
uint64_t evaluate(const llvm::Constant& constant, const llvm::DataLayout& layout,
                  llvm::function_ref<uint64_t(const llvm::GlobalVariable&)> addressOf);

/// Fails the code generation, naming what could not be translated.
[[noreturn]] void unsupported(const llvm::Value& value);

}  // namespace tuff::vulkan
