#pragma once

#include <CL/cl_ext.h>

#include "tests/support/test_device.hpp"

/// An extension's function, found as applications find it.
#define EXTENSION(name) \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(::tuff::test::platform(), #name))
