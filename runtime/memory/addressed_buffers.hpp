#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace tuff {

class Memory;

/// A context's buffers whose device addresses the application may hold (cl_ext_buffer_device_address). A launch looks
/// its pointers up here, to keep their buffers alive and coherent.
class AddressedBuffers {
 public:
  void add(uint32_t slot, uint64_t address, const std::shared_ptr<Memory>& buffer);
  /// The buffer into which `address` points on that device, or null.
  [[nodiscard]] std::shared_ptr<Memory> find(uint32_t slot, uint64_t address) const;

 private:
  mutable std::mutex mutex_;
  /// Several may use the same memory of the application's.
  std::multimap<std::pair<uint32_t, uint64_t>, std::weak_ptr<Memory>> buffers_;
  size_t sizeToPruneAt_ = 0;
};

}  // namespace tuff
