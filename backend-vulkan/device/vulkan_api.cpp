#include "backend-vulkan/device/vulkan_api.hpp"

#include <dlfcn.h>

#include "support/error.hpp"

namespace tuff::vulkan {

PFN_vkGetInstanceProcAddr Instance::openLoader() {
  void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  void* entry = library ? dlsym(library, "vkGetInstanceProcAddr") : nullptr;
  if (!entry) fail(CL_DEVICE_NOT_FOUND, "cannot open the Vulkan loader: {}", dlerror());
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

Instance::Instance(PFN_vkGetInstanceProcAddr loader) : GetInstanceProcAddr(loader) {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Tuff", .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(loader(nullptr, "vkCreateInstance"));
  check(create(&info, nullptr, &handle), "start Vulkan");
#define TUFF_LOAD(name) name = reinterpret_cast<PFN_vk##name>(loader(handle, "vk" #name));
  TUFF_INSTANCE_FUNCTIONS(TUFF_LOAD)
#undef TUFF_LOAD
}

DeviceFunctions Instance::functionsOf(VkDevice device) const {
  DeviceFunctions functions;
#define TUFF_LOAD(name) functions.name = reinterpret_cast<PFN_vk##name>(GetDeviceProcAddr(device, "vk" #name));
  TUFF_DEVICE_FUNCTIONS(TUFF_LOAD)
#undef TUFF_LOAD
  return functions;
}

void check(VkResult result, const char* action, cl_int code) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:   fail(code, "cannot {}: the host is out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: fail(code, "cannot {}: the device is out of memory", action);
    case VK_ERROR_DEVICE_LOST:
      fail(code, "cannot {}: the device has stopped, perhaps on a kernel's bad access", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER: fail(code, "cannot {}: no driver for it is installed", action);
    default:
      require(result >= VK_SUCCESS, code, "cannot {}: the device's driver reports error {}", action, int(result));
  }
}

}  // namespace tuff::vulkan
