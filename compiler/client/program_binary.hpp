// What the compiler makes of a program. ProgramUnit and its parts are stored in binaries that every later release
// must load, so their members may be added to at the end, but never removed or reordered.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/client/reflection.hpp"
#include "support/bytes.hpp"
#include "support/digest.hpp"

namespace tuff {

struct SpecializationConstant {
  uint32_t id = 0;
  uint64_t value = 0;
};

/// The options that still matter once a program is SPIR-V.
struct CodeSettings {
  bool noSignedZeros = false;
  bool finiteMath = false;
  bool unsafeMath = false;
  bool allowsContraction = false;  ///< Of any product and sum, and not only those within one expression.
  bool correctlyRoundedDivideAndSqrt = false;
  bool uniformWorkGroups = false;
  bool disablesOptimization = false;
  bool debugInformation = false;
};

struct ArgumentDeclaration {
  std::string name;
  std::string typeName;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier typeQualifiers = CL_KERNEL_ARG_TYPE_NONE;
};

/// What the source says of a kernel and SPIR-V does not keep.
struct KernelDeclaration {
  std::string name;
  std::string attributes;
  std::vector<ArgumentDeclaration> arguments;
};

/// The result of compiling one source, or one module that the application gave.
struct ProgramUnit {
  Bytes spirv;
  CodeSettings settings;
  std::vector<SpecializationConstant> constants;
  std::vector<KernelDeclaration> declarations;  ///< Empty unless it came from source.
};

/// A compiled object, a library or an executable. Linking gathers units, and leaves each as it is.
struct ProgramBinary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<ProgramUnit> units;
  Digest digest{};        ///< Of the units.
  Reflection reflection;  ///< Executables only.
};
using SharedBinary = std::shared_ptr<const ProgramBinary>;

}  // namespace tuff
