#include "backend-vulkan/device/transfer_recorder.hpp"

#include <algorithm>
#include <cstring>

namespace tuff::vulkan {
namespace {

// Beyond either of these a kernel copies faster than Vulkan's command.
constexpr uint64_t maxCommandRows = 16;
constexpr uint64_t maxCommandSize = Batch::stagingSize;

constexpr uint64_t maxSeedSize = 16 << 10;

VkBuffer bufferOf(const Location& location) { return static_cast<Buffer*>(location.allocation)->handle(); }

/// Null if the host cannot reach it.
std::byte* bytesAt(const Location& location, uint64_t offset) {
  if (!location.allocation) return reinterpret_cast<std::byte*>(offset);
  return location.allocation->hostPointer() ? location.allocation->hostPointer() + offset : nullptr;
}

uint64_t offsetOf(const Location& location, uint64_t row, uint64_t slice) {
  return location.offset + row * location.rowPitch + slice * location.slicePitch;
}

uint64_t endOf(const Location& location, const Size3& extent) {
  return offsetOf(location, extent[1] - 1, extent[2] - 1) + extent[0];
}

/// Makes one row of rows, and then slices, that follow each other without a gap on both sides.
Size3 joinRows(const Location& source, const Location& target, Size3 extent) {
  const auto join = [&](uint64_t& count, uint64_t Location::* pitch) {
    if (source.*pitch == extent[0] && target.*pitch == extent[0]) extent[0] *= std::exchange(count, 1);
    return count == 1;
  };
  if (join(extent[1], &Location::rowPitch)) join(extent[2], &Location::slicePitch);
  return extent;
}

template <class Visit>
void forEachRow(const Copy& copy, Visit visit) {
  const Size3 extent = joinRows(copy.source, copy.target, copy.extent);
  for (uint64_t slice = 0; slice < extent[2]; ++slice)
    for (uint64_t row = 0; row < extent[1]; ++row)
      visit(VkBufferCopy{offsetOf(copy.source, row, slice), offsetOf(copy.target, row, slice), extent[0]});
}

void copyAtOnce(const Copy& copy) {
  forEachRow(copy, [&](const VkBufferCopy& row) {
    std::memmove(bytesAt(copy.target, row.dstOffset), bytesAt(copy.source, row.srcOffset), row.size);
  });
}

void repeatPattern(std::byte* target, uint64_t size, const Fill& fill) {
  std::memcpy(target, fill.pattern.data(), std::min<uint64_t>(fill.patternSize, size));
  for (uint64_t done = fill.patternSize; done < size; done *= 2)
    std::memcpy(target + done, target, std::min(done, size - done));
}

}  // namespace

bool TransferRecorder::runsOnHost(const Command& command) {
  if (const auto* fill = std::get_if<Fill>(&command)) return !fill->target.allocation;
  const auto* copy = std::get_if<Copy>(&command);
  return copy && !(copy->source.allocation && copy->target.allocation) && bytesAt(copy->source, copy->source.offset) &&
         bytesAt(copy->target, copy->target.offset);
}

void TransferRecorder::record(const Copy& copy) {
  if (runsOnHost(copy))
    copyOnHost(copy);
  else if (copy.source.allocation && copy.target.allocation)
    copyOnDevice(copy);
  else
    copyThroughStaging(copy);
}

void TransferRecorder::awaitEarlierCommands() {
  if (ring_.current().hasCommands() || !ring_.isIdle()) ring_.drain();
}

void TransferRecorder::copyOnHost(const Copy& copy) {
  awaitEarlierCommands();
  copyAtOnce(copy);
}

void TransferRecorder::fillOnHost(const Fill& fill) {
  awaitEarlierCommands();
  forEachRow({fill.target, fill.target, fill.extent},
             [&](const VkBufferCopy& row) { repeatPattern(bytesAt(fill.target, row.dstOffset), row.size, fill); });
}

void TransferRecorder::copyOnDevice(const Copy& copy) {
  const Size3 extent = joinRows(copy.source, copy.target, copy.extent);
  const uint64_t rows = extent[1] * extent[2];
  if (rows == 0) return;
  if (rows > maxCommandRows || rows * extent[0] > maxCommandSize) {
    kernels_.record({copy.source, copy.target, extent});
    return;
  }
  std::vector<VkBufferCopy> regions;
  forEachRow(copy, [&](const VkBufferCopy& row) { regions.push_back(row); });
  vk_.CmdCopyBuffer(ring_.current().after(Stage::Transfer), bufferOf(copy.source), bufferOf(copy.target),
                    regions.size(), regions.data());
}

void TransferRecorder::copyThroughStaging(const Copy& copy) {
  const bool isUpload = copy.target.allocation != nullptr;
  const Location& host = isUpload ? copy.source : copy.target;
  const uint64_t end = endOf(host, copy.extent);
  while (!downloads_.empty() && ring_.isRetired(downloads_.front().batch)) downloads_.pop_front();
  const auto overlaps = [&](const Download& download) { return download.begin < end && host.offset < download.end; };
  if (isUpload && std::ranges::any_of(downloads_, overlaps)) ring_.drain();

  const auto [size, rows, slices] = joinRows(copy.source, copy.target, copy.extent);
  const uint64_t width = std::min(size, Batch::stagingSize);
  const uint64_t height = Batch::stagingSize / width;
  for (uint64_t slice = 0; slice < slices; ++slice) {
    for (uint64_t row = 0; row < rows; row += height) {
      for (uint64_t column = 0; column < size; column += width) {
        Copy part{copy.source, copy.target, {std::min(width, size - column), std::min(height, rows - row), 1}};
        for (Location* side : {&part.source, &part.target}) side->offset = offsetOf(*side, row, slice) + column;
        stageRows(part);
      }
    }
  }
  if (!isUpload) downloads_.push_back({host.offset, end, ring_.currentNumber()});
}

/// The rows, which fit the staging buffer, lie in it without gaps.
void TransferRecorder::stageRows(const Copy& rows) {
  const uint64_t size = rows.extent[0] * rows.extent[1];
  Batch& batch = ring_.withStaging(size);
  const Staged staged = batch.stage(size);
  const Location packed{&staged.buffer, staged.offset, rows.extent[0]};
  if (rows.target.allocation) {
    copyAtOnce({rows.source, packed, rows.extent});
    copyOnDevice({packed, rows.target, rows.extent});
  } else {
    copyOnDevice({rows.source, packed, rows.extent});
    forEachRow({packed, rows.target, rows.extent}, [&](const VkBufferCopy& row) {
      batch.copyAfterwards(bytesAt(rows.target, row.dstOffset), bytesAt(packed, row.srcOffset), row.size);
    });
  }
}

/// Fills the first row, copies that to the other rows, and then the first slice to the other slices.
void TransferRecorder::record(const Fill& fill) {
  if (runsOnHost(fill)) return fillOnHost(fill);
  const Location& start = fill.target;
  const auto [size, rows, slices] = joinRows(start, start, fill.extent);
  fillRow(start, size, fill);
  Location next = start;
  next.offset = offsetOf(start, 1, 0);
  copyOnDevice({.source = {start.allocation, start.offset}, .target = next, .extent = {size, rows - 1, 1}});
  next.offset = offsetOf(start, 0, 1);
  copyOnDevice(
      {.source = {start.allocation, start.offset, start.rowPitch}, .target = next, .extent = {size, rows, slices - 1}});
}

void TransferRecorder::fillRow(const Location& start, uint64_t size, const Fill& fill) {
  VkBuffer target = bufferOf(start);
  std::array<uint32_t, sizeof fill.pattern / sizeof(uint32_t)> words{};
  repeatPattern(reinterpret_cast<std::byte*>(words.data()), sizeof words, fill);
  if ((start.offset | size) % sizeof(uint32_t) == 0 && std::ranges::count(words, words[0]) == std::ssize(words)) {
    vk_.CmdFillBuffer(ring_.current().after(Stage::Transfer), target, start.offset, size, words[0]);
    return;
  }

  // Vulkan fills only with words, so the start is uploaded and then doubled.
  const uint64_t seedSize = std::min(size, maxSeedSize);
  Batch& batch = ring_.withStaging(seedSize);
  const Staged seed = batch.stage(seedSize);
  repeatPattern(seed.bytes(), seedSize, fill);
  VkBufferCopy region{seed.offset, start.offset, seedSize};
  vk_.CmdCopyBuffer(batch.after(Stage::Transfer), seed.buffer.handle(), target, 1, &region);
  for (uint64_t done = seedSize; done < size; done *= 2) {
    region = {start.offset, start.offset + done, std::min(done, size - done)};
    vk_.CmdCopyBuffer(batch.after(Stage::Transfer), target, target, 1, &region);
  }
}

}  // namespace tuff::vulkan
