#include "icd/api_call.hpp"

#include <array>
#include <cstdio>

#include "runtime/error_code.hpp"
#include "support/log.hpp"

namespace tuff {

void failForHandle(const void* handle, ObjectKind expected, cl_int code) {
  constexpr std::array names{"platform", "device", "context", "command queue",  "memory object",  "sampler",
                             "program",  "kernel", "event",   "command buffer", "mutable command"};
  const size_t index = static_cast<size_t>(expected) - static_cast<size_t>(ObjectKind::Platform);
  fail(code, "{} is not a valid {}", handle, names.at(index));
}

cl_int reportFailure(const std::exception& failure, const char* function, const Context* context) {
  const cl_int code = errorCodeOf(failure);
  // The failure may be that memory has run out.
  std::array<char, 2048> message{};
  std::snprintf(message.data(), message.size(), "%s: %s (error %d)", function, failure.what(), code);
  if (code != CL_OUT_OF_HOST_MEMORY) log("{}", message.data());
  if (context) context->reportError(message.data());
  return code;
}

}  // namespace tuff
