#pragma once

#include <CL/cl.h>

#include <memory>

#include "conformance/fuzzer/library/trial.hpp"

namespace tuff::differential {

template <class Object>
using Held = std::unique_ptr<Object, cl_int (*)(Object*)>;

/// Whether a kernel may require that size. Zero is no requirement.
bool allowsSubGroupSize(cl_device_id device, size_t size);

/// A program built for one device of any platform. Every failure throws an Error.
class DeviceProgram {
 public:
  DeviceProgram(cl_device_id device, const std::string& source, const std::string& options);

  [[nodiscard]] std::vector<std::string> kernelNames() const;
  /// Whether the device can run work-groups of this shape.
  [[nodiscard]] bool accepts(const Shape& shape) const;
  /// Launches the trial that many times, each from fresh memory, and describes the first wrong result. Empty if none
  /// is.
  [[nodiscard]] std::string check(const Trial& trial, const Memory& expected, unsigned launches = 1) const;

 private:
  cl_device_id device_;
  Held<_cl_context> context_;
  Held<_cl_command_queue> queue_;
  Held<_cl_program> program_;
};

}  // namespace tuff::differential
