tuff_library(tuff_cpu_loader USES tuff_support)
