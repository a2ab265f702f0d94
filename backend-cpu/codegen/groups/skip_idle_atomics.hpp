#pragma once

namespace llvm {
class Function;
}

namespace tuff::cpu {

/// Makes a relaxed minimum, maximum, `and` or `or` look before it writes. Most such updates change nothing, and a
/// load neither takes a lock nor takes the cache line from other threads.
void skipIdleAtomics(llvm::Function& kernel);

}  // namespace tuff::cpu
