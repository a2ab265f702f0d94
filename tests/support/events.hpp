#pragma once

#include <chrono>
#include <thread>

#include "tests/support/handles.hpp"

namespace tuff::test {

inline cl_int statusOf(cl_event event) {
  return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Polls for what another thread is to bring about, and gives up only long after any machine would have.
template <class Predicate>
bool eventually(Predicate holds) {
  for (int poll = 0; poll < 60'000 && !holds(); ++poll) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return holds();
}

}  // namespace tuff::test
