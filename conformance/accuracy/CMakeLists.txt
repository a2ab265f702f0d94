# The references and the judging, which tests/math shares.
add_library(tuff_accuracy STATIC format.cpp functions.cpp judge.cpp sampling.cpp)
target_include_directories(tuff_accuracy PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(tuff_accuracy PUBLIC opencl_headers tuff_support)

add_executable(tuff-accuracy main.cpp sieve.cpp)
target_link_libraries(tuff-accuracy PRIVATE tuff_accuracy opencl_bindings)
