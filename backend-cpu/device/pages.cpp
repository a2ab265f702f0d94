#include "backend-cpu/device/pages.hpp"

#include <sys/mman.h>

#include <cstdint>

#include "support/bytes.hpp"

namespace tuff::cpu {
namespace {

/// A multiple of every system's page size.
constexpr size_t granule = 64 << 10;

}  // namespace

Pages::~Pages() {
  if (size_ > 0) munmap(data_, size_);
}

Pages Pages::small(size_t size) {
  size = roundUp(size, granule);
  void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return data == MAP_FAILED ? Pages() : Pages(static_cast<std::byte*>(data), size);
}

Pages Pages::huge(size_t size) {
  // A short tail stays in small pages; one that fills most of a huge page gets all of it.
  size = roundUp(size, size % hugeSize >= hugeSize / 2 ? hugeSize : granule);
  Pages pages = small(size + hugeSize);
  if (!pages) return pages;

  const auto address = reinterpret_cast<uintptr_t>(pages.data_);
  const Pages before(pages.data_, roundUp(address, hugeSize) - address);
  const Pages after(pages.data_ + before.size_ + size, hugeSize - before.size_);
  pages.data_ += before.size_;
  pages.size_ = size;
  madvise(pages.data_, size, MADV_HUGEPAGE);
  return pages;
}

Pages Pages::stack(size_t size) {
  Pages pages = small(size + granule);
  if (!pages || mprotect(pages.data_, granule, PROT_NONE) != 0) return {};
  madvise(pages.data_, pages.size_, MADV_NOHUGEPAGE);
  return pages;
}

}  // namespace tuff::cpu
