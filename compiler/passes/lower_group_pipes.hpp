#pragma once

namespace llvm {
class Module;
}

namespace tuff {

/// Turns each reservation or commit that a work-group or a sub-group makes together into one that its first work-item
/// makes, with a broadcast after it or a barrier before it.
void lowerGroupPipes(llvm::Module& module);

}  // namespace tuff
