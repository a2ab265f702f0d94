#pragma once

#include "runtime/device/device.hpp"

namespace tuff {

/// Runs a command outside any queue, and waits for it. Throws if it fails.
void runNow(Device& device, const Command& command);

/// Copies the host's bytes into an allocation that no queued work is using.
void upload(Device& device, Allocation& allocation, uint64_t offset, ByteView bytes);

inline Location hostLocation(const void* pointer) { return {.offset = reinterpret_cast<uintptr_t>(pointer)}; }

}  // namespace tuff
