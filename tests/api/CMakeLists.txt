tuff_test(api_tests tuff_test_support)
target_compile_definitions(api_tests PRIVATE CL_ENABLE_BETA_EXTENSIONS)
set_source_files_properties(features_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "TUFF_FEATURES_PAGE=\"${PROJECT_SOURCE_DIR}/docs/features.md\"")
