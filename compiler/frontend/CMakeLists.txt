set(precompiled precompiled_llvm)
tuff_library(tuff_compiler_frontend USES tuff_compiler_client llvm_libraries USES_PRIVATELY clang_libraries)

find_file(OPENCL_BASE_HEADER opencl-c-base.h
  HINTS "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include" NO_DEFAULT_PATH REQUIRED)
set_source_files_properties(source_files.cpp PROPERTIES
  COMPILE_DEFINITIONS "TUFF_OPENCL_BASE_HEADER=\"${OPENCL_BASE_HEADER}\"" OBJECT_DEPENDS "${OPENCL_BASE_HEADER}")
