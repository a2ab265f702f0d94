// An entry is a file named after its key, which holds the value and then a checksum of both. Entries are spread over
// shards that each keep to their share of the limit, so that trimming never has to look at them all.
#include "compiler/client/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <ctime>
#include <memory>

#include "support/file.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

namespace tuff {
namespace {

constexpr uint64_t defaultMebibytes = 1024;
constexpr uint64_t shardCount = 16;  // One for each hexadecimal digit.
constexpr uint64_t blockSize = 4096;
constexpr time_t useResolutionSeconds = 3600;

/// The cache holds code that will be run, so what another user could have written is not trusted.
bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Digest checksumOf(const Digest& key, ByteView value) {
  const Digest content = digestOf(value);
  return {content[0] ^ key[0], content[1] ^ key[1]};
}

std::string parentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

void createFolders(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT || !path.contains('/')) return;
  createFolders(parentOf(path));
  mkdir(path.c_str(), S_IRWXU);
}

void publish(const std::string& path, ByteView value, ByteView checksum) {
  std::string temporary = path + ".XXXXXX";
  const FileDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return;
  const std::array<iovec, 2> parts{{{const_cast<std::byte*>(value.data()), value.size()},
                                    {const_cast<std::byte*>(checksum.data()), checksum.size()}}};
  const bool isWhole = writev(file.get(), parts.data(), parts.size()) == ssize_t(value.size() + checksum.size());
  if (!isWhole || rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
}

void trim(const std::string& shard, uint64_t targetSize) {
  struct Entry {
    std::pair<time_t, long> lastUse;
    uint64_t size;
    std::string name;
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(shard.c_str()), closedir);
  if (!folder) return;
  std::vector<Entry> entries;
  uint64_t total = 0;
  while (const dirent* file = readdir(folder.get())) {
    struct stat status{};
    if (fstatat(dirfd(folder.get()), file->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, roundUp(status.st_size, blockSize), file->d_name});
    total += entries.back().size;
  }
  std::ranges::sort(entries, {}, &Entry::lastUse);
  for (auto entry = entries.begin(); total > targetSize; total -= entry++->size)
    unlinkat(dirfd(folder.get()), entry->name.c_str(), 0);
}

std::string userFolder() {
  if (const char* caches = setting("XDG_CACHE_HOME"); caches != nullptr && caches[0] == '/')
    return std::string(caches) + "/tuff";
  const char* home = setting("HOME");
  return home != nullptr && home[0] == '/' ? std::string(home) + "/.cache/tuff" : "";
}

uint64_t userSizeLimit() {
  if (setting("TUFF_DUMP") != nullptr) return 0;  // Only code that is generated can be dumped.
  const char* given = setting("TUFF_CACHE_SIZE");
  if (given == nullptr) return defaultMebibytes << 20;
  uint32_t mebibytes = 0;
  const auto [end, error] = std::from_chars(given, given + std::strlen(given), mebibytes);
  if (error == std::errc() && *end == '\0') return uint64_t{mebibytes} << 20;
  log("TUFF_CACHE_SIZE={} is not a number of MiB; the cache keeps its default size", given);
  return defaultMebibytes << 20;
}

}  // namespace

const DiskCache& DiskCache::ofUser() {
  static const DiskCache& cache = *new DiskCache(userFolder(), userSizeLimit());
  return cache;
}

std::optional<Bytes> DiskCache::load(const Digest& key) const {
  if (!isUsable()) return std::nullopt;
  const FileDescriptor file = openForReading(pathOf(key));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !isPrivate(status) || uint64_t(status.st_size) > sizeLimit_)
    return std::nullopt;
  std::optional<Bytes> value = readAll(file);
  Digest checksum;
  if (!value || value->size() < sizeof checksum) return std::nullopt;
  std::memcpy(&checksum, &*(value->end() - sizeof checksum), sizeof checksum);
  value->resize(value->size() - sizeof checksum);
  if (checksum != checksumOf(key, *value)) return std::nullopt;
  if (std::time(nullptr) - status.st_mtime > useResolutionSeconds) futimens(file.get(), nullptr);
  return value;
}

void DiskCache::store(const Digest& key, ByteView value) const {
  const uint64_t shardLimit = sizeLimit_ / shardCount;
  const uint64_t size = roundUp(value.size() + sizeof(Digest), blockSize);
  if (folder_.empty() || size > shardLimit / 2 || !mayWrite(size)) return;
  const std::string path = pathOf(key);
  createFolders(parentOf(path));
  if (!isUsable()) return;
  const Digest checksum = checksumOf(key, value);
  publish(path, value, std::as_bytes(std::span(checksum)));
  // The checksum serves as a die: with no count to share between processes, a shard is trimmed about once for each
  // sixty-fourth of its limit that is written, which leaves room for sixteen times that.
  if (checksum[0] % (shardLimit / 64) < size) trim(parentOf(path), shardLimit / 4 * 3);
}

std::optional<std::string> DiskCache::storeAsFile(std::string_view name, ByteView content) const {
  if (folder_.empty() || sizeLimit_ == 0 || !mayWrite(content.size())) return std::nullopt;
  // So few digits bound the number of such files.
  std::string path = fmt::format("{}/files/{:.3}/{}", folder_, toHexadecimal(digestOf(content)), name);
  createFolders(parentOf(path));
  if (!isUsable()) return std::nullopt;
  publish(path, content, {});
  return path;
}

bool DiskCache::isUsable() const {
  struct stat status{};
  return sizeLimit_ != 0 && stat(folder_.c_str(), &status) == 0 && isPrivate(status);
}

std::string DiskCache::pathOf(const Digest& key) const { return folder_ + '/' + toHexadecimal(key).insert(1, "/"); }

}  // namespace tuff
