// What differs between the interfaces of scalar evolution in LLVM 19 and 22.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace tuff::portable {

/// `name` is for the induction variables that it makes.
inline llvm::SCEVExpander expanderFor(llvm::ScalarEvolution& evolution, const char* name) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(evolution, name);
#else
  return llvm::SCEVExpander(evolution, evolution.getDataLayout(), name);
#endif
}

}  // namespace tuff::portable
