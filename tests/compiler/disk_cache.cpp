#include "compiler/client/disk_cache.hpp"

#include <sys/stat.h>

#include <catch2/generators/catch_generators.hpp>
#include <filesystem>

#include "common.hpp"

namespace tuff::test {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t limit = 4 << 20;

Digest keyOf(int number) { return digestOf(asBytes(std::to_string(number))); }

std::vector<fs::path> filesIn(const std::string& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    if (entry.is_regular_file()) files.push_back(entry);
  return files;
}

struct CacheWithOneEntry {
  CacheWithOneEntry() {
    cache.store(keyOf(1), asBytes("first"));
    file = filesIn(folder).at(0);
  }

  std::string folder = scratchFolder() + "/not/there yet";
  DiskCache cache{folder, limit};
  std::string file;
};

}  // namespace

TEST_CASE_METHOD(CacheWithOneEntry, "the cache returns what was last stored under a key") {
  CHECK(asText(cache.load(keyOf(1)).value()) == "first");
  CHECK_FALSE(cache.load(keyOf(2)).has_value());
  cache.store(keyOf(1), {});
  CHECK(DiskCache(folder, limit).load(keyOf(1)).value().empty());
  CHECK(filesIn(folder).size() == 1);
}

TEST_CASE_METHOD(CacheWithOneEntry, "a damaged cache entry is a miss, and can be replaced") {
  const std::string whole = readFile(file);
  for (const std::string& damaged : {std::string(), whole.substr(1), "F" + whole.substr(1), whole + '\0'}) {
    writeFile(file, damaged);
    CHECK_FALSE(cache.load(keyOf(1)).has_value());
  }
  cache.store(keyOf(1), asBytes("second"));
  CHECK(asText(cache.load(keyOf(1)).value()) == "second");
}

TEST_CASE_METHOD(CacheWithOneEntry, "a cache entry under another's name is a miss") {
  const std::string first = readFile(file);
  fs::remove(file);
  cache.store(keyOf(2), asBytes("second"));
  writeFile(filesIn(folder).at(0), first);
  CHECK_FALSE(cache.load(keyOf(2)).has_value());
}

TEST_CASE_METHOD(CacheWithOneEntry, "the cache is private, and is not trusted where others can write") {
  const std::string path = GENERATE(true, false) ? folder : file;
  CHECK((fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none);
  fs::permissions(path, GENERATE(fs::perms::group_write, fs::perms::others_write), fs::perm_options::add);
  CHECK_FALSE(cache.load(keyOf(1)).has_value());
}

TEST_CASE_METHOD(CacheWithOneEntry, "a pipe in place of a cache entry holds nothing up") {
  fs::remove(file);
  REQUIRE(mkfifo(file.c_str(), S_IRUSR) == 0);
  CHECK_FALSE(cache.load(keyOf(1)).has_value());
}

TEST_CASE_METHOD(CacheWithOneEntry, "a cache that is off or cannot be created only misses") {
  for (const DiskCache& useless : {DiskCache(folder, 0), DiskCache(file + "/below", limit), DiskCache("", limit)}) {
    useless.store(keyOf(2), asBytes("second"));
    CHECK_FALSE(useless.load(keyOf(2)).has_value());
  }
  CHECK(filesIn(folder).size() == 1);
}

TEST_CASE_METHOD(CacheWithOneEntry, "the cache keeps to its size by dropping what was used longest ago") {
  const Bytes value(20'000);
  for (int number = 2; number <= 800; ++number) cache.store(keyOf(number), value);
  uint64_t total = 0;
  for (const fs::path& entry : filesIn(folder)) total += fs::file_size(entry);
  CHECK(total <= limit);
  CHECK(total > limit / 2);
  CHECK(cache.load(keyOf(800)).has_value());
  CHECK_FALSE(cache.load(keyOf(1)).has_value());
}

}  // namespace tuff::test
