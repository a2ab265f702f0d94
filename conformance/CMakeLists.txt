add_subdirectory(accuracy)
add_subdirectory(fuzzer)
add_subdirectory(parsers)

add_library(launch_layer MODULE applications/launch_layer.cpp)
target_link_libraries(launch_layer PRIVATE opencl_headers)
