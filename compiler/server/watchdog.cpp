#include "compiler/server/watchdog.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <new>
#include <tuple>

namespace tuff {
namespace {

constexpr unsigned ticksPerSecond = 10;
/// The kernel keeps at least 128 MiB free below the stack of a process.
constexpr rlim_t stackSize = rlim_t{120} << 20;

std::atomic<int> watchedSocket = -1;
std::atomic<unsigned> secondsLimit = 0;
std::atomic<uint64_t> bytesLimit = 0;
std::atomic<unsigned> ticks = 0;

/// Allocates nothing, so a signal handler may call it.
template <class... Arguments>
[[noreturn]] void endWith(fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  std::array<char, 128> text{};
  const char* end = fmt::format_to_n(text.data(), text.size(), reason, std::forward<Arguments>(arguments)...).out;
  std::ignore = write(STDERR_FILENO, text.data(), end - text.data());
  _exit(1);
}

void onTick(int /*signal*/) {
  const int savedError = errno;
  pollfd peer{.fd = watchedSocket, .events = POLLRDHUP};
  if (poll(&peer, 1, 0) > 0) _exit(0);
  if (++ticks > secondsLimit * ticksPerSecond) endWith("tuffc passed its limit of {} seconds\n", secondsLimit.load());
  if (peakMemory() > bytesLimit) endWith("tuffc passed its limit of {} MiB of memory\n", bytesLimit >> 20);
  errno = savedError;
}

/// One absurd request would otherwise be granted, and take gigabytes before the next tick.
void refuseMemoryFarAbove(uint64_t bytes) {
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = std::min(data.rlim_cur, bytes + bytes / 2);
  setrlimit(RLIMIT_DATA, &data);
  std::set_new_handler([] { endWith("tuffc was refused memory; its limit is {} MiB\n", bytesLimit >> 20); });
}

void onCrash(int signal) { endWith("tuffc crashed with signal {}\n", signal); }

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(signal, &action, nullptr);
}

void setTimer(suseconds_t microseconds) {
  const itimerval timer{.it_interval = {.tv_usec = microseconds}, .it_value = {.tv_usec = microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

void reportCrashes() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(stackSize, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);

  static std::array<char, size_t{64} << 10> handlerStack;
  const stack_t alternative{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  sigaltstack(&alternative, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) handle(signal, onCrash);
}

uint64_t peakMemory() {
  // Unlike getrusage, this does not count the memory of the application that started the process.
  std::array<char, 2048> status{};
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const std::string_view text(status.data(), std::max<ssize_t>(read(file, status.data(), status.size()), 0));
  close(file);
  const size_t start = std::min(text.find_first_of("0123456789", text.find("VmHWM:")), text.size());
  uint64_t kibibytes = 0;
  std::from_chars(text.data() + start, text.data() + text.size(), kibibytes);
  return kibibytes << 10;
}

Watchdog::Watchdog(int socket, unsigned seconds, uint64_t bytes) {
  watchedSocket = socket;
  secondsLimit = seconds;
  bytesLimit = bytes;
  refuseMemoryFarAbove(bytes);
  ticks = 0;
  handle(SIGALRM, onTick);
  setTimer(1'000'000 / ticksPerSecond);
}

Watchdog::~Watchdog() { setTimer(0); }

}  // namespace tuff
