#include "backend-cpu/device/thread_pool.hpp"

#include <algorithm>
#include <utility>

#include "support/clock.hpp"
#include "support/log.hpp"
#include "support/spin.hpp"
#include "support/thread.hpp"

namespace tuff::cpu {
namespace {

// In nanoseconds. Waking a thread costs the waker a few microseconds, and takes a few tens to have effect.
constexpr uint64_t guestSpinTime = 250'000;  // Enough for a task that suits guests to end on another thread.
constexpr uint64_t guestPatience = 100'000;
constexpr uint64_t finishingTime = 3'000;  // For a worker that has just completed a command to become idle.

/// A worker of one sub-device may submit commands to another.
thread_local const ThreadPool* seatedIn = nullptr;

}  // namespace

ThreadPool::ThreadPool(WorkSource& source, unsigned seatCount, const cpu_set_t& processors)
    : source_(source), processors_(processors), seats_(seatCount) {
  for (Seat& seat : seats_) sem_init(&seat.alarm, 0, 0);
}

ThreadPool::~ThreadPool() {
  while (!source_.isIdle()) sched_yield();
  // A worker may be calling others until it leaves its seat, and nobody calls a seat that is taken.
  for (Seat& seat : seats_)
    for (State vacant; !seat.state.compare_exchange_strong(vacant, {Phase::Busy}); vacant = {}) sched_yield();
  isStopping_ = true;
  for (Seat& seat : seats_) sem_post(&seat.alarm);
  for (Seat& seat : seats_)
    if (seat.hasThread) seat.thread.join();
}

void ThreadPool::callOne(bool suitsGuests) {
  // Either this thread sees a seat become idle, or the seat's holder sees the work.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (spreadCall(1, 0) == 0 || !isGuestSeatVacant()) return;
  if (suitsGuests && seatedIn == this) return expectGuest();
  const auto isTaken = [&] { return !source_.hasWaitingWork() || spreadCall(1, 0) == 0; };
  if (suitsGuests && seats_.size() > 1 && spinUntil(isTaken, finishingTime)) return;
  needStandIn();
}

void ThreadPool::callHelpers(unsigned count, bool suitsGuests) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const bool areTooFew = spreadCall(count, 0) > 0 || count + 1 >= seats_.size();
  if (!areTooFew || !isGuestSeatVacant()) return;
  if (suitsGuests)
    expectGuest();
  else
    call(seats_[0], 0);
}

void ThreadPool::checkOnGuest() {
  const uint64_t deadline = guestDeadline_.load(std::memory_order_relaxed);
  if (deadline != 0 && hostNanoseconds() > deadline && guestDeadline_.exchange(0) != 0) call(seats_[0], 0);
}

void ThreadPool::visit(const std::atomic<cl_int>& awaited) {
  Seat& seat = seats_[0];
  if (source_.isIdle() || !take(seat, true)) return;

  const Worker guest{0, &seat.workspace, &awaited};
  const ThreadPool* const outer = std::exchange(seatedIn, this);
  bool isSeated = true;
  while (isSeated && !guest.wantsToLeave()) {
    if (source_.work(guest)) continue;
    if (source_.hasWaitingWork() && !source_.work(guest) && source_.hasWaitingWork()) break;
    isSeated = awaitCall(seat, guest);
  }
  seatedIn = outer;
  if (isSeated) seat.state.store({Phase::Vacant});
  // A call for helpers may have counted on this seat, and may still be on its way to the others.
  if (source_.hasWaitingWork()) needStandIn();
}

/// Calls up to `count` threads, the stand-in excepted, and leaves each to call half of the rest. Returns how many
/// were not to be found.
unsigned ThreadPool::spreadCall(unsigned count, unsigned firstSeat) {
  for (unsigned number = firstSeat; count > 0 && number < seats_.size(); ++number) {
    if (number == 0 && isGuestSeatVacant()) continue;
    const unsigned share = std::min<unsigned>(count / 2, seats_.size() - 1 - number);
    if (!call(seats_[number], share)) continue;
    count -= share + 1;
    number += share;
  }
  return count;
}

bool ThreadPool::call(Seat& seat, unsigned othersToCall) {
  for (State state = seat.state.load(); state.phase == Phase::Idle || state.phase == Phase::Vacant;) {
    const Phase next = state.phase == Phase::Idle ? Phase::Called : Phase::Roused;
    if (seat.state.compare_exchange_weak(state, {next, static_cast<uint16_t>(othersToCall)}))
      return next == Phase::Called || rouse(seat);
  }
  return false;
}

bool ThreadPool::rouse(Seat& seat) {
  if (seat.hasThread.exchange(true) || startWorker(seat)) {
    sem_post(&seat.alarm);
    return true;
  }
  seat.hasThread = false;
  if (take(seat, false)) seat.state.store({Phase::Vacant});
  return false;
}

bool ThreadPool::startWorker(Seat& seat) {
  try {
    seat.thread = startThread("tuff-worker", [this, &seat] { serve(seat); });
    return true;
  } catch (const std::exception& error) {
    log("the CPU device works with fewer threads: {}", error.what());
    return false;
  }
}

void ThreadPool::expectGuest() {
  if (guestDeadline_.load(std::memory_order_relaxed) == 0)
    guestDeadline_.store(hostNanoseconds() + guestPatience, std::memory_order_relaxed);
}

/// If the stand-in cannot be started, the caller takes its place.
void ThreadPool::needStandIn() {
  Seat& seat = seats_[0];
  while (!call(seat, 0) && !seat.hasThread && seatedIn != this && source_.hasWaitingWork() && take(seat, true)) {
    const ThreadPool* const outer = std::exchange(seatedIn, this);
    while (source_.work({0, &seat.workspace})) continue;
    seatedIn = outer;
    seat.state.store({Phase::Vacant});
  }
}

bool ThreadPool::isGuestSeatVacant() const { return seats_[0].state.load().phase == Phase::Vacant; }

void ThreadPool::serve(Seat& seat) {
  // The thread that happened to start this one may be pinned to a single processor.
  sched_setaffinity(0, sizeof processors_, &processors_);
  seatedIn = this;
  const Worker worker{numberOf(seat), &seat.workspace};
  while (!isStopping_) {
    if (sem_wait(&seat.alarm) != 0 || !take(seat, false)) continue;
    do {
      while (source_.work(worker)) continue;
    } while (awaitCall(seat, worker));
  }
}

/// Takes a roused seat. A guest may get there before the stand-in, which then goes back to sleep.
bool ThreadPool::take(Seat& seat, bool evenIfVacant) {
  for (State state = seat.state.load();
       state.phase == Phase::Roused || (evenIfVacant && state.phase == Phase::Vacant);) {
    if (!seat.state.compare_exchange_weak(state, {Phase::Busy})) continue;
    if (numberOf(seat) == 0 && guestDeadline_.load(std::memory_order_relaxed) != 0) guestDeadline_ = 0;
    answer(seat, state);
    return true;
  }
  return false;
}

void ThreadPool::answer(Seat& seat, State state) { spreadCall(state.othersToCall, numberOf(seat) + 1); }

/// Spins for a while. Returns true when there may be work; otherwise the seat has been vacated.
bool ThreadPool::awaitCall(Seat& seat, const Worker& worker) {
  seat.state.store({Phase::Idle});
  const bool isStandIn = worker.seat == 0 && !worker.isGuest();
  const auto shouldStop = [&] {
    return seat.state.load(std::memory_order_relaxed).phase != Phase::Idle || worker.wantsToLeave() ||
           (isStandIn && source_.isIdle());
  };
  if (!source_.hasWaitingWork()) {
    if (!spinUntil(shouldStop, worker.isGuest() ? guestSpinTime : spinTime)) seat.workspace.trim();
    if (State idle{Phase::Idle}; seat.state.compare_exchange_strong(idle, {Phase::Vacant})) return false;
  }
  answer(seat, seat.state.exchange({Phase::Busy}));
  return true;
}

}  // namespace tuff::cpu
