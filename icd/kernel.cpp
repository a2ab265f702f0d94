#include "icd/kernel.hpp"

#include <algorithm>

#include "icd/reply.hpp"

namespace tuff {
namespace {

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
    case CL_KERNEL_WORK_GROUP_SIZE:                    return reply.value<size_t>(kernel.largestWorkGroup(slot));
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
  const auto hasOption = [&](Slot slot) { return program.lastBuild(slot).options.contains("-cl-kernel-arg-info"); };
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

const ArgumentInfo& argumentAt(const Kernel& kernel, cl_uint index) {
  const KernelInfo& info = kernel.info();
  require(index < info.declaredArgumentCount, CL_INVALID_ARG_INDEX, "kernel {} has {} arguments, and no argument {}",
          info.name, info.declaredArgumentCount, index);
  return info.arguments[index];
}

Slot slotOfKernel(const Kernel& kernel, cl_device_id device) {
  const std::vector<Slot>& slots = kernel.program().input().slots;
  require(device || slots.size() == 1, CL_INVALID_DEVICE, "the kernel has several devices, and none is named");
  const Slot slot = device ? kernel.context().slotOf(unwrap(device)) : slots.front();
  require(kernel.isBuiltFor(slot), CL_INVALID_DEVICE, "the program has not been built for the device");
  return slot;
}

}  // namespace tuff

using namespace tuff;

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Program& program) {
    requireGiven(name, "the kernel's name");
    const Ref<Kernel> kernel = make<Kernel>(program, name);
    require(!kernel->isHidden(), CL_INVALID_KERNEL_NAME, "the program has no kernel named {}", name);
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
