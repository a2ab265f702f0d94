#pragma once

#include "backend-cpu/codegen/widen/gang_values.hpp"

namespace tuff::cpu {

/// Tests with scalar instructions whether an instruction's guess is right for this gang, provided that its operands
/// have their likely shapes.
llvm::Value* createGuessCheck(GangValues& values, llvm::Instruction& instruction, const Guess& guess);

}  // namespace tuff::cpu
