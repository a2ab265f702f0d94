#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <cstdio>

#include "back_ends.hpp"
#include "compiler/server/watchdog.hpp"
#include "offline.hpp"
#include "support/error.hpp"

int main(int argumentCount, char** arguments) try {
  tuff::reportCrashes();
  const std::vector<std::string> words(arguments + 1, arguments + argumentCount);
  const auto has = [&](std::string_view option) { return std::ranges::contains(words, option); };
  if (has("--help") || has("-h"))
    std::fputs(tuff::usage, stdout);
  else if (has("--version"))
    std::puts("tuffc " TUFF_VERSION " (LLVM " LLVM_VERSION_STRING ")");
  else if (has("--serve"))
    tuff::serve(tuff::generatorFor);
  else if (!std::ranges::all_of(tuff::parseCommandLine(words), tuff::compileOffline))
    return 1;
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tuffc: error: %s\n", error.what());
  return 1;
}
