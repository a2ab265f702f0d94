#pragma once

namespace llvm {
class Function;
}

namespace tuff::cpu {

/// Assumes no alignment of a buffer beyond that of a word. Applications make buffers over memory from malloc and read
/// them as wide vectors, which works on a GPU. An aligned move would fault there, and is no faster elsewhere.
void relaxBufferAlignment(llvm::Function& kernel);

}  // namespace tuff::cpu
