#include "support/log.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tuff {

bool logIsOn() {
  static const bool on = [] {
    const char* setting = std::getenv("TUFF_LOG");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
  }();
  return on;
}

void writeLog(fmt::string_view message, fmt::format_args arguments) {
  std::fprintf(stderr, "tuff: %s\n", fmt::vformat(message, arguments).c_str());
}

}  // namespace tuff
