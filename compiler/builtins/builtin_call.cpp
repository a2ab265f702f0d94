#include "compiler/builtins/builtin_call.hpp"

#include <llvm/IR/Module.h>

#include <spirv/unified1/spirv.hpp11>

#include "support/error.hpp"

namespace tuff::builtins {
namespace {

using llvm::Type;
using llvm::Value;

llvm::FunctionType* signatureOf(Type* result, llvm::ArrayRef<Value*> arguments) {
  return llvm::FunctionType::get(result, llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Value::getType))),
                                 false);
}

llvm::FunctionType* scalarised(const llvm::FunctionType& type) {
  const auto parameters = llvm::to_vector(llvm::map_range(type.params(), std::mem_fn(&Type::getScalarType)));
  return llvm::FunctionType::get(type.getReturnType()->getScalarType(), parameters, false);
}

}  // namespace

std::optional<BuiltinName> BuiltinName::parse(llvm::StringRef symbol) {
  if (symbol == "__translate_sampler_initializer") return BuiltinName{"ConstantSampler"};
  size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return {};
  llvm::StringRef identifier = symbol.take_front(length);
  if (!identifier.consume_front("__spirv_")) return {};
  const size_t end = identifier.consume_front("ocl_") ? identifier.find("_R") : identifier.find('_');
  return BuiltinName{identifier.substr(0, end), identifier.substr(end), symbol.substr(length)};
}

unsigned componentCount(const Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

llvm::SmallVector<Value*> BuiltinCall::arguments() const {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction_);
  return llvm::SmallVector<Value*>(call != nullptr ? call->args() : instruction().operands());
}

std::optional<uint64_t> BuiltinCall::constant(unsigned index) const {
  if (const auto* value = llvm::dyn_cast<llvm::ConstantInt>(argument(index))) return value->getZExtValue();
  return {};
}

Value* BuiltinCall::component(Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? CreateExtractElement(value, index) : value;
}

Value* BuiltinCall::foldComponents(llvm::Instruction::BinaryOps operation, Value* value) {
  Value* result = component(value, 0);
  for (unsigned index = 1; index < componentCount(value->getType()); ++index)
    result = CreateBinOp(operation, result, component(value, index));
  return result;
}

Value* BuiltinCall::callLibrary(llvm::StringRef function, Type* result, llvm::ArrayRef<Value*> arguments) {
  const llvm::FunctionType* signature = signatureOf(result, arguments);
  if (llvm::Function* whole = library_.declare(function, *signature)) return callDeclared(*whole, arguments);

  llvm::Function* scalar = result->isVectorTy() ? library_.declare(function, *scalarised(*signature)) : nullptr;
  if (scalar == nullptr) reject();
  Value* vector = llvm::PoisonValue::get(result);
  for (unsigned index = 0; index < componentCount(result); ++index) {
    llvm::SmallVector<Value*> components;
    for (Value* argument : arguments) components.push_back(componentArgument(argument, index));
    vector = CreateInsertElement(vector, callDeclared(*scalar, components), index);
  }
  return vector;
}

Value* BuiltinCall::componentArgument(Value* argument, unsigned index) {
  if (!argument->getType()->isPointerTy()) return component(argument, index);
  // A pointer is the last parameter, and receives a second result: either an int or one like the first.
  Type* element = name_.parameters.ends_with("i") ? getInt32Ty() : type()->getScalarType();
  return CreateConstInBoundsGEP1_64(element, argument, index);
}

Value* BuiltinCall::callDeclared(llvm::Function& function, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<Value*> converted;
  for (auto [argument, parameter] : llvm::zip_equal(arguments, function.args()))
    converted.push_back(CreateAddrSpaceCast(argument, parameter.getType()));
  llvm::CallInst* call = CreateCall(&function, converted);
  call->setCallingConv(function.getCallingConv());
  return call;
}

Value* BuiltinCall::callPrimitive(llvm::StringRef primitive, Type* result, llvm::ArrayRef<Value*> arguments,
                                  PrimitiveKind kind) {
  auto* function =
      llvm::cast<llvm::Function>(module().getOrInsertFunction(primitive, signatureOf(result, arguments)).getCallee());
  function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function->setDoesNotThrow();
  function->setWillReturn();
  if (kind == PrimitiveKind::Query) {
    function->setDoesNotAccessMemory();
    function->setSpeculatable();
  } else {
    function->setConvergent();
    if (kind == PrimitiveKind::Exchange) function->setOnlyAccessesInaccessibleMemory();
  }
  return callDeclared(*function, arguments);
}

bool BuiltinCall::isForSubGroup() const {
  const auto scope = static_cast<spv::Scope>(constant(0).value_or(0));
  if (scope != spv::Scope::Subgroup && scope != spv::Scope::Workgroup) reject();
  return scope == spv::Scope::Subgroup;
}

void BuiltinCall::reject() const {
  fail(CL_BUILD_PROGRAM_FAILURE, "the builtin {} is not supported with these operands", name_.operation.str());
}

}  // namespace tuff::builtins
