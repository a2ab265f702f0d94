#pragma once

#include <new>

#include "support/error.hpp"

namespace tuff {

/// What the application is told of an exception.
inline cl_int errorCodeOf(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const Error*>(&failure)) return error->code();
  const bool lacksMemory =
      dynamic_cast<const std::bad_alloc*>(&failure) || dynamic_cast<const std::length_error*>(&failure);
  return lacksMemory ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
}

}  // namespace tuff
