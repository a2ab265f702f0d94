#include <algorithm>

#include "icd/platform.hpp"
#include "icd/reply.hpp"

using namespace tuff;

namespace {

using ErrorFunction = decltype(Context::ErrorCallback::function);

std::vector<cl_context_properties> parseContextProperties(const cl_context_properties* properties) {
  return parseProperties(properties, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_INTEROP_USER_SYNC) {
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is no boolean");
      return true;
    }
    if (name != CL_CONTEXT_PLATFORM) return false;
    require(reinterpret_cast<cl_platform_id>(value) == thePlatform().handle(), CL_INVALID_PLATFORM,
            "CL_CONTEXT_PLATFORM is not this platform");
    return true;
  });
}

template <class FindDevices>
cl_context createContext(const cl_context_properties* properties, Context::ErrorCallback callback, cl_int* errorCode,
                         const FindDevices& findDevices, const char* function = __builtin_FUNCTION()) {
  const auto create = [&](Platform&) {
    std::vector<cl_context_properties> parsed = parseContextProperties(properties);
    requireCallbackFor(callback.userData, callback.function);
    const Ref<Context> context = make<Context>(findDevices(), std::move(parsed), callback);
    expectBuilds();
    return context->giveToApplication();
  };
  return apiCreate(thePlatform().handle(), errorCode, create, function);
}

std::vector<cl_device_id> deviceHandles(const Context& context) {
  std::vector<cl_device_id> handles(context.slotCount());
  std::ranges::transform(context.devices(), handles.begin(), &PlatformDevice::handle);
  return handles;
}

void answerContextQuery(const Context& context, cl_context_info name, const Reply& reply) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply.value<cl_uint>(context.applicationCount());
    case CL_CONTEXT_NUM_DEVICES:     return reply.value<cl_uint>(context.slotCount());
    case CL_CONTEXT_DEVICES:         return reply.list<cl_device_id>(deviceHandles(context));
    case CL_CONTEXT_PROPERTIES:      return reply.list<cl_context_properties>(context.properties());
    default:                         failForQuery(name);
  }
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount, const cl_device_id* handles,
                           ErrorFunction callback, void* userData, cl_int* errorCode) {
  return createContext(properties, {callback, userData}, errorCode, [&] {
    std::vector<Ref<PlatformDevice>> devices;
    for (cl_device_id handle : nonEmptyListOf(deviceCount, handles, "devices")) {
      PlatformDevice& device = unwrap(handle);
      if (!std::ranges::contains(devices, &device, &Ref<PlatformDevice>::get)) devices.emplace_back(device);
    }
    return devices;
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type types,
                                   ErrorFunction callback, void* userData, cl_int* errorCode) {
  return createContext(properties, {callback, userData}, errorCode, [&] { return devicesOfType(types); });
}

cl_int clRetainContext(cl_context context) { return apiRetain(context); }
cl_int clReleaseContext(cl_context context) { return apiRelease(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(context, name, {capacity, value, size}, answerContextQuery);
}

cl_int clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK* callback)(cl_context, void*),
                                      void* userData) {
  return apiCall(handle, [&](Context& context) {
    requireGiven(callback, "the callback");
    context.destructorCallbacks().add(callback, userData);
  });
}
