#include "backend-vulkan/device/physical_device.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "backend-vulkan/device/known_drivers.hpp"
#include "support/error.hpp"

namespace tuff::vulkan {
namespace {

/// Only some vendors tell.
constexpr cl_uint assumedComputeUnits = 16;

void demand(bool condition, const char* what) { require(condition, CL_DEVICE_NOT_FOUND, "it lacks {}", what); }

/// The properties beyond Vulkan 1.0. Those of an extension that the device lacks stay zero.
struct Details {
  VkPhysicalDeviceVulkan11Properties version11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the query fills it in.
  VkPhysicalDeviceVulkan12Properties version12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT import{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
};

Details detailsOf(const PhysicalDevice& device) {
  const auto extensions =
      listOf<VkExtensionProperties>(device.instance->EnumerateDeviceExtensionProperties, device.handle, nullptr);
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return extension.extensionName == name; });
  };
  Details details;
  VkPhysicalDeviceProperties2 query{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  const auto ask = [&](auto& part) { part.pNext = std::exchange(query.pNext, &part); };
  ask(details.version11);
  ask(details.version12);
  if (has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) ask(details.import);
  if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) ask(details.nvidia);
  if (has(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) ask(details.amd);
  device.instance->GetPhysicalDeviceProperties2(device.handle, &query);
  return details;
}

Features chooseFeatures(const PhysicalDevice& device) {
  Features offered;
  offered.version11.pNext = &offered.version12;
  VkPhysicalDeviceFeatures2 query{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &offered.version11};
  device.instance->GetPhysicalDeviceFeatures2(device.handle, &query);
  offered.core = query.features;

  Features chosen;
#define TUFF_WANT(part, name) (chosen.part.name = offered.part.name)
#define TUFF_NEED(part, name) demand(TUFF_WANT(part, name), #name)
  TUFF_NEED(core, shaderInt16);
  TUFF_NEED(core, shaderInt64);
  TUFF_NEED(version11, storageBuffer16BitAccess);
  TUFF_NEED(version12, bufferDeviceAddress);
  TUFF_NEED(version12, hostQueryReset);
  TUFF_NEED(version12, shaderFloat16);
  TUFF_NEED(version12, shaderInt8);
  TUFF_NEED(version12, storageBuffer8BitAccess);
  TUFF_NEED(version12, timelineSemaphore);
  TUFF_NEED(version12, vulkanMemoryModel);
  TUFF_WANT(core, shaderFloat64);
  TUFF_WANT(version12, shaderBufferInt64Atomics);
  TUFF_WANT(version12, shaderSharedInt64Atomics);
  TUFF_WANT(version12, shaderSubgroupExtendedTypes);
#undef TUFF_NEED
#undef TUFF_WANT
  return chosen;
}

void chooseQueue(PhysicalDevice& device) {
  const auto families =
      listOf<VkQueueFamilyProperties>(device.instance->GetPhysicalDeviceQueueFamilyProperties, device.handle);
  const auto meritOf = [](const VkQueueFamilyProperties& family) {
    if ((family.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0 || family.timestampValidBits == 0) return 0;
    return (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0 ? 1 : 2;  // A queue without graphics starts work sooner.
  };
  const auto family = std::ranges::max_element(families, {}, meritOf);
  demand(family != families.end() && meritOf(*family) != 0, "a compute queue with timestamps");
  device.queueFamily = family - families.begin();
  device.timestampBits = family->timestampValidBits;
}

void describeMemory(PhysicalDevice& device, const Details& details, const DriverFacts& facts, bool forceStaging) {
  VkPhysicalDeviceMemoryProperties memory{};
  device.instance->GetPhysicalDeviceMemoryProperties(device.handle, &memory);
  constexpr VkMemoryPropertyFlags shared = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const bool mayShare = !forceStaging && device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  Capabilities& capabilities = device.capabilities;
  for (uint32_t index = 0; index < memory.memoryTypeCount; ++index) {
    const VkMemoryType& type = memory.memoryTypes[index];
    if (mayShare && (type.propertyFlags & shared) == shared) device.sharedMemoryTypes |= 1U << index;
    if ((type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0)
      capabilities.globalMemorySize = std::max(capabilities.globalMemorySize, memory.memoryHeaps[type.heapIndex].size);
  }
  capabilities.sharesMemoryWithHost = device.sharedMemoryTypes != 0;
  if (capabilities.sharesMemoryWithHost) device.importAlignment = details.import.minImportedHostPointerAlignment;
  if (capabilities.sharesMemoryWithHost && facts.mapsAtDeviceAddresses)
    capabilities.sharedVirtualMemory = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER;

  // Some drivers fail at exactly their stated limit.
  constexpr uint64_t margin = 1 << 20;
  capabilities.maxAllocationSize =
      std::min(details.version11.maxMemoryAllocationSize - margin, capabilities.globalMemorySize / 2);
  capabilities.localMemorySize = device.properties.limits.maxComputeSharedMemorySize;
  capabilities.hasDedicatedLocalMemory = device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
  demand(capabilities.localMemorySize >= 32 << 10, "32 KiB of local memory");
}

Target targetOf(const PhysicalDevice& device, const VkPhysicalDeviceVulkan12Properties& offered,
                const DriverFacts& facts) {
  Target target{.halfControls = {offered.shaderSignedZeroInfNanPreserveFloat16 != 0,
                                 offered.shaderDenormPreserveFloat16 != 0, offered.shaderRoundingModeRTEFloat16 != 0},
                .singleControls = {offered.shaderSignedZeroInfNanPreserveFloat32 != 0,
                                   offered.shaderDenormPreserveFloat32 != 0, offered.shaderRoundingModeRTEFloat32 != 0},
                .doubleControls = {offered.shaderSignedZeroInfNanPreserveFloat64 != 0,
                                   offered.shaderDenormPreserveFloat64 != 0, offered.shaderRoundingModeRTEFloat64 != 0},
                .hasDouble = device.features.core.shaderFloat64 != 0 && facts.exactDoubles,
                .fusedMultiplyAdd = facts.fusedMultiplyAdd,
                .exactDivision = facts.exactDivision,
                .hasTranscendentalUnit = facts.hasTranscendentalUnit,
                .barrierCompletesLoads = facts.barrierCompletesLoads,
                .loadsWhenInactive = facts.loadsWhenInactive,
                .lacksSubGroupBarriers = facts.lacksSubGroupBarriers,
                .roundsDoublesAsFloats = facts.roundsDoublesAsFloats,
                .pushConstantSize = std::min(device.properties.limits.maxPushConstantsSize, maxPushConstantSize),
                .maxPrivateArraySize = facts.maxPrivateArraySize};
  demand(target.singleControls.preservesSpecialValues, "infinities and NaNs");
  return target;
}

void describeArithmetic(PhysicalDevice& device, const DriverFacts& facts) {
  const Target& target = device.target;
  Capabilities& capabilities = device.capabilities;
  constexpr cl_device_fp_config basic = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  const cl_device_fp_config fused = target.fusedMultiplyAdd ? CL_FP_FMA : 0;
  capabilities.singleConfig =
      basic | fused | (target.singleControls.preservesDenormals || facts.keepsDenormals ? CL_FP_DENORM : 0);
  if (target.exactDivision) capabilities.singleConfig |= CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  if (target.hasDouble)
    capabilities.doubleConfig = basic | CL_FP_DENORM | CL_FP_FMA | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
  if (target.halfControls.preservesSpecialValues)
    capabilities.halfConfig =
        basic | (target.halfControls.preservesDenormals || facts.keepsDenormals ? CL_FP_DENORM : 0);
  capabilities.hasInt64Atomics = device.features.version12.shaderBufferInt64Atomics != 0 &&
                                 device.features.version12.shaderSharedInt64Atomics != 0;
}

void describeSubGroups(PhysicalDevice& device, const VkPhysicalDeviceVulkan11Properties& offered,
                       const DriverFacts& facts) {
  constexpr VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
                                            VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_CLUSTERED_BIT;
  if (!facts.fillsSubGroups || (offered.subgroupSupportedOperations & needed) != needed ||
      device.features.version12.shaderSubgroupExtendedTypes == 0)
    return;
  device.target.subGroupSize = offered.subgroupSize;
  device.capabilities.subGroupSizes = {offered.subgroupSize};
  device.capabilities.defaultSubGroupSize = offered.subgroupSize;
}

const char* vendorName(uint32_t id) {
  switch (id) {
    case 0x1002:            return "Advanced Micro Devices, Inc.";
    case 0x106B:            return "Apple";
    case 0x10DE:            return "NVIDIA Corporation";
    case 0x13B5:            return "Arm";
    case 0x5143:            return "Qualcomm";
    case 0x8086:            return "Intel Corporation";
    case VK_VENDOR_ID_MESA: return "Mesa";
    default:                return "Unknown";
  }
}

cl_uint computeUnitsOf(const PhysicalDevice& device, const Details& details) {
  if (device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    return std::max(std::thread::hardware_concurrency(), 1U);
  const cl_uint stated = std::max(details.nvidia.shaderSMCount, details.amd.activeComputeUnitCount);
  return stated != 0 ? stated : assumedComputeUnits;
}

void describeExecution(PhysicalDevice& device, const Details& details) {
  const VkPhysicalDeviceLimits& limits = device.properties.limits;
  Capabilities& capabilities = device.capabilities;
  capabilities.type = CL_DEVICE_TYPE_GPU;
  capabilities.name = device.properties.deviceName;
  capabilities.vendor = vendorName(device.properties.vendorID);
  capabilities.vendorId = device.properties.vendorID;
  std::ranges::copy(details.version11.deviceUUID, capabilities.uuid.begin());
  capabilities.computeUnits = computeUnitsOf(device, details);
  capabilities.timerResolutionNanoseconds = size_t(std::ceil(limits.timestampPeriod));
  capabilities.maxWorkGroupSize = std::min(limits.maxComputeWorkGroupInvocations, maxWorkGroupSize);
  for (size_t dimension = 0; dimension < 3; ++dimension)
    capabilities.maxWorkItemSizes[dimension] =
        std::min<size_t>(limits.maxComputeWorkGroupSize[dimension], capabilities.maxWorkGroupSize);
  capabilities.preferredWorkGroupMultiple = details.version11.subgroupSize;
  capabilities.keepsSubmissionOrder = true;
}

}  // namespace

PhysicalDevice examine(std::shared_ptr<const Instance> instance, VkPhysicalDevice handle, bool forceStaging) {
  PhysicalDevice device{.instance = std::move(instance), .handle = handle};
  device.instance->GetPhysicalDeviceProperties(handle, &device.properties);
  demand(device.properties.apiVersion >= VK_API_VERSION_1_2, "Vulkan 1.2");

  const Details details = detailsOf(device);
  const DriverFacts facts = factsAbout(details.version12.driverID, details.version12.driverInfo);
  if (facts.fault) fail(CL_DEVICE_NOT_FOUND, "{}", facts.fault);
  device.features = chooseFeatures(device);
  device.target = targetOf(device, details.version12, facts);
  chooseQueue(device);
  describeMemory(device, details, facts, forceStaging);
  describeArithmetic(device, facts);
  describeSubGroups(device, details.version11, facts);
  describeExecution(device, details);
  return device;
}

}  // namespace tuff::vulkan
