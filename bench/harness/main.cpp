#include <fmt/core.h>
#include <fnmatch.h>
#include <getopt.h>

#include <cstdio>
#include <cstdlib>

#include "bench/harness/rows.hpp"
#include "bench/harness/session.hpp"
#include "bench/overhead/start_up.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(usage: tuff-bench [OPTION...] [PATTERN...]

Checks and times rows on the first device of the first OpenCL platform. A row is chosen if a PATTERN matches its
whole name (with * and ?) or is its group or its last part. Each line of output is one of

  ROW FIGURE UNIT
  ROW skipped REASON
  ROW FAILED REASON

  --list             print each row's name and the file of its kernels
  --check            check the results of small problems, and time nothing
  --quick            time for a quarter as long
  --warm-up SECONDS  warm up until this long has brought no improvement (0.3)
  --measure SECONDS  then time for this long (0.2)
)";

bool isChosen(const Row& row, std::span<char* const> patterns) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return std::ranges::any_of(std::array{pattern, pattern + "/*", "*/" + pattern}, [&](const auto& form) {
             return fnmatch(form.c_str(), row.name.c_str(), 0) == 0;
           });
         });
}

/// Prints the row's line, and returns false if it failed.
bool report(const Row& row, const Settings& settings) {
  try {
    const Figure figure = row.measure(settings);
    if (settings.checkOnly)
      fmt::print("{:36} right\n", row.name);
    else
      fmt::print("{:36} {:12.3f} {}\n", row.name, figure.value, figure.unit);
    return true;
  } catch (const Unsupported& reason) {
    fmt::print("{:36} skipped {}\n", row.name, reason.what());
    return true;
  } catch (const cl::Error& error) {
    fmt::print("{:36} FAILED {} returned {}\n", row.name, error.what(), error.err());
  } catch (const std::exception& error) {
    fmt::print("{:36} FAILED {}\n", row.name, error.what());
  }
  return false;
}

int runRows(std::span<char* const> patterns, const Settings& settings, bool listOnly) {
  std::erase_if(allRows(), [&](const Row& row) { return !isChosen(row, patterns); });
  if (allRows().empty()) throw std::runtime_error("no row matches; --list shows them all");
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  bool allRight = true;
  for (const Row& row : allRows()) {
    if (listOnly)
      fmt::print("{:36} {}\n", row.name, row.file);
    else
      allRight &= report(row, settings);
  }
  return allRight ? EXIT_SUCCESS : EXIT_FAILURE;
}

double parseSeconds(const char* text) {
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (end == text || *end != '\0' || !std::isfinite(seconds) || seconds < 0)
    throw std::runtime_error(fmt::format("'{}' is not a number of seconds", text));
  return seconds;
}

int run(int count, char** arguments) {
  const option options[] = {
      {"list", no_argument, nullptr, 'l'},          {"check", no_argument, nullptr, 'c'},
      {"quick", no_argument, nullptr, 'q'},         {"warm-up", required_argument, nullptr, 'w'},
      {"measure", required_argument, nullptr, 'm'}, {startUpOption, required_argument, nullptr, 's'},
      {"help", no_argument, nullptr, 'h'},          {}};
  Settings settings;
  bool listOnly = false;
  for (int choice = 0; (choice = getopt_long(count, arguments, "h", options, nullptr)) != -1;) {
    switch (choice) {
      case 'l': listOnly = true; break;
      case 'c': settings.checkOnly = true; break;
      case 'q':
        settings.warmUpSeconds /= 4;
        settings.measureSeconds /= 4;
        break;
      case 'w': settings.warmUpSeconds = parseSeconds(optarg); break;
      case 'm': settings.measureSeconds = parseSeconds(optarg); break;
      case 's': startUp(optarg); return EXIT_SUCCESS;
      case 'h': std::fputs(usage, stdout); return EXIT_SUCCESS;
      default:  std::fputs(usage, stderr); return 2;
    }
  }
  return runRows({arguments + optind, arguments + count}, settings, listOnly);
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  try {
    return bench::run(count, arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "tuff-bench: {}\n", error.what());
    return 2;
  }
}
