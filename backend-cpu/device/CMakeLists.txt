tuff_library(tuff_cpu_device USES tuff_runtime tuff_cpu_variants USES_PRIVATELY tuff_cpu_inspect tuff_cpu_host)
target_link_libraries(tuff_cpu_device PRIVATE
  "${LLVM_LIBRARY_DIR}/libLLVMTargetParser.a" "${LLVM_LIBRARY_DIR}/libLLVMSupport.a")
