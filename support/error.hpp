#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace tuff {

/// A failure with its OpenCL error code and its cause in words. It is caught once, at the C boundary.
class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  [[nodiscard]] cl_int code() const { return code_; }

 private:
  cl_int code_;
};

[[noreturn]] void throwError(cl_int code, fmt::string_view reason, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(cl_int code, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  throwError(code, reason, fmt::make_format_args(arguments...));
}

/// Fails unless `condition` holds. The reason is formatted only then.
template <class... Arguments>
void require(bool condition, cl_int code, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  if (!condition) [[unlikely]]
    throwError(code, reason, fmt::make_format_args(arguments...));
}

}  // namespace tuff
