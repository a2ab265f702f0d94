// Turns the builtins of SPIR-V-friendly IR into library code and LLVM's own instructions.
#pragma once

#include <optional>
#include <string>

namespace llvm {
class Module;
}

namespace tuff {

/// What the builtins may assume of the device and the program.
struct BuiltinTraits {
  bool fusedMultiplyAdd = true;  ///< llvm.fma rounds once, and is fast.
  bool doublePrecision = true;
  bool exponentInstructions = false;  ///< The back end has the __tuff_elementwise_* primitives.
  bool keepsColdCalls = false;  ///< The back end takes calls of the library's rare paths, so those are not inlined.
  /// llvm.exp2, log2, sin and cos of floats are quick and as good as relaxed maths asks, and an approximate
  /// 1 / sqrt(x) is within 2 ulp.
  bool transcendentalInstructions = false;
  bool relaxedMath = false;     ///< -cl-fast-relaxed-math or -cl-unsafe-math-optimizations.
  bool staysAsWritten = false;  ///< The kernel is inlined but not simplified, for a checker or a debugger.
};

/// Replaces every call of a builtin but printf, and links in the library functions that this needs, as internal
/// functions for the caller to inline. Only primitives and intrinsics remain to be defined.
///
/// An image must already be a private pointer to its ImageDescriptor, a sampler an i32, and an event a private
/// pointer. Throws an Error that names the builtin if one is not supported.
void lowerBuiltins(llvm::Module& module, const BuiltinTraits& traits);

/// The name of a builtin that `module` calls and lowerBuiltins does not know, if there is one.
std::optional<std::string> findUnsupportedBuiltin(const llvm::Module& module);

}  // namespace tuff
