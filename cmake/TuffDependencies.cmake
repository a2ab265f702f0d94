# Finds the outside libraries and wraps each in a target.

if(DEFINED ENV{TUFF_DEPENDENCIES})
  set(dependencyRoot "$ENV{TUFF_DEPENDENCIES}")
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(dependencyRoot "$ENV{XDG_CACHE_HOME}/tuff-dependencies")
else()
  set(dependencyRoot "$ENV{HOME}/.cache/tuff-dependencies")
endif()
set(TUFF_DEPENDENCIES "${dependencyRoot}" CACHE PATH "The folder that scripts/dependencies fills")
list(APPEND CMAKE_PREFIX_PATH "${TUFF_DEPENDENCIES}/usr")

set(TUFF_LLVM 19 CACHE STRING "The release of LLVM, Clang's libraries and the SPIR-V translator: 19 or 22")
list(APPEND CMAKE_PREFIX_PATH /usr/lib/llvm-${TUFF_LLVM})

find_package(Threads REQUIRED)
find_package(LLVM ${TUFF_LLVM}.1 REQUIRED CONFIG)
find_package(Clang REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/clang")
find_program(TUFF_CLANG clang HINTS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
# GCC finds LLD here.
add_link_options("-B${LLVM_TOOLS_BINARY_DIR}")

# tuff_headers(TARGET HEADER): a target for the include folder that holds HEADER.
function(tuff_headers target header)
  find_path(${target}_INCLUDE_DIR "${header}" REQUIRED)
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE "${${target}_INCLUDE_DIR}")
endfunction()

tuff_headers(fmt_headers fmt/format-inl.h)
tuff_headers(xxhash_headers xxhash.h)
tuff_headers(spirv_headers spirv/unified1/spirv.hpp11)
tuff_headers(vulkan_headers vulkan/vulkan_core.h)
tuff_headers(opencl_headers CL/cl_icd.h)
target_compile_definitions(opencl_headers INTERFACE
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_1_APIS
  CL_USE_DEPRECATED_OPENCL_2_2_APIS)

find_library(OPENCL_LOADER OpenCL REQUIRED)
add_library(opencl_loader INTERFACE)
target_link_libraries(opencl_loader INTERFACE opencl_headers "${OPENCL_LOADER}")

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# LLVM includes <ciso646>, and GCC sees overruns in its small vectors that cannot happen.
target_compile_options(llvm_headers INTERFACE -Wno-cpp -Wno-array-bounds)

find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
add_library(spirv_tools INTERFACE)
target_link_libraries(spirv_tools INTERFACE spirv_headers "${SPIRV_TOOLS_LIBRARY}")

# A process may hold one copy of LLVM only, so a shared translator implies the shared LLVM and Clang.
tuff_headers(spirv_translator LLVMSPIRVLib/LLVMSPIRVLib.h)
find_library(SPIRV_TRANSLATOR_LIBRARY NAMES libLLVMSPIRVLib.a LLVMSPIRVLib NAMES_PER_DIR REQUIRED)
add_library(llvm_libraries INTERFACE)
add_library(clang_libraries INTERFACE)
if(SPIRV_TRANSLATOR_LIBRARY MATCHES "\\.a$")
  llvm_map_components_to_libnames(llvmComponents
    analysis bitreader bitwriter codegen core demangle irreader linker native passes targetparser transformutils)
  target_link_libraries(llvm_libraries INTERFACE llvm_headers ${llvmComponents})
  # Clang's exported targets would bring in the shared LLVM, so its archives are named by path.
  set(clangParts CodeGen Frontend Driver Parse Serialization Sema APINotes Edit Analysis ASTMatchers AST Lex Basic Support)
  if(LLVM_VERSION_MAJOR GREATER_EQUAL 22)
    list(APPEND clangParts AnalysisLifetimeSafety Options)
  endif()
  foreach(part IN LISTS clangParts)
    target_link_libraries(clang_libraries INTERFACE "${LLVM_LIBRARY_DIR}/libclang${part}.a")
  endforeach()
  llvm_map_components_to_libnames(clangComponents
    coverage extensions frontenddriver frontendhlsl frontendoffloading frontendopenmp lto option windowsdriver)
  target_link_libraries(clang_libraries INTERFACE ${clangComponents} llvm_libraries)
else()
  target_link_libraries(llvm_libraries INTERFACE llvm_headers LLVM)
  target_link_libraries(clang_libraries INTERFACE clang-cpp llvm_libraries)
endif()
target_link_libraries(spirv_translator INTERFACE "${SPIRV_TRANSLATOR_LIBRARY}" llvm_libraries)

# Khronos's C++ bindings, for the programs that use OpenCL as an application does.
tuff_headers(opencl_bindings CL/opencl.hpp)
target_compile_definitions(opencl_bindings INTERFACE
  CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(opencl_bindings INTERFACE opencl_loader)
