#pragma once

#include <string_view>

#include "conformance/fuzzer/library/trial.hpp"

namespace tuff::differential {

/// OpenCL C that Clang has compiled straight to host code, unoptimised. Its work-items take turns as coroutines. It
/// shares only the front end with Tuff.
class Reference {
 public:
  /// Throws if the source does not compile.
  explicit Reference(std::string_view source);
  Reference(const Reference&) = delete;
  ~Reference();

  /// Throws if the result is plainly not defined: if it changes when the work-items run in the opposite order, or
  /// only some of a group reach a barrier.
  [[nodiscard]] Memory run(const Trial& trial) const;

 private:
  void* library_;
};

}  // namespace tuff::differential
