#include "backend-cpu/codegen/inspect/inspect.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "backend-cpu/codegen/inspect/debugger_form.hpp"
#include "backend-cpu/codegen/inspect/insert_checks.hpp"

using namespace llvm;

namespace tuff::cpu {

bool prepareInspection(PreparedKernel& kernel, Inspection inspection, Toolchain& toolchain) {
  Function& function = *kernel.function;
  if (inspection == Inspection::Debugger && makeDebuggable(function, toolchain)) return true;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.dropDbgRecords();
    if (isa<DbgInfoIntrinsic>(instruction)) instruction.eraseFromParent();
  }
  if (inspection == Inspection::Checks) insertChecks(function, kernel.info, toolchain);
  return false;
}

}  // namespace tuff::cpu
