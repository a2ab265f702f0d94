#include "compiler/client/server_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstring>
#include <memory>

#include "compiler/client/protocol.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

// glibc's other name for clone. Sanitizers intercept the usual one, and take the call for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace tuff {
namespace {

const std::string& compilerPath() {
  static const std::string& path = *new std::string([]() -> std::string {
    if (const char* chosen = setting("TUFF_COMPILER")) return chosen;
    Dl_info library{};
    std::array<char, PATH_MAX> resolved{};
    dladdr(reinterpret_cast<void*>(&compilerIdentity), &library);
    const std::string file = realpath(library.dli_fname, resolved.data()) ? resolved.data() : library.dli_fname;
    return file.substr(0, file.rfind('/') + 1) + "../bin/tuffc";
  }());
  return path;
}

std::pair<dev_t, ino_t> identityOf(const FileDescriptor& file) {
  struct stat status{};
  fstat(file.get(), &status);
  return {status.st_dev, status.st_ino};
}

void check(bool succeeded, int error = errno) {
  if (!succeeded)
    fail(CL_COMPILER_NOT_AVAILABLE, "the compiler {} cannot be started: {}", compilerPath(), strerrordesc_np(error));
}

/// Keeps clear of the standard streams, which the application may have closed, and of the server's own number.
FileDescriptor aboveReserved(FileDescriptor file) {
  check(static_cast<bool>(file));
  if (file.get() > serverSocket) return file;
  return aboveReserved(FileDescriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, serverSocket + 1)));
}

/// One call of posix_spawn, made by a short-lived process between the application and the server. Unlike the server
/// that process never calls exec, so it can end without a signal to its parent and unseen by wait().
class DetachedSpawn {
 public:
  DetachedSpawn(int socket, int output) {
    posix_spawn_file_actions_init(&files_);
    posix_spawn_file_actions_adddup2(&files_, output, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files_, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files_, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files_, socket, serverSocket);
    posix_spawn_file_actions_addclosefrom_np(&files_, serverSocket + 1);

    // In a process group of its own, it is spared the terminal's signals, which the application may survive.
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    sigfillset(&allSignals_);
    posix_spawnattr_setsigdefault(&attributes_, &allSignals_);

    // LLVM allocates and frees without end: keep the heap, in huge pages.
    environment_.push_back(
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:"
        "glibc.malloc.trim_threshold=268435456:glibc.malloc.mmap_threshold=33554432");
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
      if (const std::string_view text = *variable;
          !text.starts_with("LD_PRELOAD=") && !text.starts_with("GLIBC_TUNABLES="))
        environment_.push_back(*variable);
    environment_.push_back(nullptr);
  }
  ~DetachedSpawn() {
    posix_spawn_file_actions_destroy(&files_);
    posix_spawnattr_destroy(&attributes_);
  }

  /// Returns 0 or an errno.
  int run() {
    constexpr size_t stackSize = size_t{64} << 10;
    const auto stack = std::make_unique_for_overwrite<std::byte[]>(stackSize);
    // That process shares this one's memory, so none of the application's handlers may run in it.
    sigset_t previous;
    pthread_sigmask(SIG_SETMASK, &allSignals_, &previous);
    const pid_t between = __clone(spawn, stack.get() + stackSize, CLONE_VM | CLONE_VFORK, this);
    if (between < 0)
      error_ = errno;
    else
      waitpid(between, nullptr, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return error_;
  }

 private:
  static int spawn(void* argument) {
    DetachedSpawn& self = *static_cast<DetachedSpawn*>(argument);
    const std::array<const char*, 3> arguments{self.path_, "--serve", nullptr};
    self.error_ = posix_spawn(nullptr, self.path_, &self.files_, &self.attributes_,
                              const_cast<char**>(arguments.data()), const_cast<char**>(self.environment_.data()));
    return 0;
  }

  const char* path_ = compilerPath().c_str();
  posix_spawn_file_actions_t files_{};
  posix_spawnattr_t attributes_{};
  sigset_t allSignals_{};
  std::vector<const char*> environment_;
  int error_ = 0;
};

}  // namespace

const Digest& compilerIdentity() {
  static const Digest identity = [] {
    struct stat status{};
    stat(compilerPath().c_str(), &status);
    return digestOf(asBytes(
        fmt::format("{} {} {}.{}", compilerPath(), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec)));
  }();
  return identity;
}

ServerProcess::Channel::Channel(FileDescriptor opened)
    : file(aboveReserved(std::move(opened))), identity(identityOf(file)) {}

bool ServerProcess::Channel::isOurs() const { return identityOf(file) == identity; }

ServerProcess::ServerProcess() : output_(FileDescriptor(memfd_create("tuffc output", MFD_CLOEXEC))) {
  std::array<int, 2> ends{};
  const int result = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  check(result == 0);
  FileDescriptor theirs(ends[1]);
  socket_ = Channel(FileDescriptor(ends[0]));
  theirs = aboveReserved(std::move(theirs));

  // The server keeps to its time limit itself. This is for one that has been stopped.
  const timeval patience{.tv_sec = compileSecondsLimit + 10};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket_.file.get(), SOL_SOCKET, option, &patience, sizeof patience);

  const int error = DetachedSpawn(theirs.get(), output_.file.get()).run();
  check(error == 0, error);
}

ServerProcess::~ServerProcess() {
  for (Channel* channel : {&socket_, &output_})
    if (!channel->isOurs()) channel->file.release();
}

std::optional<Bytes> ServerProcess::exchange(ByteView request) {
  if (!socket_.isOurs() || !sendMessage(socket_.file.get(), request)) return std::nullopt;
  return receiveMessage(socket_.file.get());
}

std::string ServerProcess::takeOutput() {
  if (!output_.isOurs()) return {};
  const Bytes output = readAll(output_.file).value_or(Bytes());
  if (output.empty()) return {};
  // The server shares the position.
  std::ignore = ftruncate(output_.file.get(), 0);
  lseek(output_.file.get(), 0, SEEK_SET);
  constexpr size_t longestMessage = 4096;  // The translator quotes whole initialisers.
  const std::string_view text = asText(output).substr(0, longestMessage);
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

}  // namespace tuff
