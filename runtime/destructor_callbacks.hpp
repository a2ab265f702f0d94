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

  [[nodiscard]] bool isEmpty() const { return callbacks_.empty(); }

  /// Returns a function that calls them all.
  auto take(ApiHandle handle) {
    return [handle, callbacks = std::move(callbacks_)] {
      for (auto next = callbacks.rbegin(); next != callbacks.rend(); ++next) next->function(handle, next->userData);
    };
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
