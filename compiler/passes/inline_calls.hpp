#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace tuff {

class Simplifier;

/// Inlines every call of a defined function that is not `cold`, however deep. There must be no recursion.
void flatten(llvm::Function& function);

/// Flattens `kernel`. A function that is called from several places is simplified once, before it is copied.
void inlineCalls(llvm::Function& kernel, Simplifier& simplifier);

}  // namespace tuff
