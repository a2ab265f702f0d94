// The driver's view of the compiler. Every function is thread-safe, looks in the disk cache first, and only then
// asks a tuffc process.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/client/program_binary.hpp"
#include "support/bytes.hpp"

namespace tuff {

/// The language that a device accepts.
struct LanguageSupport {
  std::vector<std::string> extensions;  ///< Such as "cl_khr_fp64".
  std::vector<std::string> features;    ///< Such as "__opencl_c_images".
};

struct BuildResult {
  SharedBinary binary;  ///< Null when the build failed.
  std::string log;
};

struct EmbeddedHeader {
  std::string name;
  std::string text;
};

/// Whether to stop at an object, as clCompileProgram does, or go on to an executable.
enum class BuildGoal : uint8_t { Object, Executable };

// Malformed options throw the Error that the corresponding API call specifies. All other trouble, a dead compiler
// included, is a failed BuildResult.
BuildResult buildSource(std::string_view source, std::span<const EmbeddedHeader> headers, std::string_view options,
                        const LanguageSupport& language, BuildGoal goal);
BuildResult buildSpirv(ByteView spirv, std::span<const SpecializationConstant> constants, std::string_view options,
                       const LanguageSupport& language, BuildGoal goal);
BuildResult linkBinaries(std::span<const SharedBinary> inputs, std::string_view options);

struct SpecializationConstantInfo {
  uint32_t id = 0;
  uint32_t size = 0;  ///< In bytes; 1 for a bool.
};

/// The constants that a module lets the application set. Needs no compiler. Throws CL_INVALID_VALUE unless the module
/// is a whole number of SPIR-V instructions; the build finds all other faults.
std::vector<SpecializationConstantInfo> inspectSpirv(ByteView spirv);

/// The container that CL_PROGRAM_BINARIES returns.
Bytes saveBinary(const ProgramBinary& binary);
/// Throws CL_INVALID_BINARY for anything that is not a whole container.
SharedBinary loadBinary(ByteView container);

enum class Backend : uint8_t { Cpu, Vulkan };

/// Device code for one kernel. `variant` and the result mean something only to the two halves of the back end.
/// Throws an Error that names the cause on failure.
Bytes generateCode(const ProgramBinary& program, const KernelInfo& kernel, Backend backend, ByteView variant);
/// What generateCode would return, if the cache has it. Never waits for a compiler.
std::optional<Bytes> cachedCode(const ProgramBinary& program, const KernelInfo& kernel, Backend backend,
                                ByteView variant);

/// Keeps what a back end has learnt about a kernel for later runs, in place of an earlier note on the same topic.
void storeNote(const ProgramBinary& program, const KernelInfo& kernel, ByteView topic, ByteView note);
std::optional<Bytes> cachedNote(const ProgramBinary& program, const KernelInfo& kernel, ByteView topic);

/// Says that builds may follow. If the cache is unlikely to serve them, a compiler starts now and gets ready while the
/// application sets itself up. It does not wait for that, never throws, and acts only on the first call.
void expectBuilds();
/// Ends the compilers that are idle.
void releaseCompilers();

}  // namespace tuff
