#include "compiler/client/options.hpp"

#include <algorithm>
#include <array>

#include "support/error.hpp"

namespace tuff {
namespace {

using namespace std::string_view_literals;

constexpr std::array standards{"CL1.0"sv, "CL1.1"sv, "CL1.2"sv,    "CL2.0"sv,
                               "CL3.0"sv, "CLC++"sv, "CLC++1.0"sv, "CLC++2021"sv};

/// Options that only permit something, or ask for what Tuff always does.
constexpr std::array withoutEffect{"-cl-denorms-are-zero"sv,
                                   "-cl-kernel-arg-info"sv,
                                   "-cl-no-subgroup-ifp"sv,
                                   "-cl-strict-aliasing"sv,
                                   "-spir-std=1.2"sv,
                                   "-O0"sv,
                                   "-O1"sv,
                                   "-O2"sv,
                                   "-O3"sv};

/// These permit, and do not oblige, the linker to relax the arithmetic of what was compiled strictly.
constexpr std::array linkPermissions{
    "-cl-denorms-are-zero"sv, "-cl-fast-relaxed-math"sv, "-cl-finite-math-only"sv,         "-cl-no-signed-zeros"sv,
    "-cl-no-signed-zeroes"sv, "-cl-no-subgroup-ifp"sv,   "-cl-unsafe-math-optimizations"sv};

bool isAmong(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::contains(words, word);
}

bool isSpace(char character) { return " \t\n\v\f\r"sv.contains(character); }

/// Takes one word from the start of `rest`.
std::string takeWord(std::string_view& rest, cl_int errorCode) {
  std::string word;
  char quote = 0;
  for (bool isFirst = true; !rest.empty() && (quote != 0 || !isSpace(rest[0])); isFirst = false) {
    if (rest.starts_with("\\\"")) {
      rest.remove_prefix(1);
      word += '"';
    } else if (quote != 0 && rest[0] == quote) {
      quote = 0;
    } else if (quote == 0 && (rest[0] == '"' || (rest[0] == '\'' && isFirst))) {
      quote = rest[0];
    } else {
      word += rest[0];
    }
    rest.remove_prefix(1);
  }
  require(quote == 0, errorCode, "the options have no closing {} after '{}'", quote, word);
  return word;
}

/// Returns whether the option is one of those that bear on the settings.
bool applySetting(std::string_view option, CodeSettings& settings) {
  const bool isFast = option == "-cl-fast-relaxed-math";
  const bool isUnsafe = isFast || option == "-cl-unsafe-math-optimizations";
  bool isKnown = false;
  const auto set = [&](bool& setting, bool applies) {
    setting = setting || applies;
    isKnown = isKnown || applies;
  };
  set(settings.unsafeMath, isUnsafe);
  set(settings.finiteMath, isFast || option == "-cl-finite-math-only");
  set(settings.noSignedZeros, isUnsafe || option == "-cl-no-signed-zeros");
  set(settings.allowsContraction, isUnsafe || option == "-cl-mad-enable");
  set(settings.correctlyRoundedDivideAndSqrt, option == "-cl-fp32-correctly-rounded-divide-sqrt");
  set(settings.uniformWorkGroups, option == "-cl-uniform-work-group-size");
  set(settings.disablesOptimization, option == "-cl-opt-disable");
  set(settings.debugInformation, option == "-g");
  return isKnown;
}

bool isForClangAlone(std::string_view option) {
  return option == "-w" || option == "-cl-single-precision-constant" || (option.size() > 2 && option.starts_with("-W"));
}

bool takesValue(std::string_view option) {
  return option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I");
}

}  // namespace

std::vector<std::string> splitOptions(std::string_view options, cl_int errorCode) {
  std::vector<std::string> words;
  while (!options.empty()) {
    if (isSpace(options[0]))
      options.remove_prefix(1);
    else
      words.push_back(takeWord(options, errorCode));
  }
  return words;
}

CompileOptions parseCompileOptions(std::span<const std::string> words, cl_int errorCode) {
  CompileOptions options;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (takesValue(word) && word.size() == 2) {
      require(++index < words.size(), errorCode, "the option {} lacks its value", word);
      if (!words[index].empty()) options.clangArguments.push_back(word + words[index]);
    } else if (takesValue(word) || isForClangAlone(word)) {
      options.clangArguments.push_back(word);
    } else if (word == "-x") {
      ++index;
      require(index < words.size() && words[index] == "spir", errorCode, "the option -x takes only 'spir'");
    } else if (word.starts_with("-cl-std=")) {
      options.standard = word.substr("-cl-std="sv.size());
      for (char& letter : options.standard)
        if (letter == 'c' || letter == 'l') letter += 'A' - 'a';
      require(isAmong(options.standard, standards), errorCode, "{} names no known language version", word);
    } else {
      require(applySetting(word, options.settings) || isAmong(word, withoutEffect), errorCode, "unknown option '{}'",
              word);
    }
  }
  return options;
}

LinkOptions parseLinkOptions(std::string_view options) {
  LinkOptions result;
  bool enablesLinkOptions = false;
  for (const std::string& word : splitOptions(options, CL_INVALID_LINKER_OPTIONS)) {
    if (word == "-create-library")
      result.createsLibrary = true;
    else if (word == "-enable-link-options")
      enablesLinkOptions = true;
    else
      require(isAmong(word, linkPermissions) || word == "-g", CL_INVALID_LINKER_OPTIONS, "unknown link option '{}'",
              word);
  }
  require(result.createsLibrary || !enablesLinkOptions, CL_INVALID_LINKER_OPTIONS,
          "-enable-link-options needs -create-library");
  return result;
}

}  // namespace tuff
