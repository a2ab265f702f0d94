#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/platform/platform_device.hpp"

namespace tuff {

/// A context's allocations that the application knows by their address: shared virtual memory and unified shared
/// memory. The host and the devices that have them see the same bytes, so they need no coherence.
class SharedMemory {
 public:
  /// What the application said when it allocated unified shared memory.
  struct Origin {
    cl_uint type = 0;  ///< Zero for shared virtual memory.
    cl_device_id device = nullptr;
    cl_bitfield flags = 0;
  };
  struct Block {
    std::byte* base = nullptr;
    uint64_t size = 0;
    Origin origin;

    [[nodiscard]] uint64_t sizeFrom(const void* pointer) const {
      return base + size - static_cast<const std::byte*>(pointer);
    }
  };

  /// Throws unless the device allows the size, and `alignment` is a power of two or zero.
  void* allocate(Device& device, uint64_t size, uint64_t alignment, const Origin& origin);
  /// Throws CL_INVALID_VALUE unless `pointer` is null or the start of a block.
  void free(const void* pointer);
  /// The block that `pointer` points into.
  [[nodiscard]] std::optional<Block> find(const void* pointer) const;

 private:
  struct Entry {
    Block block;
    std::unique_ptr<Allocation> allocation;
  };

  mutable std::mutex mutex_;
  std::map<const void*, Entry> entries_;
};

}  // namespace tuff
