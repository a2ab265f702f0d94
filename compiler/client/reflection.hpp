// What the compiler tells the runtime about a program.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace tuff {

/// What an argument is, and so what the runtime stores at its place in the argument block.
enum class ArgumentKind : uint8_t {
  Value,             ///< The bytes that the application gave.
  GlobalPointer,     ///< A 64-bit device address.
  ConstantPointer,   ///< A 64-bit device address.
  LocalPointer,      ///< A 64-bit offset into the launch's dynamic local memory, a multiple of 128.
  Image,             ///< An ImageDescriptor, whose first member is the device address of the pixels.
  Sampler,           ///< 32 bits, as in a sampler literal of OpenCL C.
  PrintfBuffer,      ///< Hidden: the device address of the launch's printf buffer.
  ProgramVariables,  ///< Hidden: the device address of the program's variables.
  Pipe,              ///< The 64-bit device address of a PipeHeader.
  Queue,             ///< 64 bits that stand for a queue on the device.
  EnqueueArea,       ///< Hidden: the device address of the launch's EnqueueArea.
};

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::Value;
  uint32_t offset = 0;  ///< In the argument block; aligned for the argument's type.
  uint32_t size = 0;
  std::string name;
  std::string typeName;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier typeQualifiers = CL_KERNEL_ARG_TYPE_NONE;
};

struct KernelInfo {
  std::string name;
  std::string attributes;
  std::vector<ArgumentInfo> arguments;  ///< The declared ones, then the hidden ones.
  uint32_t declaredArgumentCount = 0;
  uint32_t argumentBlockSize = 0;
  std::array<uint64_t, 3> requiredWorkGroupSize{};  ///< All zero when none is required.
  uint64_t localMemorySize = 0;                     ///< Of the variables that the kernel declares.
  uint64_t privateMemorySize = 0;
  bool hasArgumentNames = false;
  bool needsUniformWorkGroups = true;
  /// Whether anything that the kernel reaches can tell how the range is cut into work-groups: a barrier, local
  /// memory, or a local or group id or size.
  bool observesWorkGroups = true;
  bool usesSubGroups = false;          ///< Implies observesWorkGroups.
  uint32_t requiredSubGroupSize = 0;   ///< Zero when none is required.
  uint32_t requiredSubGroupCount = 0;  ///< Likewise. Only SPIR-V can say it.

  [[nodiscard]] size_t countOf(ArgumentKind kind) const {
    return std::ranges::count(arguments, kind, &ArgumentInfo::kind);
  }
};

/// The storage that all kernels of a program share for its writable program-scope variables.
struct ProgramVariables {
  Bytes initialValue;
  /// Offsets of the 64-bit words to which the device address of the storage must be added.
  std::vector<uint64_t> relocations;
  uint64_t alignment = 1;
};

/// If a program has this kernel, one work-item of it must run before any other kernel does.
constexpr const char* constructorsKernelName = "tuff.constructors";

struct Reflection {
  std::vector<KernelInfo> kernels;
  std::vector<std::string> printfStrings;
  ProgramVariables variables;
  std::vector<std::string> blocks;  ///< The kernels that only other kernels can enqueue.
};

}  // namespace tuff
