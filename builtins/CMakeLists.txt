# Compiles each .clcpp file to bitcode, and embeds them all with an index of their functions.

set(bitcodeOptions
  --target=spir64 -x clcpp -cl-std=clc++2021 -cl-no-stdinc -emit-llvm -O2 -Wall -Wextra -Werror=return-type
  -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -fno-strict-aliasing -fno-convergent-functions
  -fno-vectorize -fno-slp-vectorize -fno-jump-tables -fno-ident -fomit-frame-pointer -Xclang -no-enable-noundef-analysis
  -Wno-bitwise-instead-of-logical "-I${PROJECT_SOURCE_DIR}")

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
