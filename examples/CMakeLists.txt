# Each source is a whole OpenCL application: matrix_product.cpp becomes example-matrix-product.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  string(REPLACE _ - name "example-${name}")
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE opencl_bindings)
endforeach()
# The packages hold this one, and need no C++ library.
target_link_options(example-matrix-product PRIVATE -static-libstdc++ -static-libgcc)

find_package(PkgConfig REQUIRED)
pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET GLOBAL ompi-c)
if(OPEN_MPI_FOUND)
  add_executable(example-halo-exchange mpi/halo_exchange.cpp)
  target_compile_definitions(example-halo-exchange PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(example-halo-exchange PRIVATE opencl_bindings PkgConfig::OPEN_MPI)
endif()
