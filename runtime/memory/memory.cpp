#include "runtime/memory/memory.hpp"

#include "support/error.hpp"

namespace tuff {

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
  destructorCallbacks_.call(handle());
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
