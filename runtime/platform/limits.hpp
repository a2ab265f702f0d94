// The limits that are the same on every device.
#pragma once

#include <cstddef>

namespace tuff::limits {

/// Of every allocation, sub-buffer and pointer to local memory: the size of the largest type, long16.
constexpr size_t alignment = 128;
constexpr size_t argumentBytes = 4096;
constexpr size_t constantBytes = size_t{4} << 20;
constexpr size_t variableBytes = size_t{16} << 20;
constexpr size_t printfBufferSize = size_t{4} << 20;
constexpr size_t pipePacketSize = size_t{1} << 16;

constexpr size_t image2dSize = 16384;
constexpr size_t image3dSize = 2048;
constexpr size_t imageLayers = 2048;
constexpr size_t imageBufferPixels = size_t{1} << 27;

}  // namespace tuff::limits
