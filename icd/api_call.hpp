// The boundary between C and the runtime: handles become objects, and exceptions become error codes.
#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "icd/newer_names.hpp"
#include "runtime/context.hpp"
#include "support/error.hpp"

#define TUFF_EXPORT __attribute__((visibility("default")))

namespace tuff {

class CommandBuffer;
class Event;
class Kernel;
class Memory;
class Platform;
class Program;
class RecordedLaunch;
class Sampler;

// The class behind each type of handle.
Platform* objectBehind(cl_platform_id);
PlatformDevice* objectBehind(cl_device_id);
Context* objectBehind(cl_context);
Queue* objectBehind(cl_command_queue);
Memory* objectBehind(cl_mem);
Sampler* objectBehind(cl_sampler);
Program* objectBehind(cl_program);
Kernel* objectBehind(cl_kernel);
Event* objectBehind(cl_event);
CommandBuffer* objectBehind(cl_command_buffer_khr);
RecordedLaunch* objectBehind(cl_mutable_command_khr);

template <class ApiHandle>
using ObjectOf = std::remove_pointer_t<decltype(objectBehind(ApiHandle{}))>;

[[noreturn]] void failForHandle(const void* handle, ObjectKind expected, cl_int code);

template <class ApiHandle>
ObjectOf<ApiHandle>& unwrap(ApiHandle handle, cl_int code = ObjectOf<ApiHandle>::invalidHandleCode) {
  using Unwrapped = ObjectOf<ApiHandle>;
  auto* header = reinterpret_cast<Handle*>(handle);
  if (!header || header->dispatch != Handle::dispatchTable || header->kind != Unwrapped::objectKind) [[unlikely]]
    failForHandle(handle, Unwrapped::objectKind, code);
  return *static_cast<Unwrapped*>(header);
}

/// Unwraps an object that must belong to `context`.
template <class ApiHandle>
ObjectOf<ApiHandle>& unwrapIn(const Context& context, ApiHandle handle,
                              cl_int code = ObjectOf<ApiHandle>::invalidHandleCode) {
  auto& object = unwrap(handle, code);
  require(&object.context() == &context, CL_INVALID_CONTEXT, "the objects belong to different contexts");
  return object;
}

/// Logs the failure, tells the context if there is one, and returns the error code.
cl_int reportFailure(const std::exception& failure, const char* function, const Context* context);

/// Calls `body` with the object behind the entry point's main handle.
template <class ApiHandle, class Body>
cl_int apiCall(ApiHandle handle, const Body& body, const char* function = __builtin_FUNCTION()) {
  const Context* context = nullptr;
  try {
    auto& object = unwrap(handle);
    if constexpr (requires { object.context(); }) context = &object.context();
    body(object);
    return CL_SUCCESS;
  } catch (const std::exception& failure) {
    return reportFailure(failure, function, context);
  }
}

/// For entry points that return what `body` does, or null, and store their error code.
template <class ApiHandle, class Body>
auto apiCreate(ApiHandle handle, cl_int* errorCode, const Body& body, const char* function = __builtin_FUNCTION()) {
  std::invoke_result_t<Body, ObjectOf<ApiHandle>&> result = nullptr;
  const cl_int status = apiCall(handle, [&](auto& object) { result = body(object); }, function);
  if (errorCode) *errorCode = status;
  return result;
}

template <class ApiHandle>
cl_int apiRetain(ApiHandle handle, const char* function = __builtin_FUNCTION()) {
  return apiCall(handle, [](auto& object) { object.retainForApplication(); }, function);
}

template <class ApiHandle>
cl_int apiRelease(ApiHandle handle, const char* function = __builtin_FUNCTION()) {
  const auto release = [](auto& object) {
    require(object.releaseForApplication(), ObjectOf<ApiHandle>::invalidHandleCode,
            "the object has been released more often than retained");
  };
  return apiCall(handle, release, function);
}

/// A list that is given exactly when its count is not zero.
template <class T>
std::span<T> listOf(cl_uint count, T* elements, const char* what, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (elements == nullptr), code, "the list of {} is {}, but its length is {}", what,
          elements ? "given" : "null", count);
  return {elements, count};
}

template <class T>
std::span<T> nonEmptyListOf(cl_uint count, T* elements, const char* what) {
  require(count > 0 && elements, CL_INVALID_VALUE, "the list of {} is empty", what);
  return {elements, count};
}

template <class Pointer>
void requireGiven(Pointer pointer, const char* what) {
  require(pointer != nullptr, CL_INVALID_VALUE, "{} is null", what);
}

template <class Callback>
void requireCallbackFor(const void* userData, Callback callback) {
  require(callback || !userData, CL_INVALID_VALUE, "there is user data but no callback");
}

inline void requireKnownBits(cl_bitfield bits, cl_bitfield known, const char* what, cl_int code = CL_INVALID_VALUE) {
  require((bits & ~known) == 0, code, "the {} have unknown bits {:#x}", what, bits & ~known);
}

/// Calls `visit` with each name and value of a list that ends in zero, and returns a copy of the list. `visit`
/// returns whether it knows the name. An unknown or repeated name is the error `code`.
template <class Property, class Visit>
std::vector<Property> parseProperties(const Property* list, cl_int code, const Visit& visit) {
  if (!list) return {};
  const Property* next = list;
  for (; *next != 0; next += 2) {
    for (const Property* earlier = list; earlier != next; earlier += 2) {
      require(*earlier != *next, code, "property {:#x} is given twice", *next);
    }
    require(visit(next[0], next[1]), code, "property {:#x} is not supported", *next);
  }
  return {list, next + 1};
}

}  // namespace tuff
