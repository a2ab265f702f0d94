#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace tuff {

class Simplifier;

/// Gives each access through a generic pointer the address space that the pointer must have come from, volatile
/// accesses included, and answers __tuff_address_space_of likewise. Returns whether the function had generic pointers.
bool resolveGenericPointers(llvm::Function& function, Simplifier& simplifier);

}  // namespace tuff
