// Evaluates expressions of the maths functions on a test device.
#pragma once

#include "conformance/accuracy/judge.hpp"
#include "tests/support/test_device.hpp"

namespace tuff::test {

inline bool supports(const TestDevice& device, const accuracy::Format& format) {
  return *format.extension == '\0' || device.has(format.extension);
}

inline bool flushesDenormals(const TestDevice& device, const accuracy::Format& format) {
  return (device.info<cl_device_fp_config>(format.configQuery) & CL_FP_DENORM) == 0;
}

/// The bytes of the results of `expression`, which is as in accuracy::Function.
inline std::vector<uint8_t> evaluate(const TestDevice& device, const std::string& expression,
                                     const accuracy::Batch& batch, const accuracy::Format& format,
                                     const std::string& options = "") {
  std::vector<uint8_t> results(batch.xs.size());
  device.build(accuracy::kernelSource(expression, format), options)
      .run("k", {.global = {batch.samples.size()}}, results, batch.xs, batch.ys, batch.zs, batch.ns);
  return results;
}

}  // namespace tuff::test
