#include <sys/auxv.h>

#include <algorithm>
#include <cstring>

#include "icd/api_call.hpp"
#include "icd/kernel.hpp"
#include "runtime/memory/sampler.hpp"
#include "runtime/queue/queue.hpp"

namespace tuff {
namespace {

void requireSize(cl_uint index, size_t size, size_t expected) {
  require(size == expected, CL_INVALID_ARG_SIZE, "argument {} has {} bytes, not {}", index, expected, size);
}

/// Null if `value` is. The application's variable need not be aligned.
template <class ApiHandle>
ApiHandle handleAt(cl_uint index, size_t size, const void* value) {
  requireSize(index, size, sizeof(ApiHandle));
  ApiHandle handle = nullptr;
  if (value) std::memcpy(&handle, value, sizeof handle);
  return handle;
}

/// A program that has mixed up its arguments gives a number for a handle. Few numbers could be an object's address.
bool couldBeAnObject(const void* handle) {
  const auto address = reinterpret_cast<uintptr_t>(handle);
  static const uintptr_t least = std::min<uintptr_t>(1 << 22, getauxval(AT_PHDR));  // The heap lies above the program.
  return address >= least && address < uintptr_t{1} << 56 && address % alignof(Handle) == 0;
}

template <class ApiHandle>
ObjectOf<ApiHandle>& objectFor(const Kernel& kernel, ApiHandle handle,
                               cl_int code = ObjectOf<ApiHandle>::invalidHandleCode) {
  if (!couldBeAnObject(handle)) failForHandle(handle, ObjectOf<ApiHandle>::objectKind, code);
  return unwrapIn(kernel.context(), handle, code);
}

/// A type that the program has renamed, or that SPIR-V does not name, takes any image.
bool takesImagesOf(const ArgumentInfo& argument, cl_mem_object_type type) {
  struct ImageType {
    std::string_view name;
    cl_mem_object_type type;
  };
  static constexpr ImageType types[] = {{"image1d_t", CL_MEM_OBJECT_IMAGE1D},
                                        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
                                        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                        {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
                                        {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
                                        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                                        {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                                        {"image3d_t", CL_MEM_OBJECT_IMAGE3D}};
  const auto* declared = std::ranges::find(types, argument.typeName, &ImageType::name);
  return declared == std::end(types) || declared->type == type;
}

Memory* bufferArgument(const Kernel& kernel, cl_uint index, cl_mem handle) {
  if (!handle) return nullptr;
  Memory& buffer = objectFor(kernel, handle);
  require(buffer.isBuffer(), CL_INVALID_MEM_OBJECT, "argument {} takes a buffer", index);
  const ArgumentInfo& argument = kernel.info().arguments[index];
  const auto mayOnlyRead = [&] {
    return argument.kind == ArgumentKind::ConstantPointer || (argument.typeQualifiers & CL_KERNEL_ARG_TYPE_CONST) ||
           kernel.program().input().origin == Program::Origin::Spirv;  // SPIR-V does not keep `const`.
  };
  require(!buffer.isImmutable() || mayOnlyRead(), CL_INVALID_ARG_VALUE,
          "argument {} could write to the buffer, which is immutable", index);
  return &buffer;
}

Memory* imageArgument(const Kernel& kernel, cl_uint index, cl_mem handle) {
  const ArgumentInfo& argument = kernel.info().arguments[index];
  Memory& image = objectFor(kernel, handle);
  require(image.isImage(), CL_INVALID_MEM_OBJECT, "argument {} takes an image", index);
  require(takesImagesOf(argument, image.type()), CL_INVALID_MEM_OBJECT, "argument {} takes an {}", index,
          argument.typeName);
  const bool isAllowed = argument.access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? !(image.flags() & CL_MEM_WRITE_ONLY)
                         : argument.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? image.kernelsMayWrite()
                                                                              : !image.isImmutable();
  require(isAllowed, CL_INVALID_ARG_VALUE, "the image's flags forbid what argument {} does", index);
  return &image;
}

void requirePointerArgument(const Kernel& kernel, cl_uint index, cl_int code) {
  const ArgumentKind kind = argumentAt(kernel, index).kind;
  require(kind == ArgumentKind::GlobalPointer || kind == ArgumentKind::ConstantPointer, code,
          "argument {} is not a pointer to global or constant memory", index);
}

std::vector<uint64_t> addressList(size_t size, const void* value) {
  require((value || size == 0) && size % sizeof(uint64_t) == 0, CL_INVALID_VALUE, "the value is no list of pointers");
  const auto* addresses = static_cast<const uint64_t*>(value);
  return {addresses, addresses + size / sizeof(uint64_t)};
}

void requireSharedMemory(const Kernel& kernel, cl_device_svm_capabilities kind = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) {
  require(kernel.context().sharedVirtualMemorySlot(kind).has_value(), CL_INVALID_OPERATION,
          "no device of the context has that kind of shared memory");
}

}  // namespace

void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const ArgumentInfo& argument = argumentAt(kernel, index);
  switch (argument.kind) {
    case ArgumentKind::GlobalPointer:
    case ArgumentKind::ConstantPointer:
      return kernel.setMemory(index, bufferArgument(kernel, index, handleAt<cl_mem>(index, size, value)));
    case ArgumentKind::Image:
      return kernel.setMemory(index, imageArgument(kernel, index, handleAt<cl_mem>(index, size, value)));
    case ArgumentKind::Pipe: {
      Memory& pipe = objectFor(kernel, handleAt<cl_mem>(index, size, value));
      require(pipe.isPipe(), CL_INVALID_MEM_OBJECT, "argument {} takes a pipe", index);
      return kernel.setMemory(index, &pipe);
    }
    case ArgumentKind::Queue: {
      const Queue& queue = objectFor(kernel, handleAt<cl_command_queue>(index, size, value), CL_INVALID_DEVICE_QUEUE);
      require(queue.isOnDevice(), CL_INVALID_DEVICE_QUEUE, "argument {} takes a queue on the device", index);
      return kernel.setValue(index, value);
    }
    case ArgumentKind::Sampler:
      return kernel.setSampler(index, objectFor(kernel, handleAt<cl_sampler>(index, size, value)));
    case ArgumentKind::LocalPointer:
      require(!value, CL_INVALID_ARG_VALUE, "argument {} points to local memory, and takes a size but no value", index);
      require(size > 0, CL_INVALID_ARG_SIZE, "argument {} points to local memory, whose size is zero", index);
      return kernel.setLocal(index, size);
    default:
      require(value, CL_INVALID_ARG_VALUE, "the value of argument {} is null", index);
      requireSize(index, size, argument.size);
      return kernel.setValue(index, value);
  }
}

void setPointerArgument(Kernel& kernel, cl_uint index, const void* pointer) {
  requireSharedMemory(kernel);
  requirePointerArgument(kernel, index, CL_INVALID_ARG_VALUE);
  kernel.setHostPointer(index, pointer);
}

void setExecutionInfo(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
      requireSharedMemory(kernel);
      if (!addressList(size, value).empty()) kernel.allowIndirectAccess();
      return;
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT: return kernel.setIndirectAddresses(addressList(size, value));
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      require(value && size == sizeof(cl_bool), CL_INVALID_VALUE, "the value is no cl_bool");
      if (*static_cast<const cl_bool*>(value) == CL_FALSE) return;
      requireSharedMemory(kernel, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
      return kernel.allowIndirectAccess();
    default: fail(CL_INVALID_VALUE, "there is no execution information {:#x}", name);
  }
}

}  // namespace tuff

using namespace tuff;

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return apiCall(handle, [&](Kernel& kernel) { setArgument(kernel, index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return apiCall(handle, [&](Kernel& kernel) { setPointerArgument(kernel, index, pointer); });
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_ulong address) {
  return apiCall(handle, [&](Kernel& kernel) {
    requirePointerArgument(kernel, index, CL_INVALID_ARG_INDEX);
    kernel.setDevicePointer(index, address);
  });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return apiCall(handle, [&](Kernel& kernel) { setExecutionInfo(kernel, name, size, value); });
}
