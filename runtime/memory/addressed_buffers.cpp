#include "runtime/memory/addressed_buffers.hpp"

#include "runtime/memory/memory.hpp"

namespace tuff {

void AddressedBuffers::add(uint32_t slot, uint64_t address, const std::shared_ptr<Memory>& buffer) {
  const std::lock_guard lock(mutex_);
  if (buffers_.size() >= sizeToPruneAt_) {
    std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
    sizeToPruneAt_ = 2 * buffers_.size() + 16;
  }
  buffers_.emplace(std::pair(slot, address), buffer);
}

std::shared_ptr<Memory> AddressedBuffers::find(uint32_t slot, uint64_t address) const {
  std::shared_ptr<Memory> buffer;  // If this is its last reference, it must go after the lock.
  const std::lock_guard lock(mutex_);
  // Released buffers may have lain where this one now does.
  for (auto entry = buffers_.upper_bound({slot, address}); entry != buffers_.begin();) {
    const auto [entrySlot, start] = (--entry)->first;
    if (entrySlot != slot) break;
    buffer = entry->second.lock();
    if (buffer) return address - start < buffer->size() ? buffer : nullptr;
  }
  return nullptr;
}

}  // namespace tuff
