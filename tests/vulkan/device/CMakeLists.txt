tuff_test(vulkan_device_tests tuff_vulkan_device tuff_vulkan_abi vulkan_headers)
target_compile_definitions(vulkan_device_tests PRIVATE "TUFF_COMPILER_FILE=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tuffc\"")
add_dependencies(vulkan_device_tests tuffc)
