#include "compiler/client/printf_record.hpp"

#include <algorithm>
#include <cstring>

namespace tuff {
namespace {

template <class T>
bool take(ByteView& bytes, T& value) {
  if (bytes.size() < sizeof value) return false;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes = bytes.subspan(sizeof value);
  return true;
}

bool hasValidElementSize(const PrintfItem& item) {
  const unsigned size = item.elementSize;
  switch (item.kind) {
    case PrintfKind::Integer:     return size == 1 || size == 2 || size == 4 || size == 8;
    case PrintfKind::Float:       return size == 2 || size == 4 || size == 8;
    case PrintfKind::Pointer:     return size == 8;
    case PrintfKind::Text:        return size == 1;
    case PrintfKind::StringIndex: return size == 4;
  }
  return false;
}

}  // namespace

PrintfReader::PrintfReader(ByteView buffer, std::span<const std::string> strings) : strings_(strings) {
  PrintfHeader header;
  if (take(buffer, header)) records_ = buffer.first(std::min<size_t>({header.used, header.capacity, buffer.size()}));
}

bool PrintfReader::next(PrintfCall& call) {
  ByteView rest = records_;
  uint32_t size = 0;
  if (!take(rest, size) || size < sizeof size || size > records_.size()) return false;
  ByteView record = rest.first(size - sizeof size);

  PrintfArgument format;
  if (!takeItem(record, format) || format.kind != PrintfKind::Text) return false;
  call.format = asText(format.data);
  call.arguments.clear();
  while (!record.empty())
    if (!takeItem(record, call.arguments.emplace_back())) return false;
  records_ = records_.subspan(size);
  return true;
}

bool PrintfReader::takeItem(ByteView& record, PrintfArgument& argument) const {
  PrintfItem item{};
  if (!take(record, item) || !hasValidElementSize(item)) return false;
  const size_t size = size_t{item.elementSize} * item.elementCount;
  if (roundUp(size, 4) > record.size() || (size == 0 && item.kind != PrintfKind::Text)) return false;
  argument = {item.kind, item.elementSize, record.first(size)};
  record = record.subspan(roundUp(size, 4));
  if (item.kind != PrintfKind::StringIndex) return true;

  uint32_t index = 0;
  if (!take(argument.data, index) || index >= strings_.size()) return false;
  argument = {PrintfKind::Text, 1, asBytes(strings_[index])};
  return true;
}

}  // namespace tuff
