# Compiles each .clcpp file to bitcode, and embeds them all with an index of their functions.

set(bitcodeOptions
  --target=spir64 -x clcpp -cl-std=clc++2021 -cl-no-stdinc -emit-llvm -O2 "-I${PROJECT_SOURCE_DIR}"
  -fno-ident -fomit-frame-pointer -fno-strict-aliasing
  -Wall -Wextra -Werror=return-type -Wno-bitwise-instead-of-logical
  # The algorithms rely on each operation rounding as it is written.
  -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt
  # The back ends want scalar code without tables.
  -fno-vectorize -fno-slp-vectorize -fno-jump-tables
  # A program may pass a vector of which it has set only some components.
  -Xclang -no-enable-noundef-analysis
  # What is inlined and simplified here need not be for every kernel.
  -mllvm -inline-threshold=5000)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.clcpp)
set(bitcodeFiles)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "clcpp$" "bc" bitcode "${CMAKE_CURRENT_BINARY_DIR}/${source}")
  cmake_path(GET bitcode PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${bitcode}"
    COMMAND "${TUFF_CLANG}" ${bitcodeOptions} -MD -MF "${bitcode}.d" -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
      -o "${bitcode}"
    DEPENDS "${source}" DEPFILE "${bitcode}.d" COMMENT "Building builtins/${source}" VERBATIM)
  list(APPEND bitcodeFiles "${bitcode}")
endforeach()
add_custom_target(tuff_bitcode DEPENDS ${bitcodeFiles})

set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_library.cpp")
add_custom_command(OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DTOOLS=${LLVM_TOOLS_BINARY_DIR}" "-DFILES=${bitcodeFiles}" "-DOUTPUT=${embedded}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${bitcodeFiles} COMMENT "Indexing the builtins" VERBATIM)

# The headers that the host shares with the library.
tuff_library(tuff_builtin_headers)

add_library(tuff_builtins STATIC "${embedded}")
target_link_libraries(tuff_builtins PUBLIC tuff_builtin_headers)
add_dependencies(tuff_builtins tuff_bitcode)
