#include "common.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/platform/features.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

namespace tuff::test {
namespace {

std::string newFolderIn(const std::string& parent) {
  std::string path = parent + "/tuff-XXXXXX";
  return mkdtemp(path.data());
}

const struct Environment {
  Environment() {
    setenv("TUFF_COMPILER", TUFFC, 1);
    setenv("XDG_CACHE_HOME", root.c_str(), 1);
    unsetenv("TUFF_CACHE_SIZE");
  }
  ~Environment() { std::filesystem::remove_all(root); }

  std::string root = newFolderIn(std::filesystem::temp_directory_path());
} environment;

}  // namespace

std::string scratchFolder() { return newFolderIn(environment.root); }

void writeFile(const std::string& path, std::string_view content) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

std::string readFile(const std::string& path) { return std::string(asText(readAll(openForReading(path)).value())); }

bool contains(std::string_view text, std::string_view part) {
  UNSCOPED_INFO(text);
  return text.contains(part);
}

cl_int errorOf(const std::function<void()>& action) try {
  action();
  return CL_SUCCESS;
} catch (const Error& error) {
  return error.code();
}

BuildResult build(std::string_view source, std::string_view options, BuildGoal goal) {
  return buildSource(source, {}, options, fullLanguage(), goal);
}

SharedBinary built(const BuildResult& result) {
  INFO(result.log);
  REQUIRE(result.binary != nullptr);
  CHECK(result.log.empty());
  return result.binary;
}

std::string failure(const BuildResult& result) {
  CHECK(result.binary == nullptr);
  return result.log;
}

std::string kernelOfSize(std::string_view expression) {
  return fmt::format("__attribute__((reqd_work_group_size({}, 1, 1))) kernel void k() {{}}\n", expression);
}

uint64_t sizeIn(const BuildResult& result) { return built(result)->reflection.kernels.at(0).requiredWorkGroupSize[0]; }

}  // namespace tuff::test
