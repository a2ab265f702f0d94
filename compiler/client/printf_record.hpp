// What a kernel's printf calls leave in the launch's printf buffer.
//
// The buffer is a PrintfHeader and then records. A record is its own size in bytes (32 bits), an item for the format,
// and an item for each argument. An item is a PrintfItem and then its data, padded to a multiple of 4 bytes. A record
// of size 0 stands where one did not fit, and ends the list.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"

namespace tuff {

/// The host sets it before the launch. Nothing else in the buffer needs clearing.
struct PrintfHeader {
  uint32_t used = 0;      ///< Bytes of records that kernels asked for. Above `capacity`, some output was lost.
  uint32_t capacity = 0;  ///< Bytes after the header: a multiple of 4, and at most 1 GiB.
};

enum class PrintfKind : uint8_t {
  Integer,      ///< Of either signedness. Scalars are at least 4 bytes wide.
  Float,        ///< A half, float or double, as the element size tells.
  Pointer,      ///< 8 bytes.
  Text,         ///< The characters themselves, with no terminator.
  StringIndex,  ///< 4 bytes: an index into Reflection::printfStrings.
};

struct PrintfItem {
  PrintfKind kind;
  uint8_t elementSize;
  uint16_t elementCount;
};

/// A decoded item. Its kind is never StringIndex, and its data need not be aligned.
struct PrintfArgument {
  PrintfKind kind = PrintfKind::Integer;
  uint32_t elementSize = 0;
  ByteView data;  ///< A whole number of elements.
};

struct PrintfCall {
  std::string_view format;
  std::vector<PrintfArgument> arguments;
};

/// Walks over the calls in a buffer, header included. A kernel may have overwritten it: the walk ends at the first
/// record that makes no sense.
class PrintfReader {
 public:
  PrintfReader(ByteView buffer, std::span<const std::string> strings);

  /// Returns false at the end. The call refers to the buffer and the strings.
  bool next(PrintfCall& call);

 private:
  bool takeItem(ByteView& record, PrintfArgument& argument) const;

  ByteView records_;
  std::span<const std::string> strings_;
};

}  // namespace tuff
