tuff_headers(vulkan_allocator_headers vk_mem_alloc.h)
# The loader is opened at run time, so nothing may refer to its symbols.
target_compile_definitions(vulkan_allocator_headers INTERFACE
  VK_NO_PROTOTYPES VMA_STATIC_VULKAN_FUNCTIONS=0 VMA_DYNAMIC_VULKAN_FUNCTIONS=1 VMA_STATS_STRING_ENABLED=0)
tuff_library(tuff_vulkan_device USES tuff_runtime
  USES_PRIVATELY tuff_vulkan_abi vulkan_headers vulkan_allocator_headers ${CMAKE_DL_LIBS})
