// Threads of the driver, which is a guest in the application's process.
#pragma once

#include <functional>
#include <thread>

namespace tuff {

/// Starts a thread on which signals are blocked, since the application's are for its own threads. Faults are not: a
/// blocked one would end the process behind the back of the application's handler. `name` is a literal of at most 15
/// characters. Throws CL_OUT_OF_RESOURCES if the system refuses.
std::thread startThread(const char* name, std::function<void()> body);

/// A number that changes in the child of each fork after the first call. State that involves threads is stamped with
/// it, and abandoned when the stamp is stale: the child has none of those threads.
unsigned processGeneration();

}  // namespace tuff
