#pragma once

#include "backend-vulkan/device/launch_recorder.hpp"
#include "backend-vulkan/device/transfer_recorder.hpp"

namespace tuff::vulkan {

/// Takes work without ever blocking, and records it on a thread of its own. Whatever arrives while that thread is busy
/// joins one batch. A thread that waits for a little work records it itself, and so wakes nobody.
class WorkQueue {
 public:
  explicit WorkQueue(const LogicalDevice& device);
  ~WorkQueue();

  void submit(Work& work);
  void help(const std::atomic<cl_int>& status);
  [[nodiscard]] bool hasFailed() const { return ring_.hasFailed(); }

 private:
  void serve();
  void recordWaiting(std::unique_lock<std::mutex>& lock);
  void record(Work& work);

  bool isSoftware_;
  BatchRing ring_;
  LaunchRecorder launches_;
  TransferRecorder transfers_;

  std::mutex mutex_;
  std::condition_variable hasWork_;
  Work* first_ = nullptr;
  Work** end_ = &first_;
  size_t waitingCount_ = 0;
  bool isRecording_ = false;
  bool isStopping_ = false;
  std::thread recorder_;
};

}  // namespace tuff::vulkan
