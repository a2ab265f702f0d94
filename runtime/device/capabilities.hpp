#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/client/compiler.hpp"

namespace tuff {

/// What a device is and can do. The info queries, the extension lists and the compiler's macros all come from here.
struct Capabilities {
  cl_device_type type = CL_DEVICE_TYPE_CPU;
  std::string name;
  std::string vendor;
  cl_uint vendorId = 0;
  std::array<cl_uchar, 16> uuid{};
  cl_uint computeUnits = 1;
  bool canPartition = false;  ///< Only with several compute units.
  cl_uint clockMegahertz = 0;
  cl_uint nativeVectorBytes = 4;
  size_t timerResolutionNanoseconds = 1;

  size_t maxWorkGroupSize = 0;
  std::array<size_t, 3> maxWorkItemSizes{};
  size_t preferredWorkGroupMultiple = 1;
  std::vector<size_t> subGroupSizes;  ///< Those that a kernel may require. Empty without sub-groups.
  cl_uint defaultSubGroupSize = 0;

  cl_ulong globalMemorySize = 0;
  cl_ulong maxAllocationSize = 0;
  cl_ulong cacheSize = 0;
  cl_uint cacheLineSize = 64;
  cl_ulong localMemorySize = 0;
  bool hasDedicatedLocalMemory = false;
  bool sharesMemoryWithHost = false;  ///< CL_DEVICE_HOST_UNIFIED_MEMORY.
  bool usesHostAddresses = false;     ///< Any host pointer is a valid device address, as on a CPU.
  /// Shared virtual memory. If the device has any, its allocations lie at the same address for it as for the host.
  cl_device_svm_capabilities sharedVirtualMemory = 0;

  cl_device_fp_config singleConfig = 0;
  cl_device_fp_config doubleConfig = 0;  ///< Zero without cl_khr_fp64.
  cl_device_fp_config halfConfig = 0;    ///< Zero without cl_khr_fp16.
  bool hasInt64Atomics = false;

  /// Work runs, and is reported as finished, in the order of submission. It may therefore be submitted as soon as all
  /// that it depends on has been. That order covers what copies read from and write to the host's memory.
  bool keepsSubmissionOrder = false;
};

}  // namespace tuff
