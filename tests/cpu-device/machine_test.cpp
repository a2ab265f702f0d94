#include "backend-cpu/device/machine.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "backend-cpu/host/host_processor.hpp"

namespace tuff::cpu {
namespace {

GroupLimits limitsWith(std::initializer_list<std::pair<const char*, const char*>> files) {
  std::string root = std::filesystem::temp_directory_path() / "tuff-groups-XXXXXX";
  REQUIRE(mkdtemp(root.data()));
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  const GroupLimits limits = readGroupLimits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST_CASE("the tightest limit of a control group and its ancestors counts") {
  const GroupLimits limits = limitsWith({{"/proc/self/cgroup", "0::/jobs/one\n"},
                                         {"/sys/fs/cgroup/jobs/cpu.max", "250000 100000\n"},
                                         {"/sys/fs/cgroup/jobs/memory.max", "max\n"},
                                         {"/sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n"},
                                         {"/sys/fs/cgroup/jobs/one/memory.max", "1073741824\n"}});
  CHECK(limits.processors == 3);
  CHECK(limits.memory == 1U << 30);
}

TEST_CASE("a container sees its own version 1 groups at the mounts") {
  const GroupLimits limits = limitsWith({{"/proc/self/cgroup", "5:cpuset:/\n4:memory:/box/a\n2:cpuacct,cpu:/box/a\n"},
                                         {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                                         {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                                         {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n"}});
  CHECK(limits.processors == 1);
  CHECK(limits.memory == 4096);
}

TEST_CASE("absent and unset limits limit nothing") {
  CHECK(limitsWith({}).processors == UINT64_MAX);
  CHECK(limitsWith({{"/proc/self/cgroup", "1:cpu:/\n"},
                    {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                    {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}})
            .processors == UINT64_MAX);
}

TEST_CASE("the affinity mask bounds the compute units") {
  cpu_set_t one{};
  CPU_SET(5, &one);
  CHECK(describeMachine(hostProcessor(), one).computeUnits == 1);
}

TEST_CASE("a sub-device gets its proportion of the processors") {
  cpu_set_t all{};
  for (const int processor : {1, 3, 4, 6, 8, 9}) CPU_SET(processor, &all);
  cpu_set_t expected{};
  for (const int processor : {4, 6}) CPU_SET(processor, &expected);
  const cpu_set_t share = shareOf(all, 1, 1, 3);
  CHECK(CPU_EQUAL(&share, &expected));
}

TEST_CASE("the instruction set can be limited, but never raised") {
  const Processor whole = hostProcessor("");
  CHECK(hostProcessor("nonsense").features == whole.features);
  for (const char* limit : {"avx512", "avx2", "sse4", "sse2"})
    CHECK(hostProcessor(limit).vectorBytes <= whole.vectorBytes);
#ifdef __x86_64__
  const Processor oldest = hostProcessor("sse2");
  CHECK(oldest.name == "x86-64");
  CHECK(oldest.vectorBytes == 16);
  CHECK_FALSE(oldest.fusedMultiplyAdd);
#endif
}

}  // namespace
}  // namespace tuff::cpu
