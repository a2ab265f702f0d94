#pragma once

namespace llvm {
class Function;
}

namespace tuff::cpu {

/// Hides from the code generator that one shuffle of two whole registers feeds another. It would search the whole
/// network of a transposition for a shorter one, which takes most of the time to compile and finds none.
void fenceShuffles(llvm::Function& function, unsigned vectorBytes);

}  // namespace tuff::cpu
