#pragma once

namespace llvm {
class Module;
}

namespace tuff {

/// Runs the constructors of program-scope variables at compile time, and makes their results the initialisers. From the
/// first that only a device can run, they become the kernel `constructorsKernelName`.
void runConstructors(llvm::Module& module);

/// For each unit before it is linked: makes its constructors internal functions. Those of all sources have one name.
void hideConstructors(llvm::Module& unit);

}  // namespace tuff
