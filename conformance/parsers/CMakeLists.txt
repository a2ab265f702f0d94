# The parsers are compiled again here, so that they alone carry the instrumentation.
file(GLOB parsers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/compiler/client/*.cpp" "${PROJECT_SOURCE_DIR}/support/*.cpp"
  "${PROJECT_SOURCE_DIR}/runtime/printf/*.cpp")
add_executable(tuff-fuzz-parsers EXCLUDE_FROM_ALL fuzz_parsers.cpp samples.cpp ${parsers})
set_target_properties(tuff-fuzz-parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(tuff-fuzz-parsers PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(tuff-fuzz-parsers PRIVATE fmt_headers opencl_headers spirv_headers xxhash_headers)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(tuff-fuzz-parsers PRIVATE -O1 -gline-tables-only ${sanitizers})
target_link_options(tuff-fuzz-parsers PRIVATE ${sanitizers})

add_executable(tuff-mutate EXCLUDE_FROM_ALL mutate_programs.cpp)
target_link_libraries(tuff-mutate PRIVATE tuff_compiler_client opencl_bindings)
target_compile_definitions(tuff-mutate PRIVATE "TUFF_SAMPLE_PROGRAM=\"${CMAKE_CURRENT_SOURCE_DIR}/sample_program.cl\"")
