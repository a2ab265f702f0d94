tuff_library(tuff_differential USES tuff_support opencl_loader USES_PRIVATELY ${CMAKE_DL_LIBS})
set_source_files_properties(reference.cpp PROPERTIES COMPILE_DEFINITIONS
  "TUFF_CLANG=\"${TUFF_CLANG}\";TUFF_REFERENCE_BUILTINS=\"${CMAKE_CURRENT_SOURCE_DIR}/reference_builtins.cl\"")
