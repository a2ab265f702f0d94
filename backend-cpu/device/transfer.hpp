// Copies and fills, in parts that threads can share. A part is a range of the bytes that the command writes, counted
// row after row.
#pragma once

#include "runtime/device/commands.hpp"

namespace tuff::cpu {

enum class Stores : uint8_t {
  Cached,
  Streaming,  ///< Past the caches, which spares reading the target. It pays when the data would not fit in them.
};

void copyPart(const Copy& copy, uint64_t first, uint64_t end, Stores stores);

/// `first` is a multiple of the pattern's size.
void fillPart(const Fill& fill, uint64_t first, uint64_t end, Stores stores);

}  // namespace tuff::cpu
