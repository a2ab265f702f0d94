tuff_library(tuff_cpu_loader USES tuff_support USES_PRIVATELY llvm_headers)
# LLVM asserts in its headers what no longer holds once an allocation has failed.
target_compile_definitions(tuff_cpu_loader PRIVATE NDEBUG)
set_target_properties(tuff_cpu_loader PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# The archives are named by path, so that the driver gets none of the shared libraries that LLVM's targets bring.
foreach(part JITLink OrcShared OrcTargetProcess Object Option BinaryFormat TargetParser Support Demangle)
  target_link_libraries(tuff_cpu_loader PRIVATE "${LLVM_LIBRARY_DIR}/libLLVM${part}.a")
endforeach()
