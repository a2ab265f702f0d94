// Ownership of OpenCL objects, and checked calls, for tests that use the API directly.
#pragma once

#include <CL/cl.h>

#include <string>
#include <utility>
#include <vector>

namespace tuff::test {

/// Fails the test unless `status` is CL_SUCCESS.
void expectSuccess(cl_int status, const char* what);

#define CL_OK(...) ::tuff::test::expectSuccess((__VA_ARGS__), #__VA_ARGS__)

void release(cl_context context);
void release(cl_command_queue queue);
void release(cl_mem memory);
void release(cl_sampler sampler);
void release(cl_program program);
void release(cl_kernel kernel);
void release(cl_event event);

/// One reference to an object.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { reset(); }

  operator Handle() const { return handle_; }
  [[nodiscard]] Handle get() const { return handle_; }
  /// A list of this one handle.
  [[nodiscard]] const Handle* list() const { return &handle_; }
  /// Where a call may store a new handle.
  Handle* receive() {
    reset();
    return &handle_;
  }
  void reset() {
    if (handle_) release(std::exchange(handle_, nullptr));
  }

 private:
  Handle handle_ = nullptr;
};

/// Calls a clCreate function, supplying and checking its last argument.
template <class Function, class... Arguments>
auto create(Function function, Arguments&&... arguments) {
  cl_int status = CL_SUCCESS;
  Owned object(function(std::forward<Arguments>(arguments)..., &status));
  expectSuccess(status, "creating an object");
  return object;
}

/// The error code of a clCreate function.
template <class Function, class... Arguments>
cl_int creationStatus(Function function, Arguments&&... arguments) {
  cl_int status = CL_SUCCESS;
  const Owned object(function(std::forward<Arguments>(arguments)..., &status));
  return status;
}

/// The answer to a query: `query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE)`.
template <class T, class Function, class... Arguments>
T query(Function function, const Arguments&... arguments) {
  T value{};
  expectSuccess(function(arguments..., sizeof value, &value, nullptr), "a query");
  return value;
}

template <class T, class Function, class... Arguments>
std::vector<T> queryList(Function function, const Arguments&... arguments) {
  size_t size = 0;
  expectSuccess(function(arguments..., 0, nullptr, &size), "a query of the size");
  std::vector<T> values(size / sizeof(T));
  if (size > 0) expectSuccess(function(arguments..., size, values.data(), nullptr), "a query");
  return values;
}

template <class Function, class... Arguments>
std::string queryText(Function function, const Arguments&... arguments) {
  const std::vector<char> text = queryList<char>(function, arguments...);
  return text.empty() ? "" : text.data();
}

}  // namespace tuff::test
