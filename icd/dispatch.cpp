// How the ICD loader and applications find the entry points.
#include <CL/cl_icd.h>

#include <string_view>
#include <tuple>

#include "icd/api_call.hpp"
#include "icd/platform.hpp"

namespace tuff {
namespace {

/// Stands in for a function of a feature that no device has.
template <class Result, class... Parameters>
Result CL_API_CALL unsupported(Parameters... arguments) {
  const Error error(CL_INVALID_OPERATION, "no device supports the feature");
  const cl_int code = reportFailure(error, "an optional function", nullptr);
  if constexpr (std::is_pointer_v<Result>) {
    if (cl_int* errorCode = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...))) *errorCode = code;
    return nullptr;
  } else {
    ((void)arguments, ...);
    return code;
  }
}

#define TUFF_ENTRY(name) table.name = name

constexpr cl_icd_dispatch makeDispatchTable() {
  cl_icd_dispatch table{};
  TUFF_ENTRY(clGetPlatformIDs);
  TUFF_ENTRY(clGetPlatformInfo);
  TUFF_ENTRY(clGetDeviceIDs);
  TUFF_ENTRY(clGetDeviceInfo);
  TUFF_ENTRY(clCreateContext);
  TUFF_ENTRY(clCreateContextFromType);
  TUFF_ENTRY(clRetainContext);
  TUFF_ENTRY(clReleaseContext);
  TUFF_ENTRY(clGetContextInfo);
  TUFF_ENTRY(clCreateCommandQueue);
  TUFF_ENTRY(clRetainCommandQueue);
  TUFF_ENTRY(clReleaseCommandQueue);
  TUFF_ENTRY(clGetCommandQueueInfo);
  TUFF_ENTRY(clCreateBuffer);
  TUFF_ENTRY(clCreateImage2D);
  TUFF_ENTRY(clCreateImage3D);
  TUFF_ENTRY(clRetainMemObject);
  TUFF_ENTRY(clReleaseMemObject);
  TUFF_ENTRY(clGetSupportedImageFormats);
  TUFF_ENTRY(clGetMemObjectInfo);
  TUFF_ENTRY(clGetImageInfo);
  TUFF_ENTRY(clCreateSampler);
  TUFF_ENTRY(clRetainSampler);
  TUFF_ENTRY(clReleaseSampler);
  TUFF_ENTRY(clGetSamplerInfo);
  TUFF_ENTRY(clCreateProgramWithSource);
  TUFF_ENTRY(clCreateProgramWithBinary);
  TUFF_ENTRY(clRetainProgram);
  TUFF_ENTRY(clReleaseProgram);
  TUFF_ENTRY(clBuildProgram);
  TUFF_ENTRY(clUnloadCompiler);
  TUFF_ENTRY(clGetProgramInfo);
  TUFF_ENTRY(clGetProgramBuildInfo);
  TUFF_ENTRY(clCreateKernel);
  TUFF_ENTRY(clCreateKernelsInProgram);
  TUFF_ENTRY(clRetainKernel);
  TUFF_ENTRY(clReleaseKernel);
  TUFF_ENTRY(clSetKernelArg);
  TUFF_ENTRY(clGetKernelInfo);
  TUFF_ENTRY(clGetKernelWorkGroupInfo);
  TUFF_ENTRY(clWaitForEvents);
  TUFF_ENTRY(clGetEventInfo);
  TUFF_ENTRY(clRetainEvent);
  TUFF_ENTRY(clReleaseEvent);
  TUFF_ENTRY(clGetEventProfilingInfo);
  TUFF_ENTRY(clFlush);
  TUFF_ENTRY(clFinish);
  TUFF_ENTRY(clEnqueueReadBuffer);
  TUFF_ENTRY(clEnqueueWriteBuffer);
  TUFF_ENTRY(clEnqueueCopyBuffer);
  TUFF_ENTRY(clEnqueueReadImage);
  TUFF_ENTRY(clEnqueueWriteImage);
  TUFF_ENTRY(clEnqueueCopyImage);
  TUFF_ENTRY(clEnqueueCopyImageToBuffer);
  TUFF_ENTRY(clEnqueueCopyBufferToImage);
  TUFF_ENTRY(clEnqueueMapBuffer);
  TUFF_ENTRY(clEnqueueMapImage);
  TUFF_ENTRY(clEnqueueUnmapMemObject);
  TUFF_ENTRY(clEnqueueNDRangeKernel);
  TUFF_ENTRY(clEnqueueTask);
  TUFF_ENTRY(clEnqueueNativeKernel);
  TUFF_ENTRY(clEnqueueMarker);
  TUFF_ENTRY(clEnqueueWaitForEvents);
  TUFF_ENTRY(clEnqueueBarrier);
  TUFF_ENTRY(clGetExtensionFunctionAddress);
  TUFF_ENTRY(clSetEventCallback);
  TUFF_ENTRY(clCreateSubBuffer);
  TUFF_ENTRY(clSetMemObjectDestructorCallback);
  TUFF_ENTRY(clCreateUserEvent);
  TUFF_ENTRY(clSetUserEventStatus);
  TUFF_ENTRY(clEnqueueReadBufferRect);
  TUFF_ENTRY(clEnqueueWriteBufferRect);
  TUFF_ENTRY(clEnqueueCopyBufferRect);
  TUFF_ENTRY(clCreateSubDevices);
  TUFF_ENTRY(clRetainDevice);
  TUFF_ENTRY(clReleaseDevice);
  TUFF_ENTRY(clCreateImage);
  TUFF_ENTRY(clCreateProgramWithBuiltInKernels);
  TUFF_ENTRY(clCompileProgram);
  TUFF_ENTRY(clLinkProgram);
  TUFF_ENTRY(clUnloadPlatformCompiler);
  TUFF_ENTRY(clGetKernelArgInfo);
  TUFF_ENTRY(clEnqueueFillBuffer);
  TUFF_ENTRY(clEnqueueFillImage);
  TUFF_ENTRY(clEnqueueMigrateMemObjects);
  TUFF_ENTRY(clEnqueueMarkerWithWaitList);
  TUFF_ENTRY(clEnqueueBarrierWithWaitList);
  TUFF_ENTRY(clGetExtensionFunctionAddressForPlatform);
  TUFF_ENTRY(clCreateCommandQueueWithProperties);
  TUFF_ENTRY(clCreatePipe);
  TUFF_ENTRY(clGetPipeInfo);
  TUFF_ENTRY(clSetDefaultDeviceCommandQueue);
  TUFF_ENTRY(clGetKernelSubGroupInfo);
  TUFF_ENTRY(clSVMAlloc);
  TUFF_ENTRY(clSVMFree);
  TUFF_ENTRY(clEnqueueSVMFree);
  TUFF_ENTRY(clEnqueueSVMMemcpy);
  TUFF_ENTRY(clEnqueueSVMMemFill);
  TUFF_ENTRY(clEnqueueSVMMap);
  TUFF_ENTRY(clEnqueueSVMUnmap);
  TUFF_ENTRY(clCreateSamplerWithProperties);
  TUFF_ENTRY(clSetKernelArgSVMPointer);
  TUFF_ENTRY(clSetKernelExecInfo);
  TUFF_ENTRY(clCloneKernel);
  TUFF_ENTRY(clCreateProgramWithIL);
  TUFF_ENTRY(clEnqueueSVMMigrateMem);
  TUFF_ENTRY(clGetDeviceAndHostTimer);
  TUFF_ENTRY(clGetHostTimer);
  TUFF_ENTRY(clSetProgramSpecializationConstant);
  TUFF_ENTRY(clCreateBufferWithProperties);
  TUFF_ENTRY(clCreateImageWithProperties);
  TUFF_ENTRY(clSetContextDestructorCallback);
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;

  table.clSetCommandQueueProperty = unsupported;
  table.clCreateFromGLBuffer = unsupported;
  table.clCreateFromGLTexture2D = unsupported;
  table.clCreateFromGLTexture3D = unsupported;
  table.clCreateFromGLRenderbuffer = unsupported;
  table.clGetGLObjectInfo = unsupported;
  table.clGetGLTextureInfo = unsupported;
  table.clEnqueueAcquireGLObjects = unsupported;
  table.clEnqueueReleaseGLObjects = unsupported;
  table.clGetGLContextInfoKHR = unsupported;
  table.clCreateSubDevicesEXT = unsupported;
  table.clRetainDeviceEXT = unsupported;
  table.clReleaseDeviceEXT = unsupported;
  table.clCreateEventFromGLsyncKHR = unsupported;
  table.clCreateFromGLTexture = unsupported;
  table.clCreateFromEGLImageKHR = unsupported;
  table.clEnqueueAcquireEGLObjectsKHR = unsupported;
  table.clEnqueueReleaseEGLObjectsKHR = unsupported;
  table.clCreateEventFromEGLSyncKHR = unsupported;
  table.clSetProgramReleaseCallback = unsupported;
  return table;
}

constexpr cl_icd_dispatch table = makeDispatchTable();

#define TUFF_ALIAS(name, function) \
  if (wanted == #name) return reinterpret_cast<void*>(static_cast<decltype(&(name))>(function))
#define TUFF_EXTENSION(name) TUFF_ALIAS(name, name)

void* extensionFunction(std::string_view wanted) {
  TUFF_EXTENSION(clIcdGetPlatformIDsKHR);
  TUFF_EXTENSION(clGetPlatformInfo);
  TUFF_EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR);
  TUFF_EXTENSION(clHostMemAllocINTEL);
  TUFF_EXTENSION(clDeviceMemAllocINTEL);
  TUFF_EXTENSION(clSharedMemAllocINTEL);
  TUFF_EXTENSION(clMemFreeINTEL);
  TUFF_EXTENSION(clMemBlockingFreeINTEL);
  TUFF_EXTENSION(clGetMemAllocInfoINTEL);
  TUFF_EXTENSION(clEnqueueMemFillINTEL);
  TUFF_EXTENSION(clEnqueueMemsetINTEL);
  TUFF_EXTENSION(clEnqueueMemcpyINTEL);
  TUFF_EXTENSION(clEnqueueMigrateMemINTEL);
  TUFF_EXTENSION(clEnqueueMemAdviseINTEL);
  TUFF_EXTENSION(clCommandBarrierWithWaitListKHR);
  TUFF_EXTENSION(clCommandCopyBufferKHR);
  TUFF_EXTENSION(clCommandCopyBufferRectKHR);
  TUFF_EXTENSION(clCommandFillBufferKHR);
  TUFF_EXTENSION(clCommandCopyImageKHR);
  TUFF_EXTENSION(clCommandCopyImageToBufferKHR);
  TUFF_EXTENSION(clCommandCopyBufferToImageKHR);
  TUFF_EXTENSION(clCommandFillImageKHR);
  TUFF_EXTENSION(clCommandSVMMemcpyKHR);
  TUFF_EXTENSION(clCommandSVMMemFillKHR);
  TUFF_EXTENSION(clCommandNDRangeKernelKHR);
  TUFF_EXTENSION(clCreateCommandBufferKHR);
  TUFF_EXTENSION(clRetainCommandBufferKHR);
  TUFF_EXTENSION(clReleaseCommandBufferKHR);
  TUFF_EXTENSION(clFinalizeCommandBufferKHR);
  TUFF_EXTENSION(clEnqueueCommandBufferKHR);
  TUFF_EXTENSION(clGetCommandBufferInfoKHR);
  TUFF_EXTENSION(clUpdateMutableCommandsKHR);
  TUFF_EXTENSION(clGetMutableCommandInfoKHR);
  TUFF_EXTENSION(clSetKernelArgDevicePointerEXT);
  TUFF_EXTENSION(clGetImageRequirementsInfoEXT);
  TUFF_ALIAS(clSetKernelArgMemPointerINTEL, clSetKernelArgSVMPointer);
  TUFF_ALIAS(clGetKernelSubGroupInfoKHR, clGetKernelSubGroupInfo);
  TUFF_ALIAS(clCreateProgramWithILKHR, clCreateProgramWithIL);
  TUFF_ALIAS(clCreateCommandQueueWithPropertiesKHR, clCreateCommandQueueWithProperties);
  return nullptr;
}

}  // namespace

const void* dispatchTable() { return &table; }

}  // namespace tuff

TUFF_EXPORT void* clGetExtensionFunctionAddress(const char* name) {
  return name ? tuff::extensionFunction(name) : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == tuff::thePlatform().handle() ? clGetExtensionFunctionAddress(name) : nullptr;
}
