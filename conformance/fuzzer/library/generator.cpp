// Builds the statements of a random kernel, and keeps it free of races.
//
// Between two barriers, each array that a group shares has one use: every work-item has one element to itself, or all
// only read it, or all only add to it atomically. Control flow joins only where the uses agree.
#include "conformance/fuzzer/library/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "conformance/fuzzer/library/grammar.hpp"

namespace tuff::differential {
namespace {

constexpr const char* identities = R"(
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), width = get_global_size(0);
  const int height = get_global_size(1), total = width * height * get_global_size(2), n = a % 37 + 1;
  const uint wrap = -11 - (a >> 20);)";

constexpr const char* idFromOffset = R"(
  const int id = ((z - get_global_offset(2)) * height + y - get_global_offset(1)) * width + x - get_global_offset(0);)";
constexpr std::array<const char*, 3> plainIds{"x", "y * width + x", "(z * height + y) * width + x"};

std::string groupIdentities(unsigned dimensions) {
  std::string lid = "lx", size = "get_local_size(0)", group = "get_group_id(0)", groups = "get_num_groups(0)";
  for (unsigned axis = 1; axis < dimensions; ++axis) {
    lid += fmt::format(" + get_local_id({}) * {}", axis, size);
    size += fmt::format(" * get_local_size({})", axis);
    group += fmt::format(" + get_group_id({}) * {}", axis, groups);
    groups += fmt::format(" * get_num_groups({})", axis);
  }
  return fmt::format("\n  const int lx = get_local_id(0);\n  const uint lid = {}, size = {};\n  const uint group = {};",
                     lid, size, group);
}

constexpr const char* imaginedGroup = R"(
  const int lx = x;
  const uint lid = id, size = total, group = 0;)";

constexpr const char* sharedArrays = R"(
  local uint fixed[256];
  local ushort halves[256];
  global uint* board = out + 20 * total + group * GROUP_SIZE;
  tile[lid] = fixed[lid] = halves[lid] = in[id];)";

constexpr const char* variables = R"(
  uint v0 = in[id], v1 = id, v2 = b, v3 = 0, u0 = a, u1 = group, *pointer = &v2;
  uint words[8] = {1, 2, 3, id, 5, 6, a, 8};
  uchar bytes[5] = {9, 8, 7, 6, 5};
  ulong w = id; float f = lx; ushort narrow = x; bool flag = id & 2;
  uint4 q = (uint4)(id, 1, a, 3); uchar4 c = 3; uint8 octet = b; float4 g = 1;)";

/// The reference has its own, since it has no notion of work-items that are active together.
constexpr const char* sumOfActive = R"(#ifndef SUM_OF_ACTIVE
#define SUM_OF_ACTIVE(isActive, value) ((isActive) ? sub_group_non_uniform_reduce_add(value) : 0)
#endif
)";

const Grammar::Choices subGroupEffects{"$variable += sub_group_reduce_add($word);",
                                       "$variable ^= sub_group_scan_inclusive_add($word);",
                                       "$variable += sub_group_broadcast($word, 0u) + get_sub_group_local_id();",
                                       "$variable = sub_group_shuffle($word, $word % get_sub_group_size());",
                                       "flag = $condition; $variable += SUM_OF_ACTIVE(flag, v1);",
                                       "$variable += SUM_OF_ACTIVE(get_sub_group_id() % 2, $word);"};

constexpr const char* mainResults = "out[id] = v0; out[total + id] = v1; out[2 * total + id] = v2 + 3 * v3;";
const Grammar::Choices otherResults{"u0 + 3 * u1",
                                    "w % 1000003",
                                    "(int)(f * 16)",
                                    "narrow + flag",
                                    "q.x + 3 * q.y + 5 * q.z + 7 * q.w",
                                    "as_uint(c)",
                                    "octet.s0 ^ octet.s3 ^ octet.s6",
                                    "(int)(g.x + g.z)",
                                    "words[id % 8] + bytes[id % 5]",
                                    "words[0] + words[3]"};

enum class Use : uint8_t { OwnElement, MirroredElement, RotatedElement, ReadOnly, Atomic };
constexpr std::array<const char*, 4> sharedNames{"tile", "fixed", "board", "halves"};
using Uses = std::array<Use, sharedNames.size()>;

/// What is known at a place in the kernel.
struct Scope {
  unsigned depth = 0;
  bool isUniform = true;  ///< Every work-item of a group gets here, or none does.
  Grammar::Choices counters{"0"};
  Grammar::Choices uniformCounters{"1"};
  /// What `break` and `continue` need of the innermost loop: nothing, or to be uniform and have these uses.
  bool isInLoop = false;
  std::optional<Uses> uniformLoopUses;
  std::vector<std::string> exits;  ///< Labels after the enclosing loops that work-items may leave separately.
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : grammar_(seed), seed_(seed) {}

  RandomKernel generate() {
    RandomKernel kernel{
        .trial = {fmt::format("k{}", seed_), shape(), grammar_.below(100), grammar_.below(UINT32_MAX), seed_}};
    kernel.subGroupSize = subGroupSize_;
    if (subGroupSize_ != 0 || !kernel.trial.shape.isUniform() || grammar_.oneIn(3)) kernel.options = "-cl-std=CL3.0";
    head(kernel.trial);
    body();
    text_ += fmt::format("{}\n", bodyEnd);
    for (const std::string& result : otherResults)
      if (grammar_.oneIn(2)) text_ += fmt::format("  v3 = v3 * 31 + ({});\n", result);
    kernel.source = fmt::format("{}  {}\n}}\n", text_, mainResults);
    return kernel;
  }

 private:
  Shape shape() {
    static const std::array<std::vector<Sizes>, 3> localSizes{
        std::vector<Sizes>{{1, 1, 1},
                           {3, 1, 1},
                           {8, 1, 1},
                           {16, 1, 1},
                           {24, 1, 1},
                           {32, 1, 1},
                           {37, 1, 1},
                           {64, 1, 1},
                           {100, 1, 1},
                           {128, 1, 1},
                           {256, 1, 1}},
        {{16, 16, 1}, {8, 8, 1}, {32, 4, 1}, {4, 4, 1}, {1, 16, 1}, {5, 3, 1}, {64, 2, 1}, {17, 9, 1}, {16, 1, 1}},
        {{4, 4, 4}, {16, 2, 2}, {3, 5, 2}, {8, 1, 3}, {32, 4, 2}}};
    Shape shape{.dimensions = grammar_.pick<unsigned>({1, 1, 1, 2, 2, 3})};
    shape.global = shape.local = grammar_.pick(localSizes[shape.dimensions - 1]);
    const bool isRagged = grammar_.oneIn(5);
    const bool hasOffset = grammar_.oneIn(4);
    for (unsigned axis = 0; axis < shape.dimensions; ++axis) {
      shape.global[axis] *= 1 + grammar_.below(std::min<size_t>(768 / shape.itemCount(), axis == 0 ? 8 : 3));
      if (isRagged && shape.global[axis] > shape.local[axis]) shape.global[axis] -= grammar_.below(shape.local[axis]);
      if (hasOffset) shape.offset[axis] = grammar_.below(axis == 0 ? 70 : 5);
    }
    shape.deviceChoosesLocal = !seesGroups_ && grammar_.oneIn(2);
    return shape;
  }

  void head(const Trial& trial) {
    const Shape& shape = trial.shape;
    text_ = "#pragma OPENCL FP_CONTRACT OFF\n";
    if (subGroupSize_ != 0)
      text_ += fmt::format("{}__attribute__((intel_reqd_sub_group_size({})))\n", sumOfActive, subGroupSize_);
    if (seesGroups_ && shape.isUniform() && grammar_.oneIn(4))
      text_ += fmt::format("__attribute__((reqd_work_group_size({}, {}, {})))\n", shape.local[0], shape.local[1],
                           shape.local[2]);
    text_ += fmt::format(
        "kernel void {}(global uint* out, global const uint* in, global uint* counters, uint a, uint b{}) {{\n"
        "  constant uint table[8] = {{3, 1, 4, 1, 5, 9, 2, 6}};\n  enum {{ GROUP_SIZE = {}, SUB_GROUP_SIZE = {} }};{}",
        trial.kernel, hasBarriers_ ? ", local uint* tile" : "", shape.groupSize(), subGroupSize_, identities);
    text_ +=
        shape.offset == Sizes{} ? fmt::format("\n  const int id = {};", plainIds[shape.dimensions - 1]) : idFromOffset;
    text_ += seesGroups_ ? groupIdentities(shape.dimensions) : imaginedGroup;
    text_ += fmt::format("{}{}\n{}\n", hasBarriers_ ? sharedArrays : "", variables, bodyStart);
  }

  /// Work-items may return separately only once the last barrier is behind them.
  void body() {
    const unsigned count = 1 + grammar_.below(grammar_.oneIn(2) ? 3 : 7);
    for (unsigned made = 0; made < count; ++made) statement({.isUniform = hasBarriers_ || made < count / 2});
    isPastBarriers_ = true;
    for (unsigned left = grammar_.below(4); left > 0; --left) statement({.isUniform = false});
  }

  void line(const Scope& scope, const std::string& pattern) {
    Grammar::Choices reads{"v1"};
    Grammar::Choices effects{"v2 ^= $word;"};
    for (size_t array = 0; hasBarriers_ && array < uses_.size(); ++array) addAccesses(array, reads, effects);
    grammar_.define("sharedWord", reads);
    grammar_.define("sharedEffect", effects);
    grammar_.define("counter", scope.counters);
    grammar_.define("uniformCounter", scope.uniformCounters);
    text_ += std::string(2 * scope.depth + 2, ' ') + grammar_.expand(pattern) + "\n";
  }

  void addAccesses(size_t array, Grammar::Choices& reads, Grammar::Choices& effects) const {
    const std::string name = sharedNames[array];
    if (uses_[array] == Use::Atomic) {
      for (const char* index : {"$word % size", "0", "lid / 2"})
        effects.push_back(fmt::format("atomic_add({} + {}, $word);", name, index));
    } else if (uses_[array] == Use::ReadOnly) {
      for (const char* index : {"(lid + $small) % size", "$counter % size", "size - 1 - lid", "$variable % size",
                                "min(lid + 1, size - 1)", "lid", "lid / 2", "lid & ~3", "lid - lx", "lx",
                                "lx * (size / get_local_size(0)) + lid / get_local_size(0)"})
        reads.push_back(fmt::format("(uint){}[{}]", name, index));
      effects.push_back(fmt::format(
          "for (int j = 0; j < get_local_size(0); ++j) $variable += {0}[lid - lx + j] * (uint){0}[j];", name));
      reads.push_back(fmt::format("((lid ^ 4) < size ? {}[lid ^ 4] : 0u)", name));
      reads.push_back(fmt::format("(lid >= 2 ? {}[lid - 2] : 0u)", name));
    } else {
      const std::array<const char*, 3> indices{"lid", "size - 1 - lid", "(lid + 5) % size"};
      const std::string element = fmt::format("{}[{}]", name, indices[static_cast<size_t>(uses_[array])]);
      reads.push_back("(uint)" + element);
      effects.insert(effects.end(), {element + " = $word;", element + " += $word;"});
    }
  }

  void statement(const Scope& scope) {
    const bool maySynchronise = hasBarriers_ && scope.isUniform;
    const bool mayNest = scope.depth < 3 && text_.size() < 6000;
    if (maySynchronise && subGroupSize_ != 0 && grammar_.oneIn(3)) return line(scope, grammar_.pick(subGroupEffects));
    switch (grammar_.below(20)) {
      case 0:
      case 1:
      case 2:  return mayNest ? choice(scope) : effect(scope);
      case 3:
      case 4:
      case 5:  return mayNest ? loop(scope) : effect(scope);
      case 6:  return mayNest ? grammar_.oneIn(2) ? multiway(scope) : tangle(scope) : effect(scope);
      case 7:
      case 8:
      case 9:  return jump(scope);
      case 10:
      case 11:
      case 12: return maySynchronise ? exchange(scope) : effect(scope);
      case 13: return maySynchronise ? reduction(scope) : effect(scope);
      case 14:
        return scope.isUniform ? line(scope, grammar_.oneIn(2) ? "u0 += $uniform;" : "u1 = $uniform;") : effect(scope);
      default: return effect(scope);
    }
  }

  void effect(const Scope& scope) { line(scope, "$effect"); }

  /// Ends with the uses that it began with.
  void block(Scope scope) {
    ++scope.depth;
    const Uses before = uses_;
    for (unsigned left = 1 + grammar_.below(4); left > 0; --left) statement(scope);
    if (uses_ != before) barrier(scope, before);
  }

  void barrier(const Scope& scope, const Uses& uses) {
    line(scope, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    uses_ = uses;
  }

  void exchange(const Scope& scope) {
    line(scope, "$sharedEffect");
    Uses uses;
    for (Use& use : uses)
      use = grammar_.pick<Use>({Use::OwnElement, Use::OwnElement, Use::MirroredElement, Use::RotatedElement,
                                Use::ReadOnly, Use::ReadOnly, Use::ReadOnly, Use::Atomic});
    if (uses.back() == Use::Atomic) uses.back() = Use::ReadOnly;
    barrier(scope, uses);
    line(scope, "$variable += $sharedWord;");
  }

  void reduction(const Scope& scope) {
    Uses uses = uses_;
    uses[1] = Use::ReadOnly;
    barrier(scope, uses);
    line(scope, grammar_.pick<std::string>(
                    {"for (uint s = 128; s > 0; s >>= 1) { if (lid < s && lid + s < size) fixed[lid] += fixed[lid + "
                     "s]; barrier(CLK_LOCAL_MEM_FENCE); }",
                     "for (int s = size / 2; s > 0; s /= 2) { if (lid < s) fixed[lid] += fixed[lid + s]; "
                     "barrier(CLK_LOCAL_MEM_FENCE); }",
                     "for (uint s = 1; s < size; s *= 2) { uint i = 2 * s * lid; if (i + s < size) fixed[i] += fixed[i "
                     "+ s]; barrier(CLK_LOCAL_MEM_FENCE); }",
                     "for (uint s = 1; s < size; s *= 2) { uint t = lid >= s ? fixed[lid - s] : 0; "
                     "barrier(CLK_LOCAL_MEM_FENCE); fixed[lid] += t; barrier(CLK_LOCAL_MEM_FENCE); }"}));
    line(scope, "$variable += fixed[lid / $small];");
  }

  void choice(const Scope& scope) {
    Scope inner = scope;
    const bool isUniformTest = grammar_.oneIn(3);
    inner.isUniform &= isUniformTest;
    line(scope, isUniformTest ? "if ($uniformCondition) {" : "if ($condition) {");
    block(inner);
    if (grammar_.oneIn(2)) {
      line(scope, "} else {");
      block(inner);
    }
    line(scope, "}");
  }

  void loop(const Scope& scope) {
    const std::string counter = fmt::format("i{}", nameCount_++);
    const bool hasUniformTrips = grammar_.oneIn(2);
    Scope inner = scope;
    inner.isInLoop = true;
    inner.isUniform &= hasUniformTrips && !grammar_.oneIn(3);
    inner.uniformLoopUses = inner.isUniform ? std::optional(uses_) : std::nullopt;
    inner.counters.insert(inner.counters.end(), 2, counter);
    if (inner.isUniform) inner.uniformCounters.push_back(counter);
    if (!inner.isUniform) inner.exits.push_back("after_" + counter);

    // The counter outlives the loop, since work-items that leave at different times then disagree about it.
    const std::vector<std::string> ragged{"for ({0} = 0; {0} < $raggedTripCount; ++{0}) {{",
                                          "for ({0} = $raggedTripCount; {0} > 0; --{0}) {{",
                                          "for ({0} = lx % 16; {0} < 24; {0} += 6 + n % 8) {{"};
    line(scope, fmt::format("int {} = 0;", counter));
    line(scope, fmt::format(
                    fmt::runtime(hasUniformTrips ? "for ({0} = 0; {0} < $tripCount; ++{0}) {{" : grammar_.pick(ragged)),
                    counter));
    block(inner);
    line(scope, "}");
    line(scope, fmt::format("after_{0}: {1};", counter, grammar_.oneIn(2) ? "$variable += " + counter : ""));
  }

  void multiway(const Scope& scope) {
    Scope inner = scope;
    inner.isUniform = false;
    line(scope, "switch ($word % 5) {");
    for (const char* label : {"case 0:;", "case 1: case 4:;", "default:;"}) {
      line(scope, label);
      block(inner);
      if (!grammar_.oneIn(3)) line(scope, "break;");
    }
    line(scope, "}");
  }

  /// A loop with two entries.
  void tangle(const Scope& scope) {
    line(scope, fmt::format("int t{0} = 0; if ($condition) goto middle{0}; top{0}: $effect middle{0}: $effect "
                            "if (++t{0} < 4 && $condition) goto top{0};",
                            nameCount_++));
  }

  void jump(const Scope& scope) {
    Grammar::Choices jumps;
    const bool isRagged = scope.isInLoop && !scope.uniformLoopUses;
    const bool mayLeaveTogether = scope.isUniform && scope.uniformLoopUses == uses_;
    const std::string leave = fmt::format("{{ {} return; }}", mainResults);
    if (isRagged)
      jumps = {"if ($condition) break;", "if ($condition) continue;", "if ($condition) { $effect break; }",
               "if ($uniformCondition) break;", "if ($condition) goto " + grammar_.pick(scope.exits) + ";"};
    if (mayLeaveTogether) jumps = {"if ($uniformCondition) break;", "if ($uniformCondition) continue;"};
    if (scope.isUniform && grammar_.oneIn(3)) jumps.push_back("if ($uniform % 7 == 3) " + leave);
    if ((isPastBarriers_ || !hasBarriers_) && grammar_.oneIn(2)) jumps.push_back("if ($condition) " + leave);
    line(scope, jumps.empty() ? "$effect" : grammar_.pick(jumps));
  }

  Grammar grammar_;
  const uint32_t seed_;
  const bool seesGroups_ = !grammar_.oneIn(4);
  const bool hasBarriers_ = seesGroups_ && !grammar_.oneIn(3);
  const unsigned subGroupSize_ = hasBarriers_ && grammar_.oneIn(4) ? 4 << grammar_.below(5) : 0;
  bool isPastBarriers_ = false;
  unsigned nameCount_ = 0;
  Uses uses_{};
  std::string text_;
};

}  // namespace

RandomKernel generateKernel(uint32_t seed) { return Generator(seed).generate(); }

}  // namespace tuff::differential
