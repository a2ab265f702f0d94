add_subdirectory(accuracy)
add_subdirectory(fuzzer)
add_subdirectory(parsers)

add_library(launch_layer MODULE applications/launch_layer.cpp)
target_link_libraries(launch_layer PRIVATE opencl_headers)

find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute.hpp)
if(BOOST_COMPUTE_INCLUDE_DIR)
  add_executable(boost_compute EXCLUDE_FROM_ALL applications/boost_compute.cpp)
  target_include_directories(boost_compute SYSTEM PRIVATE "${BOOST_COMPUTE_INCLUDE_DIR}")
  target_link_libraries(boost_compute PRIVATE opencl_loader)
endif()
