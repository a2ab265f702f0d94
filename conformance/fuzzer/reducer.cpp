#include "reducer.hpp"

#include <algorithm>
#include <sstream>

#include "conformance/fuzzer/library/generator.hpp"

namespace tuff::differential {
namespace {

using Lines = std::vector<std::string>;

std::string join(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

/// The line that closes the statement that starts at `first`.
size_t lastLineOf(const Lines& lines, size_t first) {
  for (ptrdiff_t open = 0;; ++first) {
    open += std::ranges::count(lines[first], '{') - std::ranges::count(lines[first], '}');
    if (open <= 0) return first;
  }
}

/// The ways to shorten the statement that starts at `first`, boldest first.
std::vector<Lines> shortenings(const Lines& lines, size_t first) {
  if (lines[first].ends_with(" }") && !lines[first].contains('{')) return {};
  const size_t last = lastLineOf(lines, first);
  Lines without = lines;
  without.erase(without.begin() + first, without.begin() + last + 1);
  if (last == first) return {without};
  Lines unwrapped = lines;
  unwrapped.erase(unwrapped.begin() + last);
  unwrapped.erase(unwrapped.begin() + first);
  return {without, unwrapped};
}

}  // namespace

std::string reduce(const std::string& source, const std::function<bool(const std::string&)>& stillFails) {
  Lines lines;
  std::istringstream stream(source);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const size_t start = std::ranges::find(lines, bodyStart) - lines.begin() + 1;

  for (size_t before = 0; before != lines.size();) {
    before = lines.size();
    // Backwards, so that uses go before what they use.
    for (size_t first = lines.size() - 2; first >= start; --first) {
      const std::vector<Lines> candidates = shortenings(lines, first);
      const auto found =
          std::ranges::find_if(candidates, [&](const Lines& shorter) { return stillFails(join(shorter)); });
      if (found != candidates.end()) lines = *found;
    }
  }
  return join(lines);
}

}  // namespace tuff::differential
