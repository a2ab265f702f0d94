#include "support/log.hpp"

#include <cstdio>

#include "support/settings.hpp"

namespace tuff {

bool logIsOn() {
  static const bool on = isSwitchedOn("TUFF_LOG");
  return on;
}

void writeLog(fmt::string_view message, fmt::format_args arguments) {
  std::fprintf(stderr, "tuff: %s\n", fmt::vformat(message, arguments).c_str());
}

}  // namespace tuff
