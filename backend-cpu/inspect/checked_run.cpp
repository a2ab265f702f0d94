#include "backend-cpu/inspect/checked_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend-cpu/abi/check_routines.hpp"
#include "backend-cpu/inspect/race_detector.hpp"

#include "compiler/client/reflection.hpp"
#include "runtime/device/launch_check.hpp"

namespace tuff::cpu {
namespace {

/// Short enough for a string to hold without allocating.
constexpr const char* outOfMemory = "out of memory";

std::string describeAccess(uint64_t flags) {
  return fmt::format("{}{}", flags & AtomicAccess ? "atomic " : "", flags & WriteAccess ? "write" : "read");
}

std::string describeBytes(const char* object, uint64_t offset, uint64_t size) {
  const std::string bytes = fmt::format("{} byte{}", size, size == 1 ? "" : "s");
  return object != nullptr ? fmt::format("{} at offset {} of {}", bytes, static_cast<int64_t>(offset), object)
                           : fmt::format("{} at address {:#x}", bytes, offset);
}

/// Watches the groups that one thread runs, one after another.
class GroupChecker {
 public:
  GroupChecker(const Launch& launch, const Geometry& geometry, const std::byte* scratch, uint64_t localBytes)
      : launch_(launch),
        check_(*launch.check),
        geometry_(geometry),
        localStart_(reinterpret_cast<uintptr_t>(scratch)),
        localBytes_(localBytes),
        races_(product(geometry.localSize)),
        hasArrived_(product(geometry.localSize)) {}

  void beginGroup(uint64_t number) {
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const uint64_t start = number % geometry_.groupCount[dimension] * geometry_.localSize[dimension];
      number /= geometry_.groupCount[dimension];
      firstId_[dimension] = geometry_.offset[dimension] + start;
      size_[dimension] = std::min(geometry_.localSize[dimension], geometry_.globalSize[dimension] - start);
    }
    races_.orderAll();
  }

  uint64_t extent(uint64_t argument, uint64_t field) {
    const LaunchCheck::Extent& extent = check_.extent(argument);
    switch (static_cast<ExtentField>(field)) {
      case ExtentField::Start: return extent.start;
      case ExtentField::Size:  return extent.size;
      default:                 return extent.isWritable ? extent.size : 0;
    }
  }

  void badAccess(const char* place, const char* object, uint64_t offset, uint64_t objectSize, uint64_t size,
                 uint64_t alignment, uint64_t flags, uint64_t item) {
    if (check_.hasFailed()) return;
    const std::string access = fmt::format("{} of {}", describeAccess(flags), describeBytes(object, offset, size));
    const bool isOutside = size > objectSize || offset > objectSize - size;
    if (isOutside && object == nullptr)
      fail(place, item, fmt::format("out-of-bounds {}, where nothing allows it", access));
    else if (isOutside)
      fail(place, item, fmt::format("out-of-bounds {}, which has {} bytes", access, objectSize));
    else if (offset % alignment != 0)
      fail(place, item, fmt::format("misaligned {}, where a multiple of {} is needed", access, alignment));
    else
      fail(place, item, fmt::format("{}, which is read-only", access));
  }

  void localAccess(const char* place, const char* object, uint64_t offset, uint64_t address, uint64_t size,
                   uint64_t digest, uint64_t flags, uint64_t item) {
    if (address - localStart_ >= localBytes_) return;
    if (flags & CopyAccess) digest = std::hash<std::string_view>()({reinterpret_cast<const char*>(digest), size});
    const RaceDetector::Access access{.place = place,
                                      .item = item,
                                      .isWrite = (flags & WriteAccess) != 0,
                                      .isAtomic = (flags & AtomicAccess) != 0,
                                      .isVolatile = (flags & VolatileAccess) != 0};
    const auto other = races_.note(access, address - localStart_, size, digest);
    if (!other || check_.hasFailed()) return;
    fail(place, item,
         fmt::format("{} of {} races with the {} by work-item {} at {}", describeAccess(flags),
                     describeBytes(object, offset, size),
                     describeAccess((other->isWrite ? WriteAccess : 0) | (other->isAtomic ? AtomicAccess : 0)),
                     globalId(other->item), other->place));
  }

  void arrive(const char* place, uint64_t item) {
    if (arrivals_++ == 0) {
      barrier_ = place;
      firstArrival_ = item;
    }
    hasArrived_[item] = true;
    if (place != barrier_ && !check_.hasFailed())
      fail(place, item,
           fmt::format("divergent barrier: work-item {} waits at another, at {}", globalId(firstArrival_), barrier_));
  }

  /// The first to leave a barrier may reach the next before the last has left.
  uint64_t depart() {
    if (departuresLeft_ == 0) releaseBarrier();
    --departuresLeft_;
    return mayGoOn();
  }

  void synchronize(uint64_t item, uint64_t subGroup) { races_.synchronize(item, subGroup); }

  uint64_t mayGoOn() { return check_.hasFailed() ? 0 : 1; }

  void runOutOfMemory() { check_.fail(outOfMemory); }

 private:
  void releaseBarrier() {
    if (arrivals_ != product(size_))
      fail(barrier_, firstArrival_,
           fmt::format("divergent barrier: {} of the group's {} work-items reach it, and work-item {} does not",
                       arrivals_, product(size_),
                       globalId(std::ranges::find(hasArrived_, false) - hasArrived_.begin())));
    departuresLeft_ = std::exchange(arrivals_, 0);
    std::fill(hasArrived_.begin(), hasArrived_.end(), false);
    races_.orderAll();
  }

  [[nodiscard]] std::string globalId(uint64_t item) const {
    std::string text;
    for (unsigned dimension = 0; dimension < geometry_.dimensions; ++dimension) {
      text += fmt::format("{}{}", dimension == 0 ? "(" : ", ", firstId_[dimension] + item % size_[dimension]);
      item /= size_[dimension];
    }
    return text + ")";
  }

  void fail(const char* place, uint64_t item, const std::string& fault) {
    check_.fail(fmt::format("{}: kernel '{}', work-item {}: {}", place, launch_.info->name, globalId(item), fault));
  }

  const Launch& launch_;
  LaunchCheck& check_;
  const Geometry& geometry_;
  const uint64_t localStart_;
  const uint64_t localBytes_;
  Size3 firstId_{};
  Size3 size_{};
  RaceDetector races_;

  std::vector<bool> hasArrived_;
  const char* barrier_ = nullptr;
  uint64_t firstArrival_ = 0;
  uint64_t arrivals_ = 0;
  uint64_t departuresLeft_ = 0;
};

thread_local GroupChecker* runningChecker = nullptr;

/// Calls a member of the thread's checker. No exception may pass through generated code.
template <auto member, class Result, class... Parameters>
Result routine(Parameters... arguments) {
  try {
    return (runningChecker->*member)(arguments...);
  } catch (const std::bad_alloc&) {
    runningChecker->runOutOfMemory();
    return Result();
  }
}

template <auto member>
void* addressOf() {
  return []<class Result, class... Parameters>(Result (GroupChecker::*)(Parameters...)) {
    return reinterpret_cast<void*>(&routine<member, Result, Parameters...>);
  }(member);
}

}  // namespace

void* findCheckRoutine(std::string_view name) {
  const std::array<void*, checkRoutineNames.size()> routines{
      addressOf<&GroupChecker::extent>(),      addressOf<&GroupChecker::badAccess>(),
      addressOf<&GroupChecker::localAccess>(), addressOf<&GroupChecker::arrive>(),
      addressOf<&GroupChecker::depart>(),      addressOf<&GroupChecker::synchronize>(),
      addressOf<&GroupChecker::mayGoOn>()};
  const auto* found = std::ranges::find(checkRoutineNames, name);
  return found != checkRoutineNames.end() ? routines[found - checkRoutineNames.begin()] : nullptr;
}

void runChecked(Entry entry, const Launch& launch, const Geometry& geometry, std::span<std::byte> localMemory,
                uint64_t first, uint64_t end) try {
  GroupChecker checker(launch, geometry, localMemory.data(), localMemory.size());
  runningChecker = &checker;
  for (uint64_t group = first; group < end && !launch.check->hasFailed(); ++group) {
    checker.beginGroup(group);
    entry(&geometry, launch.arguments.data(), localMemory.data(), group, group + 1);
  }
  runningChecker = nullptr;
} catch (const std::bad_alloc&) {
  launch.check->fail(outOfMemory);
}

}  // namespace tuff::cpu
