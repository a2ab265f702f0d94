#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

/// What kernel `k` writes to standard output.
template <class... Arguments>
std::string printed(const TestDevice& device, const char* source, const Range& range, Arguments... arguments) {
  const TestProgram program = device.build(source);
  std::fflush(stdout);
  const int usual = dup(STDOUT_FILENO);
  const int capture = memfd_create("printed", 0);
  dup2(capture, STDOUT_FILENO);
  program.run("k", range, arguments...);
  dup2(usual, STDOUT_FILENO);
  std::string text(lseek(capture, 0, SEEK_END), '\0');
  CHECK(pread(capture, text.data(), text.size(), 0) == std::ssize(text));
  close(capture);
  close(usual);
  return text;
}

TEST_CASE("printf takes scalars, vectors and strings") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(printed(device, R"(
    kernel void k(int n, float x) {
      printf("%-4d|%hhx|%lu|%c|%5.1f|%s|100%%\n", n, (char)-n, (ulong)n << 40, 'a' + n, x, "text");
      printf("%v2hd %.2v3hlf %#v4hhx\n", (short2)(n, -n), (float3)(x, 0, -x), (uchar4)(n));
    })",
                {}, 3, 0.75F) == "3   |fd|3298534883328|d|  0.8|text|100%\n3,-3 0.75,0.00,-0.75 0x3,0x3,0x3,0x3\n");
}

TEST_CASE("printf's format and its strings may both be chosen as the kernel runs") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(printed(device, R"(
    void say(constant char* format, constant char* text) { printf(format, text); }
    kernel void k(int n) {
      say("<%s>", "one");
      say(n ? "[%s]" : "{%s}", n ? "two" : "three");
    })",
                {}, 0) == "<one>{three}");
}

TEST_CASE("printf takes no more of a string than the precision asks for") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<cl_char> text(100'000, 'a');
  CHECK(printed(device, R"(
    kernel void k(global const char* text) { printf("%.4s%.s", text + 4 * get_global_id(0), text); })",
                {.global = {200}}, text) == std::string(800, 'a'));
}

TEST_CASE("printf prints nothing for a string that turns out to be null") {
  const TestDevice device = GENERATE(everyDevice());
  CHECK(printed(device, R"(
    kernel void k(int n) {
      constant char* text = n ? 0 : "text";
      printf("<%s>", text);
    })",
                {}, 1) == "<>");
}

TEST_CASE("each work-item that reaches a printf prints one whole line") {
  const TestDevice device = GENERATE(everyDevice());
  std::istringstream text(printed(device, R"(
    kernel void k(int step) {
      int i = get_global_id(0);
      if (i % step == 0) printf("%03d is %s\n", i, i % 2 ? "odd" : "even");
    })",
                                  {.global = {200}, .local = {50}}, 67));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  std::ranges::sort(lines);
  CHECK(lines == std::vector<std::string>{"000 is even", "067 is odd", "134 is even"});
}

}  // namespace
}  // namespace tuff::test
