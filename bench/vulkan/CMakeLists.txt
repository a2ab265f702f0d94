# Compares the first OpenCL device with hand-written GLSL, and CUDA if it is installed, on the same GPU.
find_package(Vulkan QUIET)
find_program(GLSLANG glslangValidator)
if(NOT Vulkan_FOUND OR NOT GLSLANG)
  message(STATUS "tuff-vulkan-bench is left out: it needs the Vulkan loader and glslangValidator")
  return()
endif()

file(GLOB shaders CONFIGURE_DEPENDS twins/*.comp)
foreach(shader IN LISTS shaders)
  cmake_path(GET shader STEM name)
  add_custom_command(OUTPUT "${name}.spv" DEPENDS "${shader}"
    COMMAND "${GLSLANG}" --quiet --target-env vulkan1.2 "${shader}" -o "${name}.spv")
  list(APPEND twins "${name}.spv")
endforeach()

add_executable(tuff-vulkan-bench main.cpp workloads.cpp opencl_runner.cpp vulkan_runner.cpp ${twins})
target_link_libraries(tuff-vulkan-bench PRIVATE bench_harness Vulkan::Vulkan)

find_package(CUDAToolkit 12.8 QUIET)
if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT twins.ptx DEPENDS twins/twins.cu
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -ptx "${CMAKE_CURRENT_SOURCE_DIR}/twins/twins.cu" -o twins.ptx)
  target_sources(tuff-vulkan-bench PRIVATE cuda_runner.cpp twins.ptx)
  target_link_libraries(tuff-vulkan-bench PRIVATE CUDA::cudart_static)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS HAS_CUDA)
endif()
