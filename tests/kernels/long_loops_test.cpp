// Kernels written as for a CPU: a few work-items, each with a long loop. The CPU vectorises those whose turns are
// independent, and must leave the others alone.
#include <fmt/core.h>

#include <random>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

/// Each of two work-items owns half of the buffer, which is large enough for the first launch to be specialised.
constexpr size_t wordsPerItem = 1 << 17;

class LoopWriter {
 public:
  explicit LoopWriter(uint32_t seed) : random_(seed) {}

  /// The body of a kernel, in which `TURN` ends each turn.
  std::string write() {
    const std::string type = pick({"uint", "uint", "ushort", "uchar"});
    const std::string counter = pick({"int", "uint", "long", "size_t"});
    const std::string count = pick({"in[id] % 700", "in[id] % 20", "five * 61", "128", "five + 3 * id"});
    const std::string range = pick({"i = 0; i < n; ++i", "i = 3; i < n; i += 2", "i = n; i > 0; --i"});
    std::string body;
    for (unsigned left = random_() % 3; left > 0; --left) body += statement();
    body += assignment("{} ^= sum + {};");
    return fmt::format(R"(
      uint id = get_global_id(0), sum = 0, table[4] = {{five, 7, in[0], id}};
      global {0}* part = (global {0}*)(out + {1} * id + 4096);
      global const uint* walker = in;
      {2} n = {3};
      for ({2} {4}, walker += 2, TURN) {{ {5} }})",
                       type, wordsPerItem, counter, count, range, body);
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }

  std::string element() {
    return fmt::format("part[{} * (int)i + {}]", stride_, pick({"0", "0", "0", "0", "1", "-1"}));
  }

  std::string value() {
    if (random_() % 4 == 0) return element();
    return pick({"in[i]", "in[3 * i + id]", "in[in[i] % 200]", "in[min((uint)i, 40U)]", "in[i / 3]", "(uint)i",
                 "in[i] / (in[i + 1] % 9 + 1)", "*walker", "table[i % 4]", "(uchar)(i + 200)", "part[0]",
                 "as_uint(sin((float)in[i]) * exp((float)(i % 9)))"});
  }

  std::string assignment(fmt::format_string<const std::string&, const std::string&> form) {
    const std::string target = element();
    const std::string source = value();
    return fmt::format(form, target, source);
  }

  std::string statement() {
    switch (random_() % 6) {
      case 0: return assignment("if ({1} % 3 == 0) {0} = five;");
      case 1:
        return fmt::format("sum = 1; for (uint j = 0; j < {}; ++j) sum = sum * 5 + in[i + j];",
                           pick({"five", "in[i] % 7", "i % 5"}));
      case 2:  return fmt::format("if ({}) continue;", pick({"i < 5", "i > 50", "in[i] % 4 == 0"}));
      default: return assignment("{} = 3U * {};");
    }
  }

  std::mt19937 random_;
  std::string stride_ = pick({"1", "1", "1", "2", "3", "-1", "-2", "(int)(five - 4)"});
};

TEST_CASE("a loop gives what it would one turn at a time") {
  const TestDevice device = cpuDevice();
  const auto in = randomValues<cl_uint>(4096);
  const auto noise = randomValues<cl_uint>(2 * wordsPerItem, 2);
  for (uint32_t seed = 0; seed < 60; ++seed) {
    const std::string body = LoopWriter(seed).write();
    INFO(body);
    const auto resultWith = [&](const char* turn) {
      std::vector<cl_uint> out = noise;
      device.build("kernel void k(global uint* out, global const uint* in, uint five) {" + body + "}", turn)
          .run("k", {.global = {2}, .local = {1}}, out, in, 5);
      return out;
    };
    // No vectoriser takes a loop with a volatile access.
    CHECK((resultWith("-D TURN=(void)0") == resultWith("-D \"TURN=(void)*(global const volatile uint*)in\"")));
  }
}

}  // namespace
}  // namespace tuff::test
