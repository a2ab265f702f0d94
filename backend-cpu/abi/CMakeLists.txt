tuff_library(tuff_cpu_abi USES tuff_support)
