#pragma once

namespace llvm {
class Module;
}

namespace tuff {

/// Removes two things that C has and SPIR-V has not: arrays of unknown or no length, and a `bool` as the subscript of a
/// vector.
void adaptSubscripts(llvm::Module& module);

}  // namespace tuff
