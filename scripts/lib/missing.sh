# shellcheck shell=bash disable=SC2154
# Says what a build would miss, of the things that scripts/dependencies does not install.

# Debian 12 and 13 have an older one, which could not read the presets.
require_cmake() {
  printf 'cmake_minimum_required(VERSION 4.4)\n' | cmake -P /dev/stdin &>/dev/null ||
    die "building needs CMake 4.4 or later; conda-forge and PyPI have it"
}

has_header() {
  local includes=("-I$prefix/include")
  if command -v llvm-config-19 >/dev/null; then includes+=("-I$(llvm-config-19 --includedir)"); fi
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" "${includes[@]}" -E -x c++ - &>/dev/null
}

# Fails, with a list, unless the programs and libraries that a build needs are installed.
require_build_tools() {
  local kind name description missing=()
  while read -r kind name description; do
    case $kind in
      program) command -v "$name" >/dev/null ;;
      header) has_header "$name" ;;
    esac || missing+=("$description (no $kind $name)")
  done <<'END'
program ninja Ninja
program pkg-config pkg-config
program clang-19 Clang 19
program llvm-config-19 LLVM 19
program ld.lld-19 LLD 19
program glslangValidator glslang
program clinfo clinfo
header llvm/IR/Module.h LLVM 19's development files
header clang/Frontend/CompilerInstance.h Clang 19's development files
header LLVMSPIRVLib/LLVMSPIRVLib.h SPIRV-LLVM-Translator 19
header spirv-tools/libspirv.h SPIRV-Tools
header spirv/unified1/spirv.hpp11 SPIRV-Headers, 2025 or later
header CL/cl_function_types.h OpenCL headers, 2024.10 or later, and an ICD loader
header CL/opencl.hpp OpenCL C++ bindings
header vulkan/vulkan_core.h Vulkan headers
header vk_mem_alloc.h Vulkan Memory Allocator
header fmt/format-inl.h {fmt}
header xxhash.h xxHash
header mpfr.h MPFR
header catch2/catch_test_macros.hpp Catch2 3
END
  [ ${#missing[@]} != 0 ] || return 0
  say "dependencies are installed for you on Debian 12 and 13 only. This system lacks:"
  printf '  - %s\n' "${missing[@]}" >&2
  die "install them with your package manager, or into $prefix"
}
