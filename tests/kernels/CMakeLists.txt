tuff_test(kernel_tests tuff_test_support tuff_differential)
set_source_files_properties(differential_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "TUFF_KERNEL_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
