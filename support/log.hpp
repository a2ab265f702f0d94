#pragma once

#include <fmt/core.h>

namespace tuff {

/// Whether the user has set TUFF_LOG. Without it the driver prints nothing.
bool logIsOn();

void writeLog(fmt::string_view message, fmt::format_args arguments);

template <class... Arguments>
void log(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (logIsOn()) writeLog(message, fmt::make_format_args(arguments...));
}

}  // namespace tuff
