#pragma once

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace tuff::differential {

/// Expands patterns such as "v0 += $word;" at random. Each instance uses its own random part of the rules, so that
/// some kernels are rich in what others lack. No expansion has undefined behaviour.
class Grammar {
 public:
  using Choices = std::vector<std::string>;

  explicit Grammar(uint32_t seed);

  std::string expand(std::string_view pattern) { return expand(pattern, 1 + below(3)); }
  /// Sets what a symbol that depends on the place in the kernel stands for.
  void define(const std::string& symbol, Choices leaves) { rules_[symbol] = {std::move(leaves), {}}; }

  unsigned below(size_t limit) { return random_() % limit; }
  bool oneIn(unsigned count) { return below(count) == 0; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  struct Rule {
    Choices leaves;  ///< Those that lead to an end.
    Choices branches;
  };

  static std::map<std::string, Rule> allRules();
  std::string expand(std::string_view pattern, unsigned depth);

  std::mt19937 random_;
  std::map<std::string, Rule> rules_ = allRules();
};

}  // namespace tuff::differential
