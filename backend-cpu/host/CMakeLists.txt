# tuffc may hold the shared LLVM and the driver never does, so each user links the LLVM that suits it.
tuff_library(tuff_cpu_host USES tuff_cpu_abi USES_PRIVATELY llvm_headers)
