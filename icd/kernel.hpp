// What the entry points that take a kernel share. Each function checks its arguments.
#pragma once

#include "runtime/program/kernel.hpp"

namespace tuff {

/// Null stands for the only device that has the kernel.
Slot slotOfKernel(const Kernel& kernel, cl_device_id device);

const ArgumentInfo& argumentAt(const Kernel& kernel, cl_uint index);
void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value);
void setPointerArgument(Kernel& kernel, cl_uint index, const void* pointer);
void setExecutionInfo(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value);

struct RangeArguments {
  cl_uint dimensions = 0;
  const size_t* offset = nullptr;
  const size_t* globalSize = nullptr;
  const size_t* localSize = nullptr;
};

/// With a local size that the device chooses, if none is given. It may be empty.
NDRange checkedRange(const Kernel& kernel, Slot slot, const RangeArguments& arguments);

}  // namespace tuff
