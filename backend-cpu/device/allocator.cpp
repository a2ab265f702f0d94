#include "backend-cpu/device/allocator.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "support/error.hpp"

namespace tuff::cpu {
namespace {

constexpr size_t alignment = 128;
constexpr size_t largeSize = Pages::hugeSize / 2;
constexpr size_t maxSpareCount = 16;

/// Kernels written for GPUs often read a little past the end of a buffer, and get away with it there.
constexpr size_t slack = 128;

/// Huge pages are physically contiguous, so equal indices of buffers that start on one would compete for the same
/// cache sets, and loads would be mistaken for the stores before them. Successive buffers start apart, both within
/// a small page and within a way of the second-level cache.
constexpr size_t staggerRange = 64 << 10;
size_t stagger(unsigned number) { return 4096 + number % 10 * (4096 + 13 * alignment); }

/// A kernel can hold a table in registers only if it lies within one page.
size_t alignmentFor(size_t size) { return size <= 1024 ? std::max(alignment, std::bit_ceil(size)) : alignment; }

class SmallAllocation final : public HostAllocation {
 public:
  explicit SmallAllocation(size_t size)
      : HostAllocation(static_cast<std::byte*>(
            std::aligned_alloc(alignmentFor(size), roundUp(size + slack, alignmentFor(size))))) {
    require(hostPointer() != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE, "no memory is left for {} bytes", size);
  }
  ~SmallAllocation() override { std::free(hostPointer()); }
};

}  // namespace

class Allocator::LargeAllocation final : public HostAllocation {
 public:
  LargeAllocation(Allocator& allocator, Pages pages, size_t offset)
      : HostAllocation(pages.data() + offset), allocator_(allocator), pages_(std::move(pages)) {}
  ~LargeAllocation() override { allocator_.keepSpare(std::move(pages_)); }

 private:
  Allocator& allocator_;
  Pages pages_;
};

Allocator::Allocator(size_t spareLimit) : spareLimit_(spareLimit) { spares_.reserve(maxSpareCount); }

std::unique_ptr<Allocation> Allocator::allocate(uint64_t size) {
  if (size < largeSize) return std::make_unique<SmallAllocation>(size);
  require(size < SIZE_MAX / 2, CL_MEM_OBJECT_ALLOCATION_FAILURE, "{} bytes exceed the address space", size);

  const size_t needed = size + staggerRange;
  Pages pages = takeSpare(needed);
  if (!pages) pages = Pages::huge(needed);
  if (!pages) {
    dropSpares();
    pages = Pages::huge(needed);
  }
  require(bool{pages}, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system refused {} bytes of memory", size);
  return std::make_unique<LargeAllocation>(*this, std::move(pages), stagger(largeCount_++));
}

Pages Allocator::takeSpare(size_t size) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return {};
  const auto fits = [&](const Pages& spare) {
    return spare.size() >= size && spare.size() - size <= std::max(size / 4, largeSize);
  };
  const auto newest = std::find_if(spares_.rbegin(), spares_.rend(), fits);
  if (newest == spares_.rend()) return {};
  Pages pages = std::move(*newest);
  spares_.erase(std::next(newest).base());
  return pages;
}

void Allocator::keepSpare(Pages pages) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || pages.size() > spareLimit_) return;
  size_t total = pages.size();
  for (const Pages& spare : spares_) total += spare.size();
  while (total > spareLimit_ || spares_.size() == maxSpareCount) {
    total -= spares_.front().size();
    spares_.erase(spares_.begin());
  }
  spares_.push_back(std::move(pages));
}

void Allocator::dropSpares() {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) spares_.clear();
}

}  // namespace tuff::cpu
