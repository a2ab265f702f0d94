#pragma once

#include <llvm/IR/PassManager.h>
#include <llvm/Support/CodeGen.h>

#include <memory>

#include "backend-cpu/abi/processor.hpp"
#include "support/bytes.hpp"

namespace tuff::cpu {

struct Emission {
  bool asAssembly = false;
  llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Default;
  bool hoists = true;  ///< Whether instructions move out of loops.
};

/// LLVM's own passes and code generator, set up for one processor.
class Toolchain {
 public:
  /// Setting one up takes longer than compiling a small kernel, so they are kept.
  static Toolchain& of(const Processor& processor);

  explicit Toolchain(const Processor& processor);
  ~Toolchain();

  /// Makes the module, and the functions defined in it, the processor's.
  void adopt(llvm::Module& module) const;

  /// Runs passes named as for `opt`. None of them knows the C library. "scalarizer-all" also splits loads and stores.
  void run(llvm::Function& function, llvm::StringRef pipeline);

  /// Analyses of the function as it is now. The results last until the next call of any function here.
  llvm::FunctionAnalysisManager& analyses();

  /// Drops all that refers to a module, which must not end before this.
  void forget();

  Bytes emit(llvm::Module& module, const Emission& emission);

  /// The size of the smallest elements that one instruction can pick freely from two registers; UINT_MAX if none.
  [[nodiscard]] unsigned leastPermutedElement() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tuff::cpu
