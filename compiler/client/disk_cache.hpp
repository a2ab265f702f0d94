// Values by key, shared between the processes of one user. Any trouble with it is a miss.
#pragma once

#include <optional>
#include <string>

#include "support/digest.hpp"

namespace tuff {

class DiskCache {
 public:
  /// The one under XDG_CACHE_HOME, with the size that TUFF_CACHE_SIZE gives.
  static const DiskCache& ofUser();

  /// A limit of 0 turns the cache off.
  DiskCache(std::string folder, uint64_t sizeLimit) : folder_(std::move(folder)), sizeLimit_(sizeLimit) {}

  [[nodiscard]] std::optional<Bytes> load(const Digest& key) const;
  /// Other processes see the whole entry or none. Now and then this removes the entries that were used longest ago.
  void store(const Digest& key, ByteView value) const;
  /// Keeps a plain file of that name for other programs to read, and returns its path. A later one may replace it.
  [[nodiscard]] std::optional<std::string> storeAsFile(std::string_view name, ByteView content) const;

 private:
  [[nodiscard]] bool isUsable() const;
  [[nodiscard]] std::string pathOf(const Digest& key) const;

  std::string folder_;
  uint64_t sizeLimit_;
};

}  // namespace tuff
