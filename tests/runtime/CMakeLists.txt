# The entry points are linked in, ahead of the ICD loader's, so that they can be given devices that the tests control.
tuff_test(runtime_tests tuff_icd tuff_test_support)
# allocation_failure_test.cpp stands between Tuff and operator new.
target_link_options(runtime_tests PRIVATE LINKER:--wrap=_Znwm)
set_source_files_properties(allocation_failure_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "TUFF_COMPILER_FILE=\"${testCompiler}\"")
