#pragma once

#include <llvm/IR/PassManager.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/toolchain.hpp"

namespace llvm {
class ScalarEvolution;
}

namespace tuff::cpu {

struct UnrollPolicy {
  bool smallLoops = false;
  bool barrierLoops = false;
};

/// Unrolls completely the loops that stand between a private array and registers, those that the source asks to, and
/// what the policy adds. Returns whether there were any; their unrolling may reveal more.
bool unrollLoops(llvm::Function& function, const UnrollPolicy& policy, llvm::FunctionAnalysisManager& analyses);

/// If lanes are far apart at this access, but each moves on by a few bytes in each turn of a small uniform loop, the
/// number of turns that are best moved together; otherwise 0.
unsigned rowWalkCount(llvm::Instruction& access, const Divergence& divergence, llvm::ScalarEvolution& evolution);

/// Metadata on the loads of such loops that go up through a buffer.
constexpr llvm::StringLiteral forwardWalkKind = "tuff.walk";

/// Unrolls such loops until each lane's accesses fill a cache line, so that they form a group rather than gathers.
/// The function stays canonical.
void unrollRowWalks(llvm::Function& function, const Gang& gang, Toolchain& toolchain);

}  // namespace tuff::cpu
