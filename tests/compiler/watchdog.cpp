#include "compiler/server/watchdog.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

namespace tuff::test {
namespace {

/// The last words of a process that would never end by itself, and asks for `wanted` bytes.
std::string lastWords(unsigned seconds, uint64_t bytes, size_t wanted = 0) {
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    const Watchdog watchdog(ends[1], seconds, bytes);
    if (wanted != 0) std::vector<char>().reserve(wanted);
    while (true) pause();
  }
  close(ends[1]);
  waitpid(child, nullptr, 0);
  std::array<char, 200> words{};
  CHECK(read(ends[0], words.data(), words.size() - 1) > 0);
  close(ends[0]);
  return words.data();
}

TEST_CASE("a compiler ends at its limits of time and memory, and names them") {
  CHECK(lastWords(1, 1 << 30) == "tuffc passed its limit of 1 seconds\n");
  CHECK(lastWords(600, 1 << 20) == "tuffc passed its limit of 1 MiB of memory\n");
  CHECK(lastWords(9, 1 << 30, size_t{1} << 31) == "tuffc was refused memory; its limit is 1024 MiB\n");
}

}  // namespace
}  // namespace tuff::test
