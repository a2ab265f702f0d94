#include "support/settings.hpp"

#include <cstdlib>
#include <string_view>

namespace tuff {

const char* setting(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

bool isSwitchedOn(const char* name) {
  const char* value = setting(name);
  return value != nullptr && std::string_view(value) != "0";
}

bool checkingIsOn() {
  static const bool on = isSwitchedOn("TUFF_CHECK");
  return on;
}

}  // namespace tuff
