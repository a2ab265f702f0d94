#include "conformance/fuzzer/library/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>

namespace tuff::differential {
namespace {

std::string describe(const Sizes& sizes, unsigned dimensions) {
  std::string text = std::to_string(sizes[0]);
  for (unsigned dimension = 1; dimension < dimensions; ++dimension) text += fmt::format("x{}", sizes[dimension]);
  return text;
}

std::string difference(const char* name, const Words& actual, const Words& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return "";
  size_t count = 0;
  for (size_t index = 0; index < actual.size(); ++index) count += actual[index] != expected[index];
  return fmt::format("{}[{}] is {:#x}, not {:#x} ({} words differ). ", name, got - actual.begin(), *got, *wanted,
                     count);
}

}  // namespace

bool Shape::isUniform() const {
  return global[0] % local[0] == 0 && global[1] % local[1] == 0 && global[2] % local[2] == 0;
}

Memory::Memory(const Trial& trial)
    : out(trial.shape.itemCount() * outputWordsPerItem), in(inputWords), counters(counterWords) {
  std::mt19937 random(trial.dataSeed);
  for (Words* words : {&out, &in}) std::ranges::generate(*words, std::ref(random));
}

std::string describe(const Trial& trial) {
  const Shape& shape = trial.shape;
  return fmt::format("{}: global {}, local {}, offset {}, a = {}, b = {}", trial.kernel,
                     describe(shape.global, shape.dimensions),
                     shape.deviceChoosesLocal ? "NULL" : describe(shape.local, shape.dimensions),
                     describe(shape.offset, shape.dimensions), trial.a, trial.b);
}

std::string difference(const Memory& actual, const Memory& expected) {
  return difference("out", actual.out, expected.out) + difference("in", actual.in, expected.in) +
         difference("counters", actual.counters, expected.counters);
}

}  // namespace tuff::differential
