#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace tuff {

/// Removes the function pointers of device-side enqueue, and returns the names of the kernels that run its blocks.
///
/// - Each block becomes a kernel whose first argument is a global pointer to its literal.
/// - Each instruction gains the hidden EnqueueArea as its first operand, and names a block by its index.
/// - The sizes of local memory become a count and a pointer to 64-bit values.
std::vector<std::string> lowerDeviceEnqueue(llvm::Module& module);

}  // namespace tuff
