// The code of Vulkan Memory Allocator, which comes as a header.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
