#pragma once

#include <cstdint>
#include <vector>

#include "conformance/accuracy/functions.hpp"

namespace accuracy {

/// Every combination of the values at which functions have special cases or change their method.
std::vector<Sample> edgeSamples(Signature signature, const Format& format);

/// Repeatable arguments: any bits, moderate values, and neighbours of 1, of integers and of multiples of pi / 2. Later
/// arguments are often tied to x, so that powers stay in range and sums cancel.
std::vector<Sample> randomSamples(size_t count, const Format& format, uint64_t seed);

/// The x with bits `first`, `first + stride`, and so on.
std::vector<Sample> stridedSamples(size_t count, const Format& format, uint64_t first, uint64_t stride);

}  // namespace accuracy
