// Decides which threads work, and how they wait.
//
// There is one seat for each processor, and only the holder of a seat works, so the processors are not oversubscribed.
// Each seat has a worker thread. The first is kept free where possible for a guest: an application thread that would
// otherwise wait. Its own worker, the stand-in, is woken only when no guest comes.
//
// An idle thread watches its own seat alone, and calls spread through the seats as a tree, so there is no word that
// all threads poll or write.
#pragma once

#include <CL/cl.h>
#include <sched.h>
#include <semaphore.h>

#include <atomic>
#include <thread>
#include <vector>

#include "backend-cpu/device/workspace.hpp"

namespace tuff::cpu {

/// A thread that holds a seat.
struct Worker {
  unsigned seat = 0;
  Workspace* workspace = nullptr;
  /// What a guest waits for. A guest must be free to leave soon after that, so it takes no long task.
  const std::atomic<cl_int>* awaited = nullptr;

  [[nodiscard]] bool isGuest() const { return awaited != nullptr; }
  [[nodiscard]] bool wantsToLeave() const {
    return isGuest() && awaited->load(std::memory_order_acquire) <= CL_COMPLETE;
  }
};

class WorkSource {
 public:
  /// Runs some of the waiting work. Returns false if there is none for this worker.
  virtual bool work(const Worker& worker) = 0;
  [[nodiscard]] virtual bool hasWaitingWork() const = 0;
  /// Whether nothing waits and nothing runs.
  [[nodiscard]] virtual bool isIdle() const = 0;

 protected:
  ~WorkSource() = default;
};

class ThreadPool {
 public:
  /// How many nanoseconds a worker without work stays awake.
  static constexpr uint64_t spinTime = 100'000;

  /// Threads start when they are first called, and run on `processors`.
  ThreadPool(WorkSource& source, unsigned seatCount, const cpu_set_t& processors);
  /// Waits for the work that is under way.
  ~ThreadPool();

  [[nodiscard]] unsigned seatCount() const { return seats_.size(); }

  /// Sees that new work gets a thread. If none can be started, the caller runs it.
  void callOne(bool suitsGuests);
  /// For a worker that has shared out its work: calls up to `count` others.
  void callHelpers(unsigned count, bool suitsGuests);
  /// For workers, between tasks: wakes the stand-in if a guest has been expected for too long.
  void checkOnGuest();

  /// Works as a guest until `awaited` is complete, or until the pool has no use for one.
  void visit(const std::atomic<cl_int>& awaited);

 private:
  enum class Phase : uint16_t {
    Vacant,  ///< Its worker sleeps or has not started.
    Roused,  ///< Its worker has been woken, and has not yet arrived.
    Busy,    ///< Its holder will look for more work before it idles.
    Idle,    ///< Its holder spins.
    Called,  ///< Its holder was idle, and has not yet seen the call.
  };
  struct alignas(4) State {
    Phase phase = Phase::Vacant;
    uint16_t othersToCall = 0;
  };
  struct alignas(128) Seat {
    std::atomic<State> state = State{};
    alignas(64) Workspace workspace;
    sem_t alarm{};
    std::thread thread;
    std::atomic<bool> hasThread = false;
  };

  unsigned spreadCall(unsigned count, unsigned firstSeat);
  bool call(Seat& seat, unsigned othersToCall);
  bool rouse(Seat& seat);
  bool startWorker(Seat& seat);
  void expectGuest();
  void needStandIn();
  [[nodiscard]] bool isGuestSeatVacant() const;

  void serve(Seat& seat);
  bool take(Seat& seat, bool evenIfVacant);
  void answer(Seat& seat, State state);
  bool awaitCall(Seat& seat, const Worker& worker);
  [[nodiscard]] unsigned numberOf(const Seat& seat) const { return &seat - seats_.data(); }

  WorkSource& source_;
  const cpu_set_t processors_;
  std::vector<Seat> seats_;
  std::atomic<bool> isStopping_ = false;
  /// When to give up on a guest, or zero if none is expected.
  alignas(128) std::atomic<uint64_t> guestDeadline_ = 0;
};

}  // namespace tuff::cpu
