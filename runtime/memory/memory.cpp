#include "runtime/memory/memory.hpp"

#include "runtime/background.hpp"
#include "runtime/queue/task.hpp"
#include "support/error.hpp"

namespace tuff {

namespace {

/// Whether this thread may be ending a task for a device that ends no other meanwhile. A callback that creates a buffer
/// would then wait for ever for its content to arrive.
bool mayHoldUpDevice(const Context& context) {
  bool hasOtherDevice = false;
  for (Slot slot = 0; slot < context.slotCount(); ++slot)
    hasOtherDevice |= !context.device(slot).capabilities().usesHostAddresses;
  return hasOtherDevice && ReadyTasks::areGathered();
}

template <class Job>
bool tryInBackground(const Job& job) try {
  runInBackground(Lane::Callbacks, job);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

Ref<Memory> Memory::create(Context& context, Description description) {
  const auto memory = std::make_shared<Memory>(context, std::move(description));
  for (Slot slot = 0; memory->description_.exposesAddress && !memory->parent() && slot < context.slotCount(); ++slot) {
    context.addressedBuffers().add(slot, memory->deviceAddress(slot), memory);
  }
  memory->self_ = memory;
  return Ref<Memory>::adopt(memory.get());
}

Memory::Memory(Context& context, Description description)
    : context_(context),
      description_(std::move(description)),
      storage_(parent() ? &parent()->storage()
                        : &ownStorage_.emplace(context, size(), description_.applicationMemory)) {
  if (parent()) offsetInStorage_ = parent()->offsetInStorage() + description_.offsetInParent;
}

Memory::~Memory() {
  ownStorage_.reset();  // A callback may free the application's memory, so no device may still have it imported.
  if (destructorCallbacks_.isEmpty()) return;
  // The context's own callbacks come later.
  const auto call = [context = context_, callbacks = destructorCallbacks_.take(handle())] { callbacks(); };
  if (mayHoldUpDevice(*context_) && tryInBackground(call)) return;
  call();
}

void Memory::requireMutable() const { require(!isImmutable(), CL_INVALID_OPERATION, "the memory object is immutable"); }

void Memory::addMapping(void* pointer, const Mapping& mapping) {
  const std::lock_guard lock(mappingsMutex_);
  mappings_.emplace(pointer, mapping);
}

Mapping Memory::removeMapping(void* pointer) {
  const std::lock_guard lock(mappingsMutex_);
  const auto found = mappings_.find(pointer);
  require(found != mappings_.end(), CL_INVALID_VALUE, "the pointer is not one at which the memory object is mapped");
  return mappings_.extract(found).mapped();
}

cl_uint Memory::mappingCount() const {
  const std::lock_guard lock(mappingsMutex_);
  return mappings_.size();
}

}  // namespace tuff
