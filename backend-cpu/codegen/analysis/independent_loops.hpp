#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace tuff::cpu {

/// The outermost loops whose turns are as independent as work-items. The number of turns is known on entry, a turn
/// inherits nothing but counters, it touches no memory that another writes, and no value leaves the loop. The control
/// flow must be canonical, and alias scopes marked.
llvm::SmallVector<llvm::Loop*> independentLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace tuff::cpu
