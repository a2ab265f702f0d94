#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <deque>
#include <fstream>
#include <iterator>

#include "backend-cpu/loader/loaded_object.hpp"

namespace tuff::cpu {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string loadable() {
  std::ifstream file(TUFF_LOADABLE_OBJECT, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("loaded code reaches its data and the routines") {
  const std::string misaligned = "x" + loadable();
  const LoadedObject object(asBytes(misaligned).subspan(1), "entry");
  const auto entry = reinterpret_cast<float (*)(int)>(object.entry());
  CHECK(entry(1) == -2.875F);
  CHECK(entry(2) == 40.125F);
}

TEST_CASE("loaded objects do not use up the mappings that a process may have") {
  const auto mappings = [] {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  };
  const std::string object = loadable();
  const auto before = mappings();
  std::deque<LoadedObject> objects;
  while (objects.size() < 500) objects.emplace_back(asBytes(object), "entry");
  CHECK(mappings() - before < 100);
}

TEST_CASE("the process's own symbols are out of an object's reach") {
  std::string object = loadable();
  object.replace(object.find("floorf"), 6, "getpid");
  CHECK_THROWS_WITH(LoadedObject(asBytes(object), "entry"), ContainsSubstring("getpid"));
}

TEST_CASE("what is no object, or lacks the entry, is refused") {
  CHECK_THROWS_WITH(LoadedObject(asBytes(loadable()), "absent"), ContainsSubstring("absent"));
  CHECK_THROWS_WITH(LoadedObject(asBytes("text"), "entry"), ContainsSubstring("cannot be loaded"));
  CHECK_THROWS_WITH(LoadedObject(asBytes(loadable()).first(200), "entry"), ContainsSubstring("cannot be loaded"));
}

}  // namespace
}  // namespace tuff::cpu
