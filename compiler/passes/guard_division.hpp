#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace tuff {

/// Replaces each divisor that could trap with 1. OpenCL leaves the result of x / 0 and INT_MIN / -1 open, but forbids
/// an exception. The new divisor depends on the old one alone, so it is uniform wherever that was.
void guardDivision(llvm::Function& function);

}  // namespace tuff
