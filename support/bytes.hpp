#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace tuff {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

inline ByteView asBytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view asText(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline Bytes copyOf(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

/// The least multiple of `step` that is at least `value`.
constexpr size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

constexpr size_t divideRoundingUp(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace tuff
