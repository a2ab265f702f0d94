// What the lowerings work with. Each family of builtins has a file and a table of its own.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <span>
#include <string_view>

#include "compiler/builtins/library.hpp"

namespace tuff::builtins {

/// The parts of a name such as _Z32__spirv_ConvertFToS_Rint_sat_rtef.
struct BuiltinName {
  llvm::StringRef operation;   ///< "ConvertFToS", or "sin" for __spirv_ocl_sin.
  llvm::StringRef suffixes;    ///< "_Rint_sat_rte".
  llvm::StringRef parameters;  ///< "f". Only here do the types of images and of what pointers point to survive.

  /// Nothing if `symbol` is not that of a builtin.
  static std::optional<BuiltinName> parse(llvm::StringRef symbol);
};

enum class PrimitiveKind {
  Query,     ///< A pure function.
  Exchange,  ///< Passes values between work-items, but not through the program's memory.
  Barrier,
};

/// One use of a builtin, and a builder that inserts before it.
class BuiltinCall : public llvm::IRBuilder<> {
 public:
  BuiltinCall(llvm::Instruction& instruction, const BuiltinName& name, Library& library)
      : IRBuilder(&instruction), instruction_(instruction), name_(name), library_(library) {}

  [[nodiscard]] const llvm::Instruction& instruction() const { return instruction_; }
  [[nodiscard]] const BuiltinName& name() const { return name_; }
  [[nodiscard]] const BuiltinTraits& traits() const { return library_.traits(); }
  [[nodiscard]] llvm::Module& module() const { return *instruction_.getModule(); }
  [[nodiscard]] llvm::Type* type() const { return instruction_.getType(); }
  [[nodiscard]] llvm::Value* argument(unsigned index) const { return instruction_.getOperand(index); }
  [[nodiscard]] llvm::SmallVector<llvm::Value*> arguments() const;
  /// The value of an argument, if it is a constant.
  [[nodiscard]] std::optional<uint64_t> constant(unsigned index) const;
  /// Whether the execution scope, which is the first argument, is the sub-group rather than the work-group.
  [[nodiscard]] bool isForSubGroup() const;

  /// A component of a vector, or a scalar itself.
  llvm::Value* component(llvm::Value* value, unsigned index);
  llvm::Value* foldComponents(llvm::Instruction::BinaryOps operation, llvm::Value* value);

  /// Calls ocl::`function`. Where no overload takes the vectors whole, the scalar one is called for each component.
  llvm::Value* callLibrary(llvm::StringRef function, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  /// Calls the library's function of the builtin's own name, with its own arguments.
  llvm::Value* forwardToLibrary() { return callLibrary(name_.operation, type(), arguments()); }
  /// Calls a function of builtins/include/primitives.h.
  llvm::Value* callPrimitive(llvm::StringRef primitive, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments,
                             PrimitiveKind kind = PrimitiveKind::Query);

  /// Throws the Error for a builtin that is known, but not in this form.
  [[noreturn]] void reject() const;

 private:
  llvm::Value* callDeclared(llvm::Function& function, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* componentArgument(llvm::Value* argument, unsigned index);

  llvm::Instruction& instruction_;
  BuiltinName name_;
  Library& library_;
};

/// How one operation becomes instructions. The function returns the result, or anything if there is none.
struct Lowering {
  std::string_view operation;
  llvm::Value* (*lower)(BuiltinCall& call);
};

std::span<const Lowering> arithmeticLowerings();
std::span<const Lowering> atomicLowerings();
std::span<const Lowering> collectiveLowerings();
std::span<const Lowering> conversionLowerings();
std::span<const Lowering> imageLowerings();
std::span<const Lowering> memoryLowerings();
std::span<const Lowering> workItemLowerings();

/// The number of components of a vector, or 1.
unsigned componentCount(const llvm::Type* type);

}  // namespace tuff::builtins
