#pragma once

namespace llvm {
class Module;
}

namespace tuff {

/// Runs the constructors of program-scope variables at compile time, makes their results the initialisers, and removes
/// them. Throws an Error if one does something that only a device can do.
void runConstructors(llvm::Module& module);

}  // namespace tuff
