# An ordinary OpenCL program: it uses nothing of the driver, and runs on any platform.
tuff_precompile(precompiled_bench USES opencl_bindings HEADERS <CL/opencl.hpp>)
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
list(FILTER harness EXCLUDE REGEX "/main\\.cpp$")
add_library(bench_harness OBJECT ${harness})
target_include_directories(bench_harness PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_harness PUBLIC opencl_bindings tuff_accuracy tuff_support)
target_precompile_headers(bench_harness REUSE_FROM precompiled_bench)

file(GLOB sources CONFIGURE_DEPENDS harness/main.cpp kernels/*.cpp assorted/*.cpp unseen/*.cpp features/*.cpp math/*.cpp
  libraries/*.cpp overhead/*.cpp)
add_executable(tuff-bench ${sources})
target_link_libraries(tuff-bench PRIVATE bench_harness)
target_precompile_headers(tuff-bench REUSE_FROM precompiled_bench)
# Intel's runtime brings a newer libstdc++, and silently vanishes if the system's is loaded first.
target_link_options(tuff-bench PRIVATE -static-libstdc++ -static-libgcc)
# Kernels are read when the program runs, so editing one needs no build.
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/sources" SYMBOLIC)

add_executable(tuff-peak peak/main.cpp)
target_compile_options(tuff-peak PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(tuff-peak PRIVATE tuff_support Threads::Threads)

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/vulkan/CMakeLists.txt")
  add_subdirectory(vulkan)
endif()
