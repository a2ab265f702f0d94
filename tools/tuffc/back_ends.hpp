#pragma once

#include "command_line.hpp"
#include "compiler/server/serve.hpp"

namespace tuff {

class LinkedProgram;

CodeGenerator generatorFor(Backend backend);

/// One kernel as text, at the level that the command asks for.
std::string listingOf(LinkedProgram& program, const std::string& kernel, const CommandLine& command);

}  // namespace tuff
