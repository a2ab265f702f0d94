#pragma once

#include "runtime/device/device.hpp"

namespace tuff {

/// Runs commands outside any queue, and waits for them. Throws if they fail.
void runNow(Device& device, std::span<const Command> commands);
inline void runNow(Device& device, const Command& command) { runNow(device, {&command, 1}); }

/// Copies the host's bytes into an allocation that no queued work is using.
void upload(Device& device, Allocation& allocation, uint64_t offset, ByteView bytes);

inline Location hostLocation(const void* pointer) { return {.offset = reinterpret_cast<uintptr_t>(pointer)}; }

}  // namespace tuff
