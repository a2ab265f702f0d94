#include "backend-cpu/codegen/order_clock_reads.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace tuff::cpu {

void orderClockReads(Module& module) {
  Function* clock = module.getFunction(Intrinsic::getName(Intrinsic::readcyclecounter));
  if (clock == nullptr || !Triple(module.getTargetTriple()).isX86()) return;
  for (User* reading : clock->users()) {
    IRBuilder<> builder(cast<Instruction>(reading));
    builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::x86_sse2_lfence, {});
  }
}

}  // namespace tuff::cpu
