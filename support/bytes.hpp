#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tuff {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

/// The least multiple of `step` that is at least `value`.
constexpr size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

constexpr size_t divideRoundingUp(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace tuff
