#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

#include <memory>

#include "compiler/builtins/lower_builtins.hpp"

namespace llvm {
class Function;
class FunctionType;
}  // namespace llvm

namespace tuff {
struct EmbeddedModule;
}

namespace tuff::builtins {

/// The embedded bitcode, as one module uses it. Only the files that it needs are opened, and only the functions that
/// it reaches are read.
class Library {
 public:
  Library(llvm::Module& module, const BuiltinTraits& traits);
  ~Library();

  [[nodiscard]] const BuiltinTraits& traits() const { return traits_; }
  static bool has(llvm::StringRef name);

  /// Declares the overload of ocl::`name` that has `type`, if there is one. Any pointer matches any other.
  llvm::Function* declare(llvm::StringRef name, const llvm::FunctionType& type);

  /// Defines what has been declared and all that it calls, with internal linkage and with the traits folded in.
  void link();

 private:
  llvm::Module& open(const EmbeddedModule& source);
  void foldTraits();
  void declareCallees();

  llvm::Module& module_;
  BuiltinTraits traits_;
  llvm::SmallMapVector<const EmbeddedModule*, std::unique_ptr<llvm::Module>, 4> opened_;
};

}  // namespace tuff::builtins
