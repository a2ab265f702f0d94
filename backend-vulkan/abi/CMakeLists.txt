tuff_library(tuff_vulkan_abi USES tuff_support)
