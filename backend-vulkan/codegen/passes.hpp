// The passes from a prepared kernel to IR that maps directly onto Vulkan SPIR-V, in the order in which they run. Each
// is in the file of its name, except that those made of LLVM's own passes share optimize.cpp.
#pragma once

#include "backend-vulkan/abi/shader.hpp"
#include "backend-vulkan/abi/variant.hpp"
#include "backend-vulkan/codegen/shader_ir.hpp"

namespace tuff {
struct KernelInfo;
}

namespace tuff::vulkan {

/// Computes ids and sizes from Vulkan's built-in variables and the dispatch's inputs. If the kernel cannot observe
/// work-groups, invocations beyond the dispatch's extent return at once, so that one local size serves every range.
void lowerWorkItemQueries(llvm::Function& function, const KernelInfo& kernel, const Variant& variant);

/// Tells LLVM how arguments and local variables are aligned, and which arguments nothing else can reach.
void describeMemory(llvm::Function& function, const KernelInfo& kernel, const Variant& variant);

/// Unrolls, hoists, and merges neighbouring accesses, with a GPU's costs.
void optimize(llvm::Function& function);

/// Replaces each argument with inputs, except for local pointers, which are left to lowerArrays. Samplers and the
/// formats of images become specialisation constants, so that the driver drops the code for all others.
void lowerArguments(llvm::Function& function, const KernelInfo& kernel, Shader& shader);

/// Turns memcpy, memmove and memset into loads and stores as wide as their alignment allows.
void expandMemoryIntrinsics(llvm::Function& function);

/// Promotes what has become promotable since `optimize`.
void cleanUp(llvm::Function& function);

/// Moves read-only variables into the constants of the shader.
void packConstants(llvm::Function& function, Shader& shader);

/// Turns each access through a generic pointer into a choice between the address spaces that it may point into.
void resolveGenericAccesses(llvm::Function& function);

/// Leaves only the atomics that Vulkan has: those on integers that other invocations can see.
void lowerAtomics(llvm::Function& function);

/// Cuts loads and stores into aligned integers and vectors of two or four of them, of at most 16 bytes.
void splitAccesses(llvm::Function& function);

struct ArrayLayout {
  std::vector<Array> arrays;
  uint64_t scratchSize = 0;
};

/// Vulkan has no addresses for local and private memory, so each variable becomes an array of integers and each access
/// an index into one. Variables share an array only if one access may reach either.
ArrayLayout lowerArrays(llvm::Function& function, const KernelInfo& kernel, const Target& target);

/// Makes division and square root as accurate as OpenCL demands, over the whole range of their operands.
void boundDivision(llvm::Function& function, const Target& target);

/// Rewrites the intrinsics that have no instruction in Vulkan, and drops those that are only hints.
void expandIntrinsics(llvm::Function& function);

/// Rounds scalar doubles to integers with sums and comparisons, for a driver whose own instructions get that wrong.
void expandRoundingOfDoubles(llvm::Function& function);

/// Splits vectors and aggregates into scalars. They remain only as the operands and results of memory accesses.
void scalarize(llvm::Function& function);

/// Leaves only branches and natural loops, each with one latch and at most one exit block.
void simplifyControlFlow(llvm::Function& function);

/// Rewrites arithmetic on integers of other widths than 8, 16, 32 and 64 bits. Booleans keep their logic.
void legalizeIntegers(llvm::Function& function);

/// Drivers drop a conversion followed by its inverse, and arithmetic with zero, though both can change a value. This
/// involves a zero that they cannot see.
void hideIdentities(llvm::Function& function);

/// Adds to each conditional load's address a zero that seems to differ between invocations. A driver that loads
/// without active invocations does so only from an address that it knows to be uniform.
void hideUniformAddresses(llvm::Function& function);

/// Drops dead and repeated instructions, and changes no block.
void removeRedundancy(llvm::Function& function);

/// Gives each input a slot in the push constants, or when they are full, loads it from the overflow buffer.
void placeInputs(llvm::Function& function, const Target& target, Shader& shader);

/// Rebuilds the result of simplifyControlFlow from nested selections and loops, and puts the blocks in that order.
Constructs structurize(llvm::Function& function);

}  // namespace tuff::vulkan
