#pragma once

namespace llvm {
class Module;
}

namespace tuff {

/// Keeps inside its loop a non-uniform sub-group function that the source calls just before a `break` or a `return`.
/// To LLVM such a call comes after the loop, where work-items that left in different iterations have met again.
/// The blocks must still be in the order of the source, and the variables in memory.
void adaptLoopExits(llvm::Module& module);

}  // namespace tuff
