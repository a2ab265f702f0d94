#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "backend-vulkan/device/batch.hpp"

namespace tuff::vulkan {

/// Runs batches in turn behind a timeline semaphore, and finishes their work. One thread at a time records; any thread
/// may retire. Once the device has failed, all work ends with an error.
class BatchRing {
 public:
  explicit BatchRing(const LogicalDevice& device);
  ~BatchRing();

  /// The batch being recorded. It waits for one to be free.
  Batch& current();
  /// The current batch, or the next if that has too little staging memory left.
  Batch& withStaging(uint64_t size);
  void mark(const Mark& mark);
  /// Starts the current batch, if there is one.
  void submit();
  /// Submits, and waits until every batch has been retired.
  void drain();

  /// Batches are numbered from zero.
  [[nodiscard]] uint64_t currentNumber() const { return submitted_; }
  [[nodiscard]] bool isRetired(uint64_t number) const { return number < retired_; }
  [[nodiscard]] bool isIdle() const { return retired_ == submitted_; }
  [[nodiscard]] bool hasFailed() const { return hasFailed_; }

  /// Retires the oldest batch if it has run and no other thread is doing so.
  void poll();

 private:
  static constexpr uint64_t slotCount = 4;

  struct Slot {
    explicit Slot(const LogicalDevice& device) : batch(device) {}
    Batch batch;
    std::atomic<uint64_t> signal = 0;  ///< The semaphore's value once it has run.
    uint64_t submitTime = 0;
  };

  void watch();
  void retire(Slot& slot);
  std::vector<uint64_t> toHostTimes(std::vector<uint64_t> ticks, uint64_t submitTime);
  bool hasRun(uint64_t number, uint64_t timeout);
  template <class Action>
  void guard(Action action);

  const LogicalDevice& device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkSemaphore> timeline_;
  std::deque<Slot> slots_;
  std::atomic<bool> hasFailed_ = false;

  // The recorder's.
  bool isOpen_ = false;
  uint64_t lastSignal_ = 0;

  // The retiring thread's.
  std::mutex retiring_;
  uint64_t lastTime_ = 0;
  uint64_t startTime_ = 0;

  std::mutex mutex_;
  std::condition_variable hasSubmitted_;
  std::condition_variable hasRetired_;
  std::atomic<uint64_t> submitted_ = 0;
  std::atomic<uint64_t> retired_ = 0;
  bool isStopping_ = false;
  std::thread watcher_;
};

}  // namespace tuff::vulkan
