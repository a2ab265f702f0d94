// Stores that bypass the cache.
#pragma once

#include <llvm/IR/Function.h>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Marks the stores into write-only buffers for streaming if a launch writes more than the cache keeps, or if the
/// request inverts that. Notes the outcome in `code`.
void chooseStreaming(llvm::Function& kernel, const VariantRequest& request, VariantCode& code);

/// Orders streamed stores before whatever announces the end of the launch.
void fenceStreamingStores(llvm::Function& entry);

}  // namespace tuff::cpu
