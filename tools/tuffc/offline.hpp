#pragma once

#include "command_line.hpp"

namespace tuff {

/// Returns false if the program has errors, which have then been printed. Throws an Error for other failures.
bool compileOffline(const CommandLine& command);

}  // namespace tuff
