#pragma once

#include <string>
#include <vector>

#include "compiler/client/protocol.hpp"

namespace tuff {

/// The command line for `clang -cc1`.
std::vector<std::string> clangArguments(const SourceRequest& request);

}  // namespace tuff
