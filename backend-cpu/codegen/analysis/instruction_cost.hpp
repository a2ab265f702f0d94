#pragma once

#include "backend-cpu/codegen/analysis/shapes.hpp"

namespace tuff::cpu {

/// In cycles, for one part of a gang.
struct InstructionCost {
  double throughput = 0;
  double latency = 0;
};

/// How many vector registers one part of a value fills; 0 if it is kept as a scalar.
double vectorRegisters(const llvm::Value& value, const Shapes& shapes, uint32_t vectorBytes);

/// `neighbours` is the length of the group that a load or store can expect to be part of.
InstructionCost costOf(const llvm::Instruction& instruction, const Shapes& shapes, uint32_t vectorBytes,
                       unsigned neighbours);

}  // namespace tuff::cpu
