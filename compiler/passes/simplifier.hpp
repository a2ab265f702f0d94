#pragma once

#include <memory>

namespace llvm {
class Function;
}  // namespace llvm

namespace tuff {

/// Runs those of LLVM's passes that are cheap, and safe while barriers exist.
class Simplifier {
 public:
  /// Unless it is enabled, `simplify` does nothing.
  explicit Simplifier(bool isEnabled = true);
  ~Simplifier();

  /// Turns variables into values, and removes what is redundant or dead. It keeps loops apart, so that no barrier
  /// moves into a divergent one.
  void simplify(llvm::Function& function);
  /// Rewrites accesses through generic pointers whose origin is known.
  void inferAddressSpaces(llvm::Function& function);

 private:
  struct Passes;
  std::unique_ptr<Passes> passes_;
};

}  // namespace tuff
