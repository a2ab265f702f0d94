# Each source is a whole OpenCL application: matrix_product.cpp becomes example-matrix-product.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  string(REPLACE _ - name "example-${name}")
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE opencl_bindings)
endforeach()
