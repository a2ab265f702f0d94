// The driver's view of the compiler. Every function is thread-safe, looks in the disk cache first, and only then
// asks a tuffc process.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/client/reflection.hpp"
#include "support/bytes.hpp"

namespace tuff {

/// The language that a device accepts.
struct LanguageSupport {
  std::vector<std::string> extensions;  ///< Such as "cl_khr_fp64".
  std::vector<std::string> features;    ///< Such as "__opencl_c_images".
};

/// A compiled object, a library or an executable.
struct ProgramBinary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  Bytes spirv;
  Reflection reflection;  ///< Executables only.
};
using SharedBinary = std::shared_ptr<const ProgramBinary>;

struct BuildResult {
  SharedBinary binary;  ///< Null when the build failed.
  std::string log;
};

struct EmbeddedHeader {
  std::string name;
  std::string text;
};

struct SpecializationConstant {
  uint32_t id = 0;
  uint64_t value = 0;
};

/// Whether to stop at an object, as clCompileProgram does, or go on to an executable.
enum class BuildGoal : uint8_t { Object, Executable };

// Malformed options throw the Error that the corresponding API call specifies. All other trouble, a dead compiler
// included, is a failed BuildResult.
BuildResult buildSource(std::string_view source, std::span<const EmbeddedHeader> headers, std::string_view options,
                        const LanguageSupport& language, BuildGoal goal);
BuildResult buildSpirv(ByteView spirv, std::span<const SpecializationConstant> constants, std::string_view options,
                       const LanguageSupport& language, BuildGoal goal);
BuildResult linkBinaries(std::span<const SharedBinary> inputs, std::string_view options,
                         const LanguageSupport& language);

/// The container that CL_PROGRAM_BINARIES returns.
Bytes saveBinary(const ProgramBinary& binary);
/// Throws CL_INVALID_BINARY for anything that is not a whole container.
SharedBinary loadBinary(ByteView container);

enum class Backend : uint8_t { Cpu, Vulkan };

/// Device code for one kernel. `variant` and the result mean something only to the two halves of the back end.
/// Throws an Error that names the cause on failure.
Bytes generateCode(const ProgramBinary& program, const KernelInfo& kernel, Backend backend, ByteView variant);

}  // namespace tuff
