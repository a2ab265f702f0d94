#pragma once

#include <CL/cl_ext.h>

#include <cstdint>
#include <span>
#include <vector>

namespace accuracy {

/// A floating-point type of OpenCL C. The host holds its values in doubles.
struct Format {
  const char* name;
  const char* extension;  ///< The extension that a device needs for it; empty for float.
  cl_device_info configQuery;
  int bytes;
  int mantissaBits;
  int maxExponent;

  [[nodiscard]] double fromBits(uint64_t bits) const;
  /// The bits of the nearest value.
  [[nodiscard]] uint64_t toBits(long double value) const;
  [[nodiscard]] double round(long double value) const { return fromBits(toBits(value)); }
  [[nodiscard]] double leastNormal() const;

  /// The contents of a buffer of this type, and back.
  [[nodiscard]] std::vector<uint8_t> pack(std::span<const double> values) const;
  [[nodiscard]] std::vector<double> unpack(std::span<const uint8_t> buffer) const;
};

inline constexpr Format halfFormat{"half", "cl_khr_fp16", CL_DEVICE_HALF_FP_CONFIG, 2, 10, 15};
inline constexpr Format floatFormat{"float", "", CL_DEVICE_SINGLE_FP_CONFIG, 4, 23, 127};
inline constexpr Format doubleFormat{"double", "cl_khr_fp64", CL_DEVICE_DOUBLE_FP_CONFIG, 8, 52, 1023};

}  // namespace accuracy
