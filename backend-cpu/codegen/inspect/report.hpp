#pragma once

#include <llvm/IR/Instruction.h>
#include <llvm/IR/PassManager.h>

#include <set>
#include <string>
#include <tuple>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// Tells a kernel's author, by source line, what widening will make of its accesses, branches and loops.
class Report {
 public:
  /// `region` has canonical control flow, and is about to be widened.
  void add(llvm::Function& region, const Gang& gang, llvm::FunctionAnalysisManager& analyses);

  /// The same for `turn`, a copy of the body of the loop that `exiting` ends.
  void addLoop(const llvm::BasicBlock& exiting, llvm::Function& turn, const Gang& gang,
               llvm::FunctionAnalysisManager& analyses);

  [[nodiscard]] std::string text(llvm::StringRef kernel, const Gang& gang) const;

 private:
  void remark(const llvm::Instruction& instruction, const std::string& text);

  /// By file, line, column and text. Inlining and unrolling make many copies of one operation.
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> remarks_;
};

}  // namespace tuff::cpu
