# libFuzzer needs Clang. The parsers are compiled again here, so that they alone carry the instrumentation.
file(GLOB parsers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/compiler/client/*.?pp" "${PROJECT_SOURCE_DIR}/support/*.?pp"
  "${PROJECT_SOURCE_DIR}/runtime/printf/*.?pp" fuzz_parsers.cpp samples.?pp)
set(headers fmt_headers opencl_headers spirv_headers xxhash_headers)
list(TRANSFORM headers REPLACE ".+" "-idirafter$<TARGET_PROPERTY:\\0,INTERFACE_INCLUDE_DIRECTORIES>")
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-libgcc-file-name OUTPUT_VARIABLE gccLibrary)
cmake_path(GET gccLibrary PARENT_PATH gccFolder)
set(fuzzer "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tuff-fuzz-parsers")
add_custom_command(OUTPUT "${fuzzer}" DEPENDS ${parsers}
  COMMAND "${TUFF_CLANG}" --driver-mode=g++ "--gcc-install-dir=${gccFolder}" -std=c++${CMAKE_CXX_STANDARD} -O1 -g1
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all "-I${PROJECT_SOURCE_DIR}" ${headers}
    -DCL_TARGET_OPENCL_VERSION=300 "$<FILTER:${parsers},INCLUDE,cpp$>" -o "${fuzzer}"
  COMMENT "Building tuff-fuzz-parsers" COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(tuff-fuzz-parsers DEPENDS "${fuzzer}")

add_executable(tuff-mutate EXCLUDE_FROM_ALL mutate_programs.cpp)
target_link_libraries(tuff-mutate PRIVATE tuff_compiler_client opencl_bindings)
target_compile_definitions(tuff-mutate PRIVATE "TUFF_SAMPLE_PROGRAM=\"${CMAKE_CURRENT_SOURCE_DIR}/sample_program.cl\"")
