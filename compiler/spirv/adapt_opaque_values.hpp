#pragma once

namespace llvm {
class Function;
}

namespace tuff {

/// Clang compares queues, events and reservations as if they were pointers, and casts integers to them for their null
/// values. Neither LLVM nor SPIR-V allows that, so such values are taken to and from 64-bit integers through memory.
void adaptOpaqueValues(llvm::Function& function);

}  // namespace tuff
