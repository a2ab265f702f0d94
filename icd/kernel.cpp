#include "icd/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "icd/reply.hpp"
#include "runtime/memory/sampler.hpp"
#include "runtime/queue/queue.hpp"

namespace tuff {
namespace {

const ArgumentInfo& argumentAt(const Kernel& kernel, cl_uint index) {
  const KernelInfo& info = kernel.info();
  require(index < info.declaredArgumentCount, CL_INVALID_ARG_INDEX, "kernel {} has {} arguments, and no argument {}",
          info.name, info.declaredArgumentCount, index);
  return info.arguments[index];
}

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

Memory* bufferArgument(const Kernel& kernel, cl_uint index, cl_mem handle) {
  if (!handle) return nullptr;
  Memory& buffer = unwrapIn(kernel.context(), handle);
  require(buffer.isBuffer(), CL_INVALID_MEM_OBJECT, "argument {} takes a buffer", index);
  return &buffer;
}

Memory* imageArgument(const Kernel& kernel, cl_uint index, cl_mem handle) {
  const ArgumentInfo& argument = kernel.info().arguments[index];
  Memory& image = unwrapIn(kernel.context(), handle);
  require(image.isImage(), CL_INVALID_MEM_OBJECT, "argument {} takes an image", index);
  const cl_mem_flags forbidden = argument.access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? CL_MEM_WRITE_ONLY
                                 : argument.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_READ_ONLY
                                                                                      : 0;
  require(!(image.flags() & forbidden), CL_INVALID_ARG_VALUE, "the image's flags forbid what argument {} does", index);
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

void answerKernelQuery(const Kernel& kernel, cl_kernel_info name, const Reply& reply) {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME:   return reply.text(kernel.info().name);
    case CL_KERNEL_NUM_ARGS:        return reply.value<cl_uint>(kernel.info().declaredArgumentCount);
    case CL_KERNEL_REFERENCE_COUNT: return reply.value<cl_uint>(kernel.applicationCount());
    case CL_KERNEL_CONTEXT:         return reply.handle(kernel.context());
    case CL_KERNEL_PROGRAM:         return reply.handle(kernel.program());
    case CL_KERNEL_ATTRIBUTES:
      return reply.text(kernel.program().input().origin == Program::Origin::Spirv ? "" : kernel.info().attributes);
    default: failForQuery(name);
  }
}

void answerWorkGroupQuery(const Kernel& kernel, Slot slot, cl_kernel_work_group_info name, const Reply& reply) {
  const Capabilities& device = kernel.context().device(slot).capabilities();
  const KernelInfo& info = kernel.infoOn(slot);
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:                    return reply.value<size_t>(device.maxWorkGroupSize);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:            return reply.list<size_t>(info.requiredWorkGroupSize);
    case CL_KERNEL_LOCAL_MEM_SIZE:                     return reply.value<cl_ulong>(kernel.localMemorySize(slot));
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:               return reply.value<cl_ulong>(0);
    case CL_KERNEL_PRIVATE_MEM_SIZE:                   return reply.value<cl_ulong>(info.privateMemorySize);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.value<size_t>(device.preferredWorkGroupMultiple);
    default:                                           failForQuery(name);
  }
}

cl_kernel_arg_address_qualifier addressSpaceOf(ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::GlobalPointer:
    case ArgumentKind::Pipe:
    case ArgumentKind::Image:           return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgumentKind::ConstantPointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgumentKind::LocalPointer:    return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:                            return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

/// The specification makes that of a source depend on an option. Other programs say whatever they know.
bool describesArguments(const Kernel& kernel) {
  const Program& program = kernel.program();
  const auto hasOption = [&](Slot slot) {
    return program.lastBuild(slot).options.find("-cl-kernel-arg-info") != std::string::npos;
  };
  return kernel.info().hasArgumentNames &&
         (program.input().origin != Program::Origin::Source || std::ranges::any_of(program.input().slots, hasOption));
}

void answerArgumentQuery(const ArgumentInfo& argument, cl_kernel_arg_info name, const Reply& reply) {
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply.value<cl_uint>(addressSpaceOf(argument.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:  return reply.value<cl_kernel_arg_access_qualifier>(argument.access);
    case CL_KERNEL_ARG_TYPE_NAME:         return reply.text(argument.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:    return reply.value<cl_kernel_arg_type_qualifier>(argument.typeQualifiers);
    case CL_KERNEL_ARG_NAME:              return reply.text(argument.name);
    default:                              failForQuery(name);
  }
}

}  // namespace

Slot slotOfKernel(const Kernel& kernel, cl_device_id device) {
  const std::vector<Slot>& slots = kernel.program().input().slots;
  require(device || slots.size() == 1, CL_INVALID_DEVICE, "the kernel has several devices, and none is named");
  const Slot slot = device ? kernel.context().slotOf(unwrap(device)) : slots.front();
  require(kernel.isBuiltFor(slot), CL_INVALID_DEVICE, "the program has not been built for the device");
  return slot;
}

void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const ArgumentInfo& argument = argumentAt(kernel, index);
  switch (argument.kind) {
    case ArgumentKind::GlobalPointer:
    case ArgumentKind::ConstantPointer:
      return kernel.setMemory(index, bufferArgument(kernel, index, handleAt<cl_mem>(index, size, value)));
    case ArgumentKind::Image:
      return kernel.setMemory(index, imageArgument(kernel, index, handleAt<cl_mem>(index, size, value)));
    case ArgumentKind::Pipe: {
      Memory& pipe = unwrapIn(kernel.context(), handleAt<cl_mem>(index, size, value));
      require(pipe.isPipe(), CL_INVALID_MEM_OBJECT, "argument {} takes a pipe", index);
      return kernel.setMemory(index, &pipe);
    }
    case ArgumentKind::Queue: {
      const Queue& queue = unwrap(handleAt<cl_command_queue>(index, size, value), CL_INVALID_DEVICE_QUEUE);
      require(queue.isOnDevice(), CL_INVALID_DEVICE_QUEUE, "argument {} takes a queue on the device", index);
      return kernel.setValue(index, value);
    }
    case ArgumentKind::Sampler:
      return kernel.setSampler(index, unwrapIn(kernel.context(), handleAt<cl_sampler>(index, size, value)));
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

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Program& program) {
    requireGiven(name, "the kernel's name");
    const Ref<Kernel> kernel = make<Kernel>(program, name);
    require(!kernel->isBlock(), CL_INVALID_KERNEL_NAME, "the program has no kernel named {}", name);
    return kernel->giveToApplication();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* handles, cl_uint* count) {
  return apiCall(handle, [&](Program& program) {
    const std::vector<std::string> names = program.kernelNames();
    require(!handles || capacity >= names.size(), CL_INVALID_VALUE, "there are {} kernels, and there is room for {}",
            names.size(), capacity);
    if (count) *count = names.size();
    if (!handles) return;
    std::vector<Ref<Kernel>> kernels;
    kernels.reserve(names.size());
    for (const std::string& name : names) kernels.push_back(make<Kernel>(program, name));
    for (const Ref<Kernel>& kernel : kernels) *handles++ = kernel->giveToApplication();
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [](const Kernel& kernel) { return make<Kernel>(kernel)->giveToApplication(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return apiRetain(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return apiRelease(kernel); }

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

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(kernel, name, {capacity, value, size}, answerKernelQuery);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void* value, size_t* size) {
  return apiCall(handle, [&](Kernel& kernel) {
    answerWorkGroupQuery(kernel, slotOfKernel(kernel, device), name, {capacity, value, size});
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                          size_t* size) {
  return apiCall(handle, [&](Kernel& kernel) {
    const ArgumentInfo& argument = argumentAt(kernel, index);
    require(describesArguments(kernel), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    answerArgumentQuery(argument, name, {capacity, value, size});
  });
}
