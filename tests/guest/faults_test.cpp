// A fault fails only the calls that it concerns, and the next ones work.
#include <linux/capability.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>

#include "application.hpp"

namespace {
std::atomic<bool> isDiskFull = false;
}

/// Takes the place of the C library's. A full disk has room for the first byte.
[[gnu::visibility("default")]] ssize_t writev(int file, const iovec* parts, int count) {
  return isDiskFull ? write(file, "x", 1) : syscall(SYS_writev, file, parts, count);
}

namespace tuff::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

/// Lowers one of the process's limits while it lives.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    getrlimit(resource, &usual_);
    const rlimit lowered{value, usual_.rlim_max};
    setrlimit(resource, &lowered);
  }
  Limit(const Limit&) = delete;
  ~Limit() { setrlimit(resource_, &usual_); }

 private:
  int resource_;
  rlimit usual_{};
};

/// A path that the driver takes for its compiler's. Nothing is there yet.
fs::path substituteCompiler() {
  fs::path path = applicationFolder() / "compiler";
  setenv("TUFF_COMPILER", path.c_str(), 1);
  return path;
}

std::vector<fs::path> cacheEntries() {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(applicationFolder() / "cache"))
    if (entry.is_regular_file()) files.push_back(entry);
  return files;
}

TEST_CASE("builds fail while the compiler is missing, and name it") {
  asApplication([] {
    const fs::path compiler = substituteCompiler();
    const TestDevice device = cpuDevice();
    const BuildOutcome outcome = device.tryBuild(incrementSource);
    REQUIRE(outcome.status != CL_SUCCESS);
    REQUIRE_THAT(outcome.log, ContainsSubstring(compiler.string()));
    fs::create_symlink(TUFF_COMPILER_FILE, compiler);
    buildAndRun(device, 1);
  });
}

TEST_CASE("a first launch fails while the compiler is missing") {
  asApplication([] {
    const fs::path compiler = substituteCompiler();
    for (const TestDevice device : allDevices()) {
      if (!fs::exists(compiler)) fs::create_symlink(TUFF_COMPILER_FILE, compiler);
      const auto kernel = device.build(incrementSource).kernel();
      const auto count = device.buffer(std::vector<cl_uint>(1));
      setBuffer(kernel, 0, count);
      CL_OK(clUnloadPlatformCompiler(platform()));
      fs::remove(compiler);
      REQUIRE(launch(device.queue(), kernel, 1) == CL_COMPILER_NOT_AVAILABLE);
      fs::create_symlink(TUFF_COMPILER_FILE, compiler);
      CL_OK(launch(device.queue(), kernel, 1));
      REQUIRE(device.read<cl_uint>(count)[0] == 1);
    }
  });
}

TEST_CASE("a compiler that dies in the middle of a build fails that build") {
  asApplication([] {
    const fs::path compiler = substituteCompiler();
    std::ofstream(compiler) << "#!/bin/sh\nhead -c 1 <&3 >/dev/null\nkill -KILL $$\n";
    fs::permissions(compiler, fs::perms::owner_all);
    const TestDevice device = cpuDevice();
    const BuildOutcome outcome = device.tryBuild(incrementSource);
    REQUIRE(outcome.status == CL_BUILD_PROGRAM_FAILURE);
    REQUIRE_THAT(outcome.log, ContainsSubstring("compiler"));
    fs::remove(compiler);
    fs::create_symlink(TUFF_COMPILER_FILE, compiler);
    buildAndRun(device, 2);
  });
}

TEST_CASE("a cache that cannot be created or filled is done without") {
  asApplication([] {
    std::ofstream(applicationFolder() / "cache") << "a file, not a folder";
    buildAndRunOnEveryDevice(3);
  });
  asApplication([] {
    const Limit fileSize(RLIMIT_FSIZE, 100);
    buildAndRun(cpuDevice(), 3);
  });
}

TEST_CASE("a full disk is left without parts of entries, and the cache fills once there is room") {
  asApplication([] {
    isDiskFull = true;
    buildAndRun(cpuDevice(), 3);
    REQUIRE(cacheEntries().empty());
    isDiskFull = false;
    buildAndRun(cpuDevice(), 3);
    REQUIRE(cacheEntries().size() >= 2);
  });
}

TEST_CASE("a read-only cache serves what it has, and does without the rest") {
  asApplication([] {
    const fs::path compiler = substituteCompiler();
    fs::create_symlink(TUFF_COMPILER_FILE, compiler);
    inChild([] { buildAndRun(cpuDevice(), 3); });
    const std::vector<fs::path> entries = cacheEntries();
    const auto setWritable = [&](fs::perm_options change) {
      fs::permissions(applicationFolder() / "cache/tuff", fs::perms::owner_write, change);
      for (const fs::path& entry : entries) fs::permissions(entry.parent_path(), fs::perms::owner_write, change);
    };
    setWritable(fs::perm_options::remove);
    // Root could write all the same.
    const __user_cap_header_struct self{_LINUX_CAPABILITY_VERSION_3};
    const std::array<__user_cap_data_struct, 2> none{};
    REQUIRE(syscall(SYS_capset, &self, none.data()) == 0);

    const TestDevice device = cpuDevice();
    buildAndRun(device, 4);
    CL_OK(clUnloadPlatformCompiler(platform()));
    fs::remove(compiler);
    buildAndRun(device, 3);
    REQUIRE(cacheEntries() == entries);
    setWritable(fs::perm_options::add);
  });
}

TEST_CASE("damaged cache entries are misses") {
  const bool truncates = GENERATE(false, true);
  asApplication([&] {
    inChild([] { buildAndRun(cpuDevice(), 4); });
    REQUIRE(cacheEntries().size() >= 2);
    for (const fs::path& entry : cacheEntries()) {
      const size_t middle = fs::file_size(entry) / 2;
      if (truncates)
        fs::resize_file(entry, middle);
      else
        std::fstream(entry).seekp(middle) << "damage";
    }
    buildAndRun(cpuDevice(), 4);
  });
}

TEST_CASE("processes can fill one cache at the same time") {
  asApplication([] {
    const pid_t twin = fork();
    for (cl_uint salt = 0; salt < 4; ++salt) buildAndRun(cpuDevice(), salt);
    if (twin == 0) _exit(0);
    int status = -1;
    waitpid(twin, &status, 0);
    REQUIRE(status == 0);
  });
}

TEST_CASE("a buffer for which there is no memory is an error") {
  asApplication([] {
    const TestDevice device = cpuDevice();
    buildAndRun(device, 5);
    size_t pagesInUse = 0;
    std::ifstream("/proc/self/statm") >> pagesInUse;
    const size_t size = std::min<size_t>(device.info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), 1 << 30);
    {
      const Limit addressSpace(RLIMIT_AS, pagesInUse * sysconf(_SC_PAGESIZE) + size / 2);
      cl_int status = CL_SUCCESS;
      const Owned buffer(clCreateBuffer(device.context(), 0, size, nullptr, &status));
      if (status == CL_SUCCESS)
        status = clEnqueueWriteBuffer(device.queue(), buffer, CL_TRUE, 0, sizeof size, &size, 0, nullptr, nullptr);
      REQUIRE(status == CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    buildAndRun(device, 6);
  });
}

TEST_CASE("kernels run when no thread can be started") {
  asApplication([] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    const TestDevice device = cpuDevice();
    for (int round = 0; round < 30; ++round) buildAndRun(device, 7);
  });
}

TEST_CASE("builds fail while there are too few descriptors to spare") {
  asApplication([] {
    close_range(STDERR_FILENO + 1, ~0U, 0);
    const TestDevice device = cpuDevice();
    CL_OK(clUnloadPlatformCompiler(platform()));
    {
      const Limit descriptors(RLIMIT_NOFILE, STDERR_FILENO + 3);  // A compiler needs three to start.
      const BuildOutcome outcome = device.tryBuild(incrementSource);
      REQUIRE(outcome.status == CL_BUILD_PROGRAM_FAILURE);
      REQUIRE_THAT(outcome.log, ContainsSubstring("open files"));
    }
    buildAndRun(device, 8);
  });
}

}  // namespace
}  // namespace tuff::test
