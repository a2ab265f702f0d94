#pragma once

#include <cstddef>
#include <utility>

namespace tuff::cpu {

/// Anonymous memory that takes up room only once it is touched.
class Pages {
 public:
  static constexpr size_t hugeSize = size_t{2} << 20;

  Pages() = default;
  Pages(Pages&& other) noexcept : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages();

  // Each gives at least `size` bytes, or none if the system refuses.

  static Pages small(size_t size);
  /// Starts at a huge page, and asks for them: they are several times quicker to touch for the first time.
  static Pages huge(size_t size);
  /// Has an inaccessible zone at its low end.
  static Pages stack(size_t size);

  explicit operator bool() const { return data_ != nullptr; }
  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  Pages(std::byte* data, size_t size) : data_(data), size_(size) {}

  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace tuff::cpu
