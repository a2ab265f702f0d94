tuff_test(compiler-tests tuff_ir_test_support tuff_compiler_server tuff_runtime spirv_tools)
target_compile_definitions(compiler-tests PRIVATE
  TUFFC="$<TARGET_FILE:tuffc>" TUFF_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
add_dependencies(compiler-tests tuffc)
