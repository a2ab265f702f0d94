// Loads whose lanes all fall in a few registers' worth of memory, done by permuting those registers.
#pragma once

#include "backend-cpu/codegen/widen/access_groups.hpp"
#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace llvm {
class ScalarEvolution;
}

namespace tuff::cpu {

/// The permutations that a lookup in a table takes for one part, if that is faster than a gather. `leastElementSize`
/// is that of Toolchain::leastPermutedElement.
std::optional<unsigned> permutationsForTable(const AccessGroup& group, const Shapes& shapes,
                                             llvm::ScalarEvolution& evolution, unsigned leastElementSize);

class Lookups {
 public:
  Lookups(GangValues& values, llvm::FunctionAnalysisManager& analyses, unsigned leastElementSize)
      : values_(values), analyses_(analyses), leastElementSize_(leastElementSize) {}

  /// Returns a vector of `type` for each field of a group of loads. If the index has few values, they come from the
  /// whole table; otherwise from a window round the middle lane, if all lanes turn out to lie in it. `gather` gives
  /// them where neither works. Other bytes may be read, but only in the same constant, in local memory, or in a page
  /// that an active lane reads.
  Values load(const AccessGroup& group, Part part, llvm::Value* mask, llvm::FixedVectorType* type,
              llvm::function_ref<Values()> gather);

 private:
  /// Whether there is still room for this much more code.
  bool afford(unsigned permutations);

  GangValues& values_;
  llvm::FunctionAnalysisManager& analyses_;
  const unsigned leastElementSize_;
  unsigned permutations_ = 0;
};

}  // namespace tuff::cpu
