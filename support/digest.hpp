#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "support/bytes.hpp"

namespace tuff {

/// A 128-bit hash, for keys and checksums. It is the same in every release.
using Digest = std::array<uint64_t, 2>;

Digest digestOf(ByteView bytes);

std::string toHexadecimal(const Digest& digest);

}  // namespace tuff
