// How the driver calls generated code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tuff::cpu {

/// The range of one launch. Generated code reads it as an array of 64-bit words.
struct Geometry {
  std::array<uint64_t, 3> offset;
  std::array<uint64_t, 3> globalSize;
  std::array<uint64_t, 3> localSize;
  std::array<uint64_t, 3> groupCount;
  uint64_t dimensions;
  uint64_t dynamicLocalSize;
};

/// Runs the work-groups with linear numbers from `first` up to `end`. `arguments` is the argument block, at any
/// alignment. `scratch` is the calling thread's own, aligned to 128 bytes, and need not be cleared.
using Entry = void (*)(const Geometry* geometry, const std::byte* arguments, std::byte* scratch, uint64_t first,
                       uint64_t end);

constexpr const char* entryName = "tuff.entry";

/// The stack that generated code may use. Whatever would need more lives in the scratch memory.
constexpr size_t stackSize = size_t{8} << 20;

constexpr size_t maxWorkGroupSize = 4096;

/// The same on every processor, since a program can tell.
constexpr uint32_t defaultSubGroupSize = 16;

}  // namespace tuff::cpu
