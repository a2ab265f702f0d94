#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/memory/storage.hpp"

namespace tuff {

/// How an image's pixels lie in its bytes. The layers of an array count as slices, in one dimension as in two.
struct ImageLayout {
  cl_image_format format{};
  uint32_t pixelSize = 0;
  Size3 size{1, 1, 1};
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
};

/// A strided region that the host has mapped.
struct Mapping {
  uint64_t offset = 0;
  Size3 extent{0, 1, 1};
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
  cl_map_flags flags = 0;
};

/// A buffer, an image or a pipe: a view of a Storage, which it owns unless it was made from another memory object.
class Memory final : public Object<cl_mem, ObjectKind::Memory, CL_INVALID_MEM_OBJECT> {
 public:
  struct Description {
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    std::vector<cl_mem_properties> properties;
    uint64_t size = 0;
    std::byte* applicationMemory = nullptr;  ///< With CL_MEM_USE_HOST_PTR.
    bool exposesAddress = false;             ///< With CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT.
    bool isInSharedMemory = false;
    Ref<Memory> parent;
    uint64_t offsetInParent = 0;
    std::optional<ImageLayout> image;
    cl_uint packetSize = 0;  ///< Of a pipe.
    cl_uint maxPackets = 0;
  };

  /// CL_MEM_IMMUTABLE_EXT, which the packaged Khronos headers may not have.
  static constexpr cl_mem_flags immutable = 1 << 6;

  static Ref<Memory> create(Context& context, Description description);
  Memory(Context& context, Description description);
  ~Memory() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] cl_mem_object_type type() const { return description_.type; }
  [[nodiscard]] cl_mem_flags flags() const { return description_.flags; }
  [[nodiscard]] uint64_t size() const { return description_.size; }
  [[nodiscard]] Memory* parent() const { return description_.parent.get(); }
  [[nodiscard]] bool isBuffer() const { return type() == CL_MEM_OBJECT_BUFFER; }
  [[nodiscard]] bool isPipe() const { return type() == CL_MEM_OBJECT_PIPE; }
  [[nodiscard]] bool isImage() const { return description_.image.has_value(); }
  [[nodiscard]] const ImageLayout& image() const { return *description_.image; }

  [[nodiscard]] bool isImmutable() const { return (flags() & immutable) != 0; }
  [[nodiscard]] bool kernelsMayWrite() const { return (flags() & (CL_MEM_READ_ONLY | immutable)) == 0; }
  /// Whether the application's memory is all the time the same as every device's.
  [[nodiscard]] bool isAlwaysOnHost() const {
    return parent() ? parent()->isAlwaysOnHost() : isImmutable() && description_.applicationMemory;
  }
  /// Throws CL_INVALID_OPERATION if no command may change it.
  void requireMutable() const;

  [[nodiscard]] Storage& storage() const { return *storage_; }
  [[nodiscard]] uint64_t offsetInStorage() const { return offsetInStorage_; }
  [[nodiscard]] uint64_t deviceAddress(Slot slot) const {
    return storage_->allocationOn(slot).deviceAddress() + offsetInStorage_;
  }

  /// Commands share the object, so it outlives its handle. Kernel arguments refer to it weakly, so they do not keep
  /// what the application has released. Only while the handle is valid.
  [[nodiscard]] const std::shared_ptr<Memory>& shared() const { return self_; }

  void addMapping(void* pointer, const Mapping& mapping);
  /// Throws CL_INVALID_VALUE unless `pointer` is mapped.
  Mapping removeMapping(void* pointer);
  [[nodiscard]] cl_uint mappingCount() const;

  DestructorCallbacks<cl_mem>& destructorCallbacks() { return destructorCallbacks_; }

 private:
  void dispose() override { std::exchange(self_, nullptr); }

  Ref<Context> context_;
  Description description_;
  std::optional<Storage> ownStorage_;
  Storage* storage_;
  uint64_t offsetInStorage_ = 0;
  std::shared_ptr<Memory> self_;
  mutable std::mutex mappingsMutex_;
  std::multimap<void*, Mapping> mappings_;
  DestructorCallbacks<cl_mem> destructorCallbacks_;
};

}  // namespace tuff
