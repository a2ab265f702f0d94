#pragma once

namespace llvm {
class Module;
}

namespace tuff {

/// Rewrites constructors, and the initialisers that hold addresses or long arrays, into forms that survive the
/// translation to SPIR-V and back.
void adaptInitializers(llvm::Module& module);

}  // namespace tuff
