#pragma once

#include "backend-cpu/codegen/groups/split_barriers.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::cpu {

enum EntryParameter : uint8_t { GeometryParameter, ArgumentsParameter, ScratchParameter, FirstParameter, EndParameter };

/// The widened functions of one region. One may be missing if the other serves for all work-items.
struct WidenedRegion {
  llvm::Function* typical = nullptr;  ///< For a full gang; it may turn back.
  llvm::Function* general = nullptr;  ///< For a single vector, whatever its work-items do.
};

struct EntryParts {
  const KernelInfo& info;
  const SplitKernel& split;
  llvm::ArrayRef<WidenedRegion> widened;  ///< By region.
  Gang gang;
  Extent localSize;  ///< All zero if unknown.
  ScratchLayout scratch;
};

/// Builds the Entry of abi/entry.hpp: a loop over work-groups, which runs each region for one gang after another. The
/// widened functions are inlined and erased, and no primitive is left.
llvm::Function* createEntry(llvm::Module& module, const EntryParts& parts);

}  // namespace tuff::cpu
