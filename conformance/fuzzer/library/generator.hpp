#pragma once

#include "conformance/fuzzer/library/trial.hpp"

namespace tuff::differential {

struct RandomKernel {
  std::string source;
  std::string options;
  Trial trial;
  unsigned subGroupSize = 0;  ///< That it requires, if any.
};

/// The lines of the source between these two are random, each a statement or a brace of a block. The rest is fixed.
constexpr const char* bodyStart = "  // Random statements follow.";
constexpr const char* bodyEnd = "  // The results.";

/// A kernel that is free of races and undefined behaviour. The sources of different seeds can be concatenated.
RandomKernel generateKernel(uint32_t seed);

}  // namespace tuff::differential
