#pragma once

namespace llvm {
class Function;
}

namespace tuff {

/// Makes an assignment to some components of a vector in shared memory write only those. Clang reads the vector and
/// writes it back whole, which would undo what another work-item has meanwhile put in the other components.
void narrowStores(llvm::Function& function);

}  // namespace tuff
