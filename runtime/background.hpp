#pragma once

#include <functional>

namespace tuff {

/// Each lane has threads of its own, so a slow job holds up only its like.
enum class Lane {
  Callbacks,  ///< One at a time, in order.
  HostCalls,
  Migrations,
  Builds,
  BuildCallbacks,  ///< Apart from the builds, for which their callers may be waiting.
};

/// Runs `job`, which must not throw, on a thread that starts on demand and ends when idle. If there is no thread
/// or no memory for that, the caller runs it.
void runInBackground(Lane lane, std::function<void()> job) noexcept;

}  // namespace tuff
