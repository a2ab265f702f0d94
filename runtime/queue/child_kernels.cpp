#include "runtime/queue/child_kernels.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>

#include "builtins/include/device_queue.h"

#include "runtime/platform/limits.hpp"
#include "runtime/program/executable.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

struct alignas(limits::alignment) LiteralChunk {
  std::byte bytes[limits::alignment];
};

/// A command that a kernel has enqueued. It lives until it and all its descendants have run.
struct Child {
  EnqueueRecord record{};
  std::vector<uint64_t> localSizes;
  std::vector<LiteralChunk> literal;
  Child* parent = nullptr;
  std::list<Child>::iterator self;
  size_t pendingEvents = 0;
  size_t unfinished = 1;  ///< Itself and its children.
  cl_int status = CL_COMPLETE;
  uint64_t startTime = 0;
  uint64_t endTime = 0;
};

/// A kernel from the host and its descendants. They run one at a time, so the area changes only while one is running.
class Family {
 public:
  Family(Kernel& root, Slot slot)
      : root_(root), slot_(slot), defaultQueue_(reinterpret_cast<uintptr_t>(root.context().defaultDeviceQueue(slot))) {}

  /// Returns the time at which the first kernel itself ended.
  uint64_t run(Job& first) {
    createArea();
    execute(first, nullptr);
    const uint64_t endTime = hostNanoseconds();
    while (!ready_.empty()) {
      Child& child = *ready_.back();
      ready_.pop_back();
      child.startTime = hostNanoseconds();
      if (child.status == CL_COMPLETE && child.record.block != EnqueueRecord::Marker) launch(child);
      child.endTime = hostNanoseconds();
      finish(&child);
    }
    area_.reset();
    require(children_.empty(), CL_OUT_OF_RESOURCES, "an enqueued block waits for a user event that nothing sets");
    require(!hasFailed_, CL_OUT_OF_RESOURCES, "an enqueued block was terminated");
    return endTime;
  }

 private:
  void createArea() {
    // Few of its pages are ever touched.
    area_.reset(static_cast<EnqueueArea*>(std::calloc(1, sizeof(EnqueueArea) + deviceQueueSize)));
    if (!area_) throw std::bad_alloc();
    const Capabilities& capabilities = root_->context().backend(slot_).capabilities();
    area_->defaultQueue = defaultQueue_;
    area_->localMemorySize = capabilities.localMemorySize;
    area_->maxWorkGroupSize = capabilities.maxWorkGroupSize;
    area_->preferredWorkGroupMultiple = capabilities.preferredWorkGroupMultiple;
    area_->subGroupSize = std::max(capabilities.defaultSubGroupSize, 1U);
    area_->capacity = deviceQueueSize;
  }

  void execute(Job& job, Child* parent) {
    const auto address = reinterpret_cast<uintptr_t>(area_.get());
    if (job.enqueueArgument) std::memcpy(job.enqueueArgument, &address, sizeof address);
    job.runAndWait();
    const auto* records = reinterpret_cast<const std::byte*>(area_.get() + 1);
    const size_t readyBefore = ready_.size();
    for (size_t offset = 0; offset < area_->used;) offset += adopt(records + offset, parent);
    // The last comes off the stack first, and the order of enqueuing is the one that programs expect.
    std::reverse(ready_.begin() + readyBefore, ready_.end());
    area_->capacity -= std::exchange(area_->used, 0);
    if (std::exchange(area_->hasSetUserEvent, 0) == 0) return;
    for (auto next = waiting_.begin(); next != waiting_.end();) wakeIfEnded((next++)->first);
  }

  /// Returns the size of the record.
  size_t adopt(const std::byte* record, Child* parent) {
    Child& child = children_.emplace_front();
    child.self = children_.begin();
    child.parent = parent;
    if (parent) ++parent->unfinished;
    std::memcpy(&child.record, record, sizeof child.record);

    const std::span waits(reinterpret_cast<const uint64_t*>(record + sizeof child.record), child.record.waitCount);
    const uint64_t* localSizes = waits.data() + waits.size();
    child.localSizes.assign(localSizes, localSizes + child.record.localCount);
    child.literal.resize(child.record.literalSize / sizeof(LiteralChunk) + 1);
    std::memcpy(child.literal.data(), localSizes + child.record.localCount, child.record.literalSize);

    child.pendingEvents = waits.size();
    for (const uint64_t event : waits) waiting_[event].push_back(&child);
    for (const uint64_t event : waits) wakeIfEnded(event);
    if (waits.empty()) ready_.push_back(&child);
    return child.record.size;
  }

  void wakeIfEnded(uint64_t index) {
    EnqueuedEvent& event = area_->events[index];
    const auto waiters = event.status <= CL_COMPLETE ? waiting_.extract(index) : decltype(waiting_)::node_type();
    if (!waiters) return;
    for (Child* child : waiters.mapped()) {
      --event.references;
      if (event.status != CL_COMPLETE) child->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
      if (--child->pendingEvents == 0) ready_.push_back(child);
    }
  }

  Kernel& kernelOf(uint32_t block) {
    Ref<Kernel>& kernel = blocks_[block];
    if (!kernel) kernel = make<Kernel>(root_->program(), root_->reflectionOn(slot_).blocks.at(block), slot_);
    return *kernel;
  }

  [[nodiscard]] NDRange rangeOf(const EnqueuedRange& given, const Kernel& kernel) const {
    NDRange range{.dimensions = given.dimensions};
    std::copy_n(given.offset, given.dimensions, range.offset.begin());
    std::copy_n(given.globalSize, given.dimensions, range.globalSize.begin());
    std::copy_n(given.localSize, given.dimensions, range.localSize.begin());
    if (std::ranges::count(range.globalSize, 0) > 0) return range;
    if (std::ranges::count(range.localSize, 0) > 0) {
      range.localSize = {1, 1, 1};
      range.localSize = kernel.chooseLocalSize(slot_, range);
    }
    kernel.checkLocalSize(slot_, range);
    return range;
  }

  void launch(Child& child) {
    Kernel& kernel = kernelOf(child.record.block);
    require(kernel.info().declaredArgumentCount == 1 + child.localSizes.size(), CL_OUT_OF_RESOURCES,
            "an enqueued block has the wrong number of sizes of local memory");
    kernel.setHostPointer(0, child.literal.data());
    for (uint32_t index = 0; index < child.localSizes.size(); ++index)
      kernel.setLocal(1 + index, child.localSizes[index]);
    Job job(kernel.context(), slot_);
    kernel.addLaunch(job, rangeOf(child.record.range, kernel));
    execute(job, &child);
  }

  void finish(Child* child) {
    while (child && --child->unfinished == 0) {
      if (child->record.event != 0) signal(*child);
      Child* parent = child->parent;
      if (child->status != CL_COMPLETE) {
        hasFailed_ = true;
        if (parent) parent->status = child->status;
      }
      area_->capacity += child->record.size;
      children_.erase(child->self);
      child = parent;
    }
  }

  void signal(const Child& child) {
    EnqueuedEvent& event = area_->events[child.record.event];
    event.status = child.status;
    event.times[0] = child.endTime - child.startTime;
    event.times[1] = hostNanoseconds() - child.startTime;
    if (event.profilingAddress != 0)
      std::memcpy(reinterpret_cast<void*>(event.profilingAddress), event.times, sizeof event.times);
    wakeIfEnded(child.record.event);
    --event.references;
  }

  Ref<Kernel> root_;
  Slot slot_;
  uintptr_t defaultQueue_;
  std::unique_ptr<EnqueueArea, decltype(&std::free)> area_{nullptr, std::free};
  std::map<uint32_t, Ref<Kernel>> blocks_;
  std::list<Child> children_;
  std::vector<Child*> ready_;                        ///< A stack: going depth first keeps few commands waiting.
  std::map<uint64_t, std::vector<Child*>> waiting_;  ///< By event.
  bool hasFailed_ = false;
};

}  // namespace

FamilyRun addLaunchWithChildren(Job& job, Kernel& kernel, const NDRange& range) {
  auto family = std::make_shared<Family>(kernel, job.slot());
  kernel.addLaunch(job, range);
  return [&job, family = std::move(family)] { return family->run(job); };
}

}  // namespace tuff
