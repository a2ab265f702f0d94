#include "support/serialize.hpp"

#include <bit>
#include <cstring>

#include "support/error.hpp"

namespace tuff::serialization {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored little-endian");

using Size = uint32_t;

Size storedSize(size_t size) {
  require(size <= UINT32_MAX, CL_OUT_OF_RESOURCES, "{} bytes are too many to store", size);
  return static_cast<Size>(size);
}

}  // namespace

void Writer::write(const std::string& text) {
  writeSize(text.size());
  append(text.data(), text.size());
}

void Writer::append(const void* data, size_t size) {
  const auto* first = static_cast<const std::byte*>(data);
  bytes_.insert(bytes_.end(), first, first + size);
}

void Writer::writeSize(size_t size) { write(storedSize(size)); }

size_t Writer::beginAggregate() {
  writeSize(0);
  return bytes_.size();
}

void Writer::endAggregate(size_t start) {
  const Size size = storedSize(bytes_.size() - start);
  std::memcpy(&bytes_[start - sizeof size], &size, sizeof size);
}

void Reader::read(bool& truth) { truth = take(1)[0] != std::byte{0}; }

void Reader::read(std::string& text) { text = asText(take(readSize(1))); }

ByteView Reader::take(size_t size) {
  require(size <= rest_.size(), CL_INVALID_BINARY, "the data ends too soon");
  const ByteView taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

void Reader::extract(void* data, size_t size) {
  if (size != 0) std::memcpy(data, take(size).data(), size);
}

size_t Reader::readSize(size_t elementSize) {
  Size size = 0;
  read(size);
  require(size <= rest_.size() / elementSize, CL_INVALID_BINARY, "the data ends too soon");
  return size;
}

}  // namespace tuff::serialization
