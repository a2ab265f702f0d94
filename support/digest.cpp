#include "support/digest.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tuff {

Digest digestOf(ByteView bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

std::string toHexadecimal(const Digest& digest) { return fmt::format("{:016x}{:016x}", digest[1], digest[0]); }

}  // namespace tuff
