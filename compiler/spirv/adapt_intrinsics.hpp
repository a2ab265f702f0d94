#pragma once

namespace llvm {
class Function;
}

namespace tuff {

/// Replaces the intrinsics that Clang's `__builtin_` functions yield and the translator lacks: arithmetic that reports
/// overflow becomes plain arithmetic, and prefetching goes.
void adaptIntrinsics(llvm::Function& function);

}  // namespace tuff
