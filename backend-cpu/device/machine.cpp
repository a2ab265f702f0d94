#include "backend-cpu/device/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "backend-cpu/abi/entry.hpp"
#include "support/digest.hpp"
#include "support/file.hpp"

namespace tuff::cpu {
namespace {

constexpr uint64_t unlimited = UINT64_MAX;

/// The start of one of the kernel's files, or nothing. Reading all of /proc/cpuinfo takes long on a large machine.
std::string readStart(const std::string& path) {
  const FileDescriptor file = openForReading(path);
  if (!file) return "";
  std::array<char, 2048> start;
  const ssize_t size = read(file.get(), start.data(), start.size());
  return {start.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

uint64_t leadingNumber(std::string_view text, uint64_t otherwise) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

/// Reads the limits of one group. "max", "-1" and a missing file all mean that there is none.
void applyGroup(GroupLimits& limits, const std::string& folder, std::string_view controller) {
  const auto limitProcessors = [&](std::string_view quota, std::string_view period) {
    const uint64_t time = leadingNumber(quota, 0);
    const uint64_t interval = leadingNumber(period, 0);
    if (time > 0 && interval > 0) limits.processors = std::min(limits.processors, divideRoundingUp(time, interval));
  };
  const auto limitMemory = [&](const char* file) {
    limits.memory = std::min(limits.memory, leadingNumber(readStart(folder + file), unlimited));
  };

  if (controller == "cpu") {
    limitProcessors(readStart(folder + "/cpu.cfs_quota_us"), readStart(folder + "/cpu.cfs_period_us"));
  } else if (controller == "memory") {
    limitMemory("/memory.limit_in_bytes");
  } else {
    const std::string both = readStart(folder + "/cpu.max");
    std::string_view period = both;
    const std::string_view quota = takeUntil(period, ' ');
    limitProcessors(quota, period);
    limitMemory("/memory.max");
  }
}

/// In a container the path may be the host's, while the mount shows only its end: the walk up to the mount finds that.
void applyGroupAndAncestors(GroupLimits& limits, const std::string& root, std::string_view controller,
                            std::string_view path) {
  const std::string mount = root + "/sys/fs/cgroup/" + std::string(controller);
  for (; path.starts_with('/') && path != "/"; path = path.substr(0, path.rfind('/')))
    applyGroup(limits, mount + std::string(path), controller);
  applyGroup(limits, mount, controller);
}

/// The value in the first line of the form "name : value".
std::string_view field(std::string_view lines, std::string_view name, std::string_view otherwise) {
  while (!lines.empty()) {
    std::string_view line = takeUntil(lines, '\n');
    if (!takeUntil(line, ':').starts_with(name)) continue;
    const size_t first = line.find_first_not_of(' ');
    if (first != line.npos) return line.substr(first, line.find_last_not_of(' ') + 1 - first);
  }
  return otherwise;
}

void describeIdentity(Capabilities& capabilities, const Processor& processor) {
  const std::string information = readStart("/proc/cpuinfo");
  capabilities.name = field(information, "model name", processor.name);
  capabilities.vendor = field(information, "vendor_id", "Arm");
  // PCI vendor ids.
  capabilities.vendorId = capabilities.vendor == "GenuineIntel" ? 0x8086
                          : capabilities.vendor == "Arm"        ? 0x13B5
                                                                : 0x1022;

  const uint64_t peakKilohertz = leadingNumber(readStart("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"), 0);
  capabilities.clockMegahertz = leadingNumber(field(information, "cpu MHz", ""), 1000);
  if (peakKilohertz > 0) capabilities.clockMegahertz = peakKilohertz / 1000;

  const Digest identity = digestOf(asBytes(capabilities.name + processor.name + processor.features));
  std::memcpy(capabilities.uuid.data(), identity.data(), sizeof identity);
}

/// Of one core. On AMD's processors sysconf would add up those of all the dies, even in a small virtual machine.
uint64_t lastLevelCacheSize() {
  for (const char* index : {"index3/size", "index2/size"}) {
    const uint64_t kibibytes = leadingNumber(readStart(std::string("/sys/devices/system/cpu/cpu0/cache/") + index), 0);
    if (kibibytes > 0) return kibibytes << 10;
  }
  return 8 << 20;
}

void describeResources(Capabilities& capabilities, const cpu_set_t& allowed) {
  const GroupLimits limits = readGroupLimits();
  capabilities.computeUnits = std::clamp<uint64_t>(CPU_COUNT(&allowed), 1, limits.processors);
  capabilities.canPartition = capabilities.computeUnits > 1;
  const uint64_t installed = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  capabilities.globalMemorySize = std::min(installed, limits.memory);
  capabilities.maxAllocationSize = std::max<uint64_t>(capabilities.globalMemorySize >> 21 << 20, 32 << 20);
  capabilities.cacheSize = lastLevelCacheSize();
}

}  // namespace

GroupLimits readGroupLimits(const std::string& root) {
  GroupLimits limits;
  const std::string membership = readStart(root + "/proc/self/cgroup");
  for (std::string_view lines = membership; !lines.empty();) {
    std::string_view line = takeUntil(lines, '\n');  // number:controllers:path
    takeUntil(line, ':');
    std::string_view controllers = takeUntil(line, ':');
    do {
      const std::string_view controller = takeUntil(controllers, ',');
      if (controller.empty() || controller == "cpu" || controller == "memory")
        applyGroupAndAncestors(limits, root, controller, line);
    } while (!controllers.empty());
  }
  return limits;
}

cpu_set_t allowedProcessors() {
  cpu_set_t allowed;
  // The call fails on a machine with more processors than the set has room for.
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) std::memset(&allowed, 0xFF, sizeof allowed);
  return allowed;
}

cpu_set_t shareOf(const cpu_set_t& all, unsigned first, unsigned count, unsigned total) {
  cpu_set_t share{};
  const unsigned processorCount = CPU_COUNT(&all);
  for (unsigned processor = 0, rank = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &all)) continue;
    const unsigned unit = rank++ * total / processorCount;
    if (unit >= first && unit < first + count) CPU_SET(processor, &share);
  }
  return share;
}

Capabilities describeMachine(const Processor& processor, const cpu_set_t& allowed) {
  Capabilities capabilities;
  capabilities.type = CL_DEVICE_TYPE_CPU;
  describeIdentity(capabilities, processor);
  describeResources(capabilities, allowed);

  capabilities.nativeVectorBytes = processor.vectorBytes;
  capabilities.maxWorkGroupSize = maxWorkGroupSize;
  capabilities.maxWorkItemSizes = {maxWorkGroupSize, maxWorkGroupSize, maxWorkGroupSize};
  capabilities.preferredWorkGroupMultiple = processor.vectorBytes / sizeof(cl_float);
  capabilities.subGroupSizes = {4, 8, 16, 32, 64};
  capabilities.defaultSubGroupSize = defaultSubGroupSize;
  capabilities.localMemorySize = 256 << 10;
  capabilities.sharesMemoryWithHost = true;
  capabilities.usesHostAddresses = true;
  capabilities.sharedVirtualMemory = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                     CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;
  capabilities.hasInt64Atomics = true;

  const cl_device_fp_config common = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  capabilities.singleConfig =
      common | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | (processor.fusedMultiplyAdd ? CL_FP_FMA : 0);
  capabilities.doubleConfig = common | CL_FP_FMA | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
  capabilities.halfConfig = common;
  return capabilities;
}

}  // namespace tuff::cpu
