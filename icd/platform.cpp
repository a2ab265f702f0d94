// Assembles the platform from the back ends.
#include "icd/platform.hpp"

#include <algorithm>

#include "backend-cpu/device/cpu_device.hpp"
#include "backend-vulkan/device/vulkan_devices.hpp"
#include "icd/reply.hpp"
#include "runtime/platform/features.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

namespace tuff {
namespace {

using Devices = std::vector<std::unique_ptr<Device>>;

Devices openCpu() {
  Devices devices;
  devices.push_back(cpu::createDevice());
  return devices;
}

constexpr DeviceSource cpuSource{CL_DEVICE_TYPE_CPU, openCpu};
constexpr DeviceSource anyVulkanSource{CL_DEVICE_TYPE_GPU, [] { return vulkan::createDevices(true); }};
// Many applications take the first GPU, which must then not be a slower way to use the CPU.
constexpr DeviceSource hardwareVulkanSource{CL_DEVICE_TYPE_GPU, [] { return vulkan::createDevices(false); }};

std::vector<DeviceSource> chosenSources() {
  const char* chosen = setting("TUFF_DEVICES");
  if (!chosen) return {hardwareVulkanSource, cpuSource};

  std::vector<DeviceSource> sources;
  const auto add = [&](const DeviceSource& source) {
    if (!std::ranges::contains(sources, source.open, &DeviceSource::open)) sources.push_back(source);
  };
  constexpr std::string_view separators = ", ";
  const std::string_view list = chosen;
  for (size_t start = list.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = list.find_first_of(separators, start);
    const std::string_view kind = list.substr(start, end - start);
    if (kind == "cpu") {
      add(cpuSource);
    } else if (kind == "vulkan") {
      add(anyVulkanSource);
    } else {
      log("TUFF_DEVICES names '{}', which is neither cpu nor vulkan", kind);
    }
    start = list.find_first_not_of(separators, end);
  }
  return sources;
}

/// The platform's own handle stands in for null.
cl_platform_id orDefault(cl_platform_id platform) { return platform ? platform : thePlatform().handle(); }

void answerPlatformQuery(const Platform&, cl_platform_info name, const Reply& reply) {
  switch (name) {
    case CL_PLATFORM_PROFILE:                 return reply.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION:                 return reply.text("OpenCL 3.0 Tuff " TUFF_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:         return reply.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:                    return reply.text("Tuff");
    case CL_PLATFORM_VENDOR:                  return reply.text("The Tuff project");
    case CL_PLATFORM_EXTENSIONS:              return reply.text(joinNames(platformExtensions()));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply.list<cl_name_version>(platformExtensions());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:   return reply.value<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:          return reply.text("TUFF");
    default:                                  failForQuery(name);
  }
}

template <class T>
void requireSomeOutput(cl_uint capacity, const T* list, const cl_uint* count) {
  require(list ? capacity > 0 : count != nullptr, CL_INVALID_VALUE, "there is no room for the answer");
}

}  // namespace

Platform& thePlatform() {
  static Platform* const platform = [] {
    Handle::dispatchTable = dispatchTable();
    return new Platform(chosenSources());
  }();
  return *platform;
}

std::vector<Ref<PlatformDevice>> devicesOfType(cl_device_type types, size_t limit) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  // Some applications widen CL_DEVICE_TYPE_ALL to 64 bits, and others take a type away from it.
  require((types & known) != 0, CL_INVALID_DEVICE_TYPE, "{:#x} is no device type", types);
  std::vector<Ref<PlatformDevice>> devices = thePlatform().devices(types, limit);
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "there is no device of type {:#x}", types);
  return devices;
}

}  // namespace tuff

using namespace tuff;

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return apiCall(thePlatform().handle(), [&](Platform& platform) {
    requireSomeOutput(capacity, platforms, count);
    if (platforms) *platforms = platform.handle();
    if (count) *count = 1;
  });
}

TUFF_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

TUFF_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                                     size_t* size) {
  return apiQuery(orDefault(platform), name, {capacity, value, size}, answerPlatformQuery);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type types, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  return apiCall(orDefault(platform), [&](Platform&) {
    requireSomeOutput(capacity, devices, count);
    if (count) *count = 0;
    const std::vector<Ref<PlatformDevice>> found = devicesOfType(types, count ? SIZE_MAX : capacity);
    if (count) *count = found.size();
    for (size_t index = 0; devices && index < std::min<size_t>(capacity, found.size()); ++index) {
      devices[index] = found[index]->handle();
    }
  });
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return apiCall(platform, [](Platform&) { releaseCompilers(); });
}

cl_int clUnloadCompiler() { return clUnloadPlatformCompiler(thePlatform().handle()); }
