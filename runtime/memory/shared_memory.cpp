#include "runtime/memory/shared_memory.hpp"

#include "runtime/platform/limits.hpp"
#include "support/error.hpp"

namespace tuff {

void* SharedMemory::allocate(Device& device, uint64_t size, uint64_t alignment, const Origin& origin) {
  const uint64_t limit = device.capabilities().maxAllocationSize;
  require(size > 0 && size <= limit, CL_INVALID_BUFFER_SIZE, "the size must be from 1 to {} bytes, not {}", limit,
          size);
  require((alignment & (alignment - 1)) == 0, CL_INVALID_VALUE, "the alignment {} is not a power of two", alignment);
  const uint64_t slack = alignment > limits::alignment ? alignment - limits::alignment : 0;
  std::unique_ptr<Allocation> allocation = device.allocate(size + slack);
  auto* base = reinterpret_cast<std::byte*>(roundUp(allocation->deviceAddress(), slack + limits::alignment));
  const std::lock_guard lock(mutex_);
  entries_.emplace(base, Entry{{base, size, origin}, std::move(allocation)});
  return base;
}

void SharedMemory::free(const void* pointer) {
  const std::lock_guard lock(mutex_);
  require(!pointer || entries_.erase(pointer) > 0, CL_INVALID_VALUE, "{} is not the start of an allocation", pointer);
}

std::optional<SharedMemory::Block> SharedMemory::find(const void* pointer) const {
  const std::lock_guard lock(mutex_);
  const auto after = entries_.upper_bound(pointer);
  if (after == entries_.begin()) return std::nullopt;
  const Block& block = std::prev(after)->second.block;
  return std::less<const void*>()(pointer, block.base + block.size) ? std::optional(block) : std::nullopt;
}

}  // namespace tuff
