tuff_test(debugging_tests tuff_test_support)
set_source_files_properties(tools_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "TUFFC=\"$<TARGET_FILE:tuffc>\";TUFF_TEST_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}/runs\"")
