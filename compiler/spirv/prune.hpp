#pragma once

#include <span>

#include "compiler/client/program_binary.hpp"

namespace tuff {

/// Removes from the valid units of an executable the functions, variables and constants that no kernel reaches, which
/// is far quicker than reading them. Throws an Error if two units define one name.
void pruneUnits(std::span<ProgramUnit> units);

}  // namespace tuff
