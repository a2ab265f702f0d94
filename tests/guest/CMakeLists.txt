tuff_test(guest_tests tuff_test_support Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(guest_tests PRIVATE
  "TUFF_DRIVER_FILE=\"${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libtuff.so\""
  "TUFF_COMPILER_FILE=\"${testCompiler}\"")
# The driver is to call the writev of faults_test.cpp.
target_link_options(guest_tests PRIVATE LINKER:--export-dynamic-symbol=writev)
