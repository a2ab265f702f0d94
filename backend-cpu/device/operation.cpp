#include "backend-cpu/device/operation.hpp"

#include <algorithm>
#include <new>

namespace tuff::cpu {
namespace {

/// A multiple of every pattern size.
constexpr uint64_t bytesPerTask = 16 << 10;

/// Rough speeds of one thread, which only decide how finely a transfer is shared out.
constexpr uint64_t cachedBytesPerNanosecond = 100;
constexpr uint64_t streamedBytesPerNanosecond = 40;
constexpr uint64_t nanosecondsPerRow = 4;

TieredKernel& kernelOf(const Launch& launch) { return static_cast<TieredKernel&>(*launch.kernel); }

LaunchPlan planIfLaunch(const Command& command) {
  const auto* launch = std::get_if<Launch>(&command);
  return launch ? kernelOf(*launch).plan(*launch) : LaunchPlan{};
}

}  // namespace

Operation::Operation(const Command& command, uint64_t cacheSize) : command_(&command), plan_(planIfLaunch(command)) {
  if (const auto* copy = std::get_if<Copy>(&command)) planTransfer(copy->extent, 2, cacheSize);
  if (const auto* fill = std::get_if<Fill>(&command)) planTransfer(fill->extent, 1, cacheSize);
  tasks_ = {0, plan_.taskCount};
}

void Operation::planTransfer(const Size3& extent, unsigned streams, uint64_t cacheSize) {
  const uint64_t rowCount = extent[1] * extent[2];
  byteCount_ = extent[0] * rowCount;
  const uint64_t traffic = byteCount_ * streams;
  const bool fitsInCache = traffic <= cacheSize;
  stores_ = fitsInCache ? Stores::Cached : Stores::Streaming;
  plan_.taskCount = divideRoundingUp(byteCount_, bytesPerTask);
  plan_.expectedNanoseconds = rowCount * nanosecondsPerRow +
                              (fitsInCache ? traffic / cachedBytesPerNanosecond : traffic / streamedBytesPerNanosecond);
}

bool Operation::run(Workspace& workspace, Tasks tasks) const {
  if (tasks.empty()) return true;
  if (const auto* launch = std::get_if<Launch>(command_)) {
    if (!workspace.reserve(plan_.scratchSize)) return false;
    const std::byte* arguments = plan_.arguments ? plan_.arguments : launch->arguments.data();
    workspace.call(plan_.entry, plan_.geometry, arguments, tasks.first, tasks.end);
    return true;
  }
  const uint64_t first = tasks.first * bytesPerTask;
  const uint64_t end = std::min(tasks.end * bytesPerTask, byteCount_);
  if (const auto* copy = std::get_if<Copy>(command_))
    copyPart(*copy, first, end, stores_);
  else
    fillPart(std::get<Fill>(*command_), first, end, stores_);
  return true;
}

void Operation::overran(uint64_t count, uint64_t nanoseconds) {
  tasks_.first += count;
  earlierNanoseconds_ += nanoseconds;
  plan_.expectedNanoseconds = nanoseconds / count * tasks_.size() + nanoseconds;
  plan_.wantsTime = true;
}

void Operation::recordTime(uint64_t nanoseconds) const try {
  if (plan_.wantsTime) kernelOf(std::get<Launch>(*command_)).record(plan_, earlierNanoseconds_ + nanoseconds);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the launch has run, and only tuning suffers.
}

}  // namespace tuff::cpu
