tuff_test(cpu_device_tests tuff_cpu_device tuff_cpu_host)

# The loader's tests link a real object file.
set(object "${CMAKE_CURRENT_BINARY_DIR}/loadable.o")
add_custom_command(OUTPUT "${object}" DEPENDS loadable.c
  COMMAND "${TUFF_CLANG}" -O1 -fPIC -fno-builtin -c "${CMAKE_CURRENT_SOURCE_DIR}/loadable.c" -o "${object}")
set_source_files_properties(loader_test.cpp PROPERTIES
  OBJECT_DEPENDS "${object}" COMPILE_DEFINITIONS "TUFF_LOADABLE_OBJECT=\"${object}\"")
