// clGetDeviceInfo, by topic. Each function answers the queries of its own, and passes the others on to the next.
#include <algorithm>
#include <array>

#include "builtins/include/device_queue.h"
#include "compiler/client/spirv_support.hpp"
#include "icd/command_buffer.hpp"
#include "icd/platform.hpp"
#include "icd/reply.hpp"
#include "runtime/platform/features.hpp"
#include "runtime/platform/limits.hpp"
#include "runtime/queue/child_kernels.hpp"

using namespace tuff;

namespace {

constexpr std::array<cl_name_version, 5> languageVersions{{{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                           {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                           {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                           {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
                                                           {CL_MAKE_VERSION(2, 0, 0), "OpenCL C"}}};

std::vector<cl_name_version> spirvVersions() {
  std::vector<cl_name_version> versions;
  for (unsigned minor = 0; minor <= newestSpirvMinorVersion; ++minor) {
    versions.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
  }
  return versions;
}

std::string spirvVersionText() {
  std::string text;
  for (const cl_name_version& spirv : spirvVersions()) {
    text += fmt::format("{}SPIR-V_1.{}", text.empty() ? "" : " ", CL_VERSION_MINOR(spirv.version));
  }
  return text;
}

constexpr cl_device_atomic_capabilities allOrdersAndScopes =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
constexpr cl_device_fp_atomic_capabilities_ext floatAtomics =
    CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT |
    CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;
constexpr cl_bitfield allClocks = CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR |
                                  CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
                                  CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR;
constexpr cl_device_unified_shared_memory_capabilities_intel allOfUnifiedMemory =
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

void answerAboutPipesAndQueues(const Capabilities& device, cl_device_info name, const Reply& reply) {
  const auto ifEnqueues = [&](cl_uint value) { return device.usesHostAddresses ? value : 0; };
  switch (name) {
    case CL_DEVICE_PIPE_SUPPORT:                 return reply.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_PIPE_ARGS:                return reply.value<cl_uint>(64);
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return reply.value<cl_uint>(1024);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:         return reply.value<cl_uint>(limits::pipePacketSize);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return reply.value<cl_bitfield>(ifEnqueues(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT));
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:     return reply.value<cl_bitfield>(ifEnqueues(Queue::supportedFlags));
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:           return reply.value<cl_uint>(ifEnqueues(EnqueueArea::EventCount - 1));
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:           return reply.value<cl_uint>(ifEnqueues(64));
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: return reply.value<cl_uint>(ifEnqueues(deviceQueueSize));
    default:                                       failForQuery(name);
  }
}

void answerAboutImages(const Capabilities& device, cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT:                return reply.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:           return reply.value<size_t>(limits::image2dSize);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:            return reply.value<size_t>(limits::image3dSize);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:         return reply.value<size_t>(limits::imageLayers);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:        return reply.value<size_t>(limits::imageBufferPixels);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return reply.value<cl_uint>(1);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:          return reply.value<cl_uint>(128);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:    return reply.value<cl_uint>(64);
    case CL_DEVICE_MAX_SAMPLERS:                 return reply.value<cl_uint>(32);
    default:                                     return answerAboutPipesAndQueues(device, name, reply);
  }
}

void answerAboutMemory(const Capabilities& device, cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_ADDRESS_BITS:              return reply.value<cl_uint>(64);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:  return reply.value<cl_bool>(CL_FALSE);
    case CL_DEVICE_ENDIAN_LITTLE:             return reply.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:           return reply.value<cl_ulong>(device.globalMemorySize);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:        return reply.value<cl_ulong>(device.maxAllocationSize);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:     return reply.value<cl_ulong>(device.cacheSize);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return reply.value<cl_uint>(device.cacheLineSize);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
      return reply.value<cl_device_mem_cache_type>(device.cacheSize > 0 ? CL_READ_WRITE_CACHE : CL_NONE);
    case CL_DEVICE_LOCAL_MEM_SIZE: return reply.value<cl_ulong>(device.localMemorySize);
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return reply.value<cl_device_local_mem_type>(device.hasDedicatedLocalMemory ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:                  return reply.value<cl_bool>(device.sharesMemoryWithHost);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:                  return reply.value<cl_uint>(8 * limits::alignment);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:             return reply.value<cl_uint>(limits::alignment);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:             return reply.value<cl_ulong>(limits::constantBytes);
    case CL_DEVICE_MAX_CONSTANT_ARGS:                    return reply.value<cl_uint>(32);
    case CL_DEVICE_MAX_PARAMETER_SIZE:                   return reply.value<size_t>(limits::argumentBytes);
    case CL_DEVICE_PRINTF_BUFFER_SIZE:                   return reply.value<size_t>(limits::printfBufferSize);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return reply.value<size_t>(limits::variableBytes);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:     return reply.value<cl_uint>(0);
    case CL_DEVICE_SVM_CAPABILITIES:                     return reply.value<cl_device_svm_capabilities>(device.sharedVirtualMemory);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
      return reply.value<cl_bitfield>(device.usesHostAddresses ? allOfUnifiedMemory : 0);
    default: return answerAboutImages(device, name, reply);
  }
}

void answerAboutArithmetic(const Capabilities& device, cl_device_info name, const Reply& reply) {
  const auto nativeWidth = [&](cl_uint size) { return std::clamp<cl_uint>(device.nativeVectorBytes / size, 1, 16); };
  const bool hasDouble = device.doubleConfig != 0;
  const bool hasHalf = device.halfConfig != 0;
  switch (name) {
    case CL_DEVICE_SINGLE_FP_CONFIG: return reply.value<cl_device_fp_config>(device.singleConfig);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.value<cl_device_fp_config>(device.doubleConfig);
    case CL_DEVICE_HALF_FP_CONFIG:   return reply.value<cl_device_fp_config>(device.halfConfig);
    // Work-items fill the lanes, so scalar code serves best.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:  return reply.value<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return reply.value<cl_uint>(hasDouble);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:   return reply.value<cl_uint>(hasHalf);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:      return reply.value<cl_uint>(nativeWidth(1));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:     return reply.value<cl_uint>(nativeWidth(2));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:     return reply.value<cl_uint>(nativeWidth(4));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:      return reply.value<cl_uint>(nativeWidth(8));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:    return reply.value<cl_uint>(hasDouble ? nativeWidth(8) : 0);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:      return reply.value<cl_uint>(hasHalf ? nativeWidth(2) : 0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:    return reply.value<cl_bitfield>(allOrdersAndScopes);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return reply.value<cl_bitfield>(allOrdersAndScopes | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:   return reply.value<cl_bitfield>(0);
    case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: return reply.value<cl_bitfield>(floatAtomics);
    case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
      return reply.value<cl_bitfield>(hasDouble && device.hasInt64Atomics ? floatAtomics : 0);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return reply.value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                      CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return reply.value<cl_device_integer_dot_product_acceleration_properties_khr>({});
    default: return answerAboutMemory(device, name, reply);
  }
}

void answerAboutSpirv(const Capabilities& device, cl_device_info name, const Reply& reply) {
  const auto spirv = [&] { return spirvSupport(languageSupport(device)); };
  switch (name) {
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: return reply.list<const char*>(spirv().instructionSets);
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:                return reply.list<const char*>(spirv().extensions);
    case CL_DEVICE_SPIR_VERSIONS:                       return reply.text("1.2");
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:              return reply.list<cl_uint>(spirv().capabilities);
    default:                                            return answerAboutArithmetic(device, name, reply);
  }
}

void answerAboutLanguages(const Capabilities& device, cl_device_info name, const Reply& reply) {
  const bool hasAllOf2 = device.usesHostAddresses;  // OpenCL C 2.0 includes device-side enqueue.
  switch (name) {
    case CL_DEVICE_OPENCL_C_VERSION: return reply.text(hasAllOf2 ? "OpenCL C 2.0 Tuff" : "OpenCL C 1.2 Tuff");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
      return reply.value<cl_version>(hasAllOf2 ? CL_MAKE_VERSION(2, 0, 0) : CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: return reply.value<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return reply.list<cl_name_version>(std::span(languageVersions).first(hasAllOf2 ? 5 : 4));
    case CL_DEVICE_OPENCL_C_FEATURES:             return reply.list<cl_name_version>(languageFeatures(device));
    case CL_DEVICE_IL_VERSION:                    return reply.text(spirvVersionText());
    case CL_DEVICE_ILS_WITH_VERSION:              return reply.list<cl_name_version>(spirvVersions());
    case CL_DEVICE_BUILT_IN_KERNELS:              return reply.text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply.list<cl_name_version>({});
    default:                                      return answerAboutSpirv(device, name, reply);
  }
}

void answerAboutExecution(const Capabilities& device, cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:                  return reply.value<cl_uint>(device.computeUnits);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:                return reply.value<cl_uint>(device.clockMegahertz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:           return reply.value<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:                return reply.list<size_t>(device.maxWorkItemSizes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:                return reply.value<size_t>(device.maxWorkGroupSize);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.value<size_t>(device.preferredWorkGroupMultiple);
    case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
      return reply.value<cl_bitfield>(device.type == CL_DEVICE_TYPE_CPU ? allClocks : 0);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply.value<size_t>(device.timerResolutionNanoseconds);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:   return reply.value<cl_bitfield>(Queue::supportedFlags);
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
      return reply.value<cl_bitfield>(Queue::supportedFlags);
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return reply.value<cl_bitfield>(0);
    case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR:            return reply.value<cl_bitfield>(allMutableFields);
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
      return reply.value<cl_bitfield>(
          CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR |
          (device.usesHostAddresses ? CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR : 0));
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return reply.value<cl_bitfield>(CL_EXEC_KERNEL | (device.usesHostAddresses ? CL_EXEC_NATIVE_KERNEL : 0));
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return reply.value<cl_bool>(CL_FALSE);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:                  return reply.list<size_t>(device.subGroupSizes);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return reply.value<cl_uint>(
          device.subGroupSizes.empty() ? 0 : device.maxWorkGroupSize / std::ranges::min(device.subGroupSizes));
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return reply.value<cl_bool>(CL_TRUE);
    default:                                                return answerAboutLanguages(device, name, reply);
  }
}

void answerAboutIdentity(const Capabilities& device, cl_device_info name, const Reply& reply) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  switch (name) {
    case CL_DEVICE_TYPE:                    return reply.value<cl_device_type>(device.type);
    case CL_DEVICE_NAME:                    return reply.text(device.name);
    case CL_DEVICE_VENDOR:                  return reply.text(device.vendor);
    case CL_DEVICE_VENDOR_ID:               return reply.value<cl_uint>(device.vendorId);
    case CL_DEVICE_PLATFORM:                return reply.handle(thePlatform());
    case CL_DEVICE_PROFILE:                 return reply.text("FULL_PROFILE");
    case CL_DEVICE_VERSION:                 return reply.text("OpenCL 3.0 Tuff");
    case CL_DEVICE_NUMERIC_VERSION:         return reply.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_DRIVER_VERSION:                 return reply.text(TUFF_VERSION);
    case CL_DEVICE_EXTENSIONS:              return reply.text(joinNames(deviceExtensions(device)));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply.list<cl_name_version>(deviceExtensions(device));
    case CL_DEVICE_UUID_KHR:                return reply.value<Uuid>(device.uuid);
    case CL_DRIVER_UUID_KHR:                return reply.value<Uuid>({"Tuff " TUFF_VERSION});
    case CL_DEVICE_LUID_VALID_KHR:          return reply.value<cl_bool>(CL_FALSE);
    case CL_DEVICE_LUID_KHR:                return reply.value<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
    case CL_DEVICE_NODE_MASK_KHR:           return reply.value<cl_uint>(0);
    // The date that stands for none: only Khronos grants conformance.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply.text("v0000-01-01-00");
    default:                                          return answerAboutExecution(device, name, reply);
  }
}

void answerDeviceQuery(const PlatformDevice& device, cl_device_info name, const Reply& reply) {
  using Property = cl_device_partition_property;
  const Capabilities& capabilities = device.capabilities();
  const bool divides = capabilities.canPartition;
  switch (name) {
    case CL_DEVICE_PARENT_DEVICE:             return reply.handleOrNull(device.parent());
    case CL_DEVICE_REFERENCE_COUNT:           return reply.value<cl_uint>(device.parent() ? device.applicationCount() : 1);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return reply.value<cl_uint>(divides ? capabilities.computeUnits : 0);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return reply.value<cl_device_affinity_domain>(0);
    case CL_DEVICE_PARTITION_TYPE:
      return device.parent() ? reply.list<Property>(device.partitionType()) : reply.value<Property>(0);
    case CL_DEVICE_PARTITION_PROPERTIES:
      if (!divides) return reply.value<Property>(0);
      return reply.value<std::array<Property, 2>>({CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS});
    default: return answerAboutIdentity(capabilities, name, reply);
  }
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(device, name, {capacity, value, size}, answerDeviceQuery);
}
