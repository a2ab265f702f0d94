#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace tuff {

/// Throws an Error that names the culprit if the module uses something undefined, calls through a pointer or with the
/// wrong signature, recurses, or would grow beyond all reason when its calls are inlined.
void checkProgram(llvm::Module& module);

/// The part of checkProgram that makes inlining safe. It allows undefined symbols.
void checkCalls(llvm::Module& module);

}  // namespace tuff
