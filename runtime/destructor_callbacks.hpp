#pragma once

#include <CL/cl.h>

#include <mutex>
#include <vector>

namespace tuff {

/// The functions that the application wants called when an object goes. The last one added is called first.
template <class ApiHandle>
class DestructorCallbacks {
 public:
  using Function = void(CL_CALLBACK*)(ApiHandle, void*);

  void add(Function function, void* userData) {
    const std::lock_guard lock(mutex_);
    callbacks_.push_back({function, userData});
  }

  void call(ApiHandle handle) {
    for (; !callbacks_.empty(); callbacks_.pop_back()) callbacks_.back().function(handle, callbacks_.back().userData);
  }

 private:
  struct Callback {
    Function function;
    void* userData;
  };

  std::mutex mutex_;
  std::vector<Callback> callbacks_;
};

}  // namespace tuff
