#include "compiler/passes/simplifier.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PassManager.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

#include "compiler/passes/prepared_kernel.hpp"

namespace tuff {

using namespace llvm;

struct Simplifier::Passes {
  FunctionAnalysisManager analyses;
  FunctionPassManager simplification;
  FunctionPassManager inference;

  void run(FunctionPassManager& passes, Function& function) {
    passes.run(function, analyses);
    analyses.clear();
  }
};

Simplifier::Simplifier(bool isEnabled) : passes_(std::make_unique<Passes>()) {
  FunctionAnalysisManager& analyses = passes_->analyses;
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return PostDominatorTreeAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] {
    TargetLibraryInfoImpl noLibrary{Triple()};
    noLibrary.disableAllFunctions();
    return TargetLibraryAnalysis(noLibrary);
  });

  passes_->inference.addPass(InferAddressSpacesPass(address_space::Generic));

  if (!isEnabled) return;
  FunctionPassManager& passes = passes_->simplification;
  passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  passes.addPass(EarlyCSEPass());
  passes.addPass(SimplifyCFGPass(SimplifyCFGOptions().needCanonicalLoops(true)));
  passes.addPass(ADCEPass());
}

Simplifier::~Simplifier() = default;

void Simplifier::simplify(Function& function) { passes_->run(passes_->simplification, function); }

void Simplifier::inferAddressSpaces(Function& function) { passes_->run(passes_->inference, function); }

}  // namespace tuff
