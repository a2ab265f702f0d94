tuff_library(tuff_test_support USES opencl_loader Catch2::Catch2)
set_source_files_properties(test_device.cpp PROPERTIES COMPILE_DEFINITIONS "TUFF_BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")
add_dependencies(tuff_test_support tuff tuffc)
