// The file format of program binaries, which docs/compiler.md describes.
#pragma once

#include <optional>

#include "compiler/client/program_binary.hpp"

namespace tuff {

/// Members may be added at the end. The version changes only if a release that skipped them would go wrong.
struct Container {
  uint32_t version = 1;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<ProgramUnit> units;
  Digest compiler{};  ///< The identity of the compiler that made the reflection, which is of no use to another.
  Bytes reflection;
};

Bytes packContainer(const Container& container);

/// Whether the bytes begin as a container does.
bool isContainer(ByteView bytes);

/// Whether they begin as LLVM's bitcode does, and so may be the SPIR that applications also give as a binary.
bool isSpir(ByteView bytes);

/// Throws CL_INVALID_BINARY for anything that is not a whole container of a version that this release knows.
Container unpackContainer(ByteView bytes);

}  // namespace tuff
