// SPIR has pointers for images and events, and integers for samplers. Only a kernel's metadata and the mangled names
// of builtins tell them apart from other pointers and integers, so each use is traced back to its kernel's argument.
#include "compiler/spirv/read_spir.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/check_program.hpp"
#include "compiler/passes/inline_calls.hpp"
#include "compiler/passes/lower_program_variables.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/reflect_kernel.hpp"
#include "compiler/spirv/adapt_module.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

void attachKernelMetadata(Module& module) {
  NamedMDNode* kernels = module.getNamedMetadata("opencl.kernels");
  if (kernels == nullptr) return;
  for (const MDNode* entry : kernels->operands()) {
    auto* kernel = mdconst::extract<Function>(entry->getOperand(0));
    for (const MDOperand& operand : drop_begin(entry->operands())) {
      const auto* property = cast<MDNode>(operand);
      const SmallVector<Metadata*> values(drop_begin(property->operands()));
      kernel->setMetadata(cast<MDString>(property->getOperand(0))->getString(),
                          MDNode::get(module.getContext(), values));
    }
  }
  kernels->eraseFromParent();
}

/// The type that Clang gives to this argument today.
Type* modernType(const Argument& argument) {
  LLVMContext& context = argument.getContext();
  const std::string text = argumentMetadata(argument, "kernel_arg_base_type");
  const StringRef name = text;
  const auto takesSampler = [](const Function& builtin) { return builtin.getName().contains("ocl_sampler"); };
  if (name == "sampler_t" && any_of(*argument.getParent()->getParent(), takesSampler))
    return TargetExtType::get(context, "spirv.Sampler");
  if (!Regex("^image[123]d[a-z_]*_t$").match(name)) return argument.getType();
  constexpr unsigned bufferDimension = 5;
  const unsigned dimension = name.contains("buffer") ? bufferDimension : name[5] - '1';
  const bool isWritten = argumentMetadata(argument, "kernel_arg_access_qual") == "write_only";
  return TargetExtType::get(context, "spirv.Image", {Type::getVoidTy(context)},
                            {dimension, name.contains("depth"), name.contains("array"), 0, 0, 0, isWritten});
}

/// Today's mangling of an image argument's type, such as 14ocl_image2d_ro.
std::string modernMangling(const Argument& image) {
  const std::string type = argumentMetadata(image, "kernel_arg_base_type");
  const bool isWritten = cast<TargetExtType>(image.getType())->int_params().back() != 0;
  const std::string name = "ocl_" + type.substr(0, type.size() - 1) + (isWritten ? "wo" : "ro");
  return std::to_string(name.size()) + name;
}

Value* callBuiltin(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  const SmallVector<Type*> types(map_range(arguments, [](const Value* argument) { return argument->getType(); }));
  FunctionCallee builtin =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, FunctionType::get(result, types, false));
  cast<Function>(builtin.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst* call = builder.CreateCall(builtin, arguments);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

class KernelUpgrade {
 public:
  explicit KernelUpgrade(LLVMContext& context) : builder_(context) {}

  /// Replaces a kernel that calls only builtins.
  void run(Function& kernel) {
    const SmallVector<Type*> types(map_range(kernel.args(), modernType));
    Function* modern = Function::Create(FunctionType::get(builder_.getVoidTy(), types, false), kernel.getLinkage(), "");
    kernel.getParent()->getFunctionList().insert(kernel.getIterator(), modern);
    modern->takeName(&kernel);
    modern->setCallingConv(kernel.getCallingConv());
    modern->copyMetadata(&kernel, 0);
    modern->splice(modern->begin(), &kernel);
    for (auto [old, argument] : zip(kernel.args(), modern->args())) {
      if (old.getType() != argument.getType()) {
        opaqueArguments_[&old] = &argument;
        continue;
      }
      old.replaceAllUsesWith(&argument);
      AttrBuilder attributes(old.getContext(), kernel.getAttributes().getParamAttrs(old.getArgNo()));
      argument.addAttrs(attributes);
    }
    for (Instruction& instruction : make_early_inc_range(instructions(*modern)))
      if (auto* call = dyn_cast<CallInst>(&instruction)) upgradeImageCall(*call);
    require(all_of(kernel.args(), [](const Argument& old) { return old.use_empty(); }), CL_BUILD_PROGRAM_FAILURE,
            "'{}' uses an image or a sampler other than as the argument of a builtin", modern->getName().str());
    kernel.replaceAllUsesWith(modern);
    kernel.eraseFromParent();
  }

 private:
  Value* modernSampler(Value* sampler) {
    if (Argument* argument = opaqueArguments_.lookup(sampler)) return argument;
    if (auto* load = dyn_cast<LoadInst>(sampler))
      if (auto* variable = dyn_cast<GlobalVariable>(load->getPointerOperand()); variable && variable->hasInitializer())
        sampler = variable->getInitializer();
    require(isa<ConstantInt>(sampler), CL_BUILD_PROGRAM_FAILURE, "a sampler is neither an argument nor a constant");
    Type* type = TargetExtType::get(builder_.getContext(), "spirv.Sampler");
    return callBuiltin(builder_, "__translate_sampler_initializer", type, sampler);
  }

  void upgradeImageCall(CallInst& call) {
    const StringRef name = call.getCalledOperand()->getName();
    SmallVector<StringRef, 1> oldMangling;
    if (!Regex("[0-9]+ocl_image[123]d(array)?(buffer|depth)?").match(name, &oldMangling)) return;
    builder_.SetInsertPoint(&call);
    SmallVector<Value*> arguments(call.args());
    Argument* image = opaqueArguments_.lookup(arguments[0]);
    require(image != nullptr, CL_BUILD_PROGRAM_FAILURE, "an image is not an argument of its kernel");
    arguments[0] = image;
    if (name.contains("ocl_sampler")) arguments[1] = modernSampler(arguments[1]);
    const auto [before, after] = name.split(oldMangling[0]);
    call.replaceAllUsesWith(
        callBuiltin(builder_, (before + modernMangling(*image) + after).str(), call.getType(), arguments));
    call.eraseFromParent();
  }

  IRBuilder<> builder_;
  DenseMap<Value*, Argument*> opaqueArguments_;
};

/// Removes the helpers that take images, which have been inlined and which SPIR-V could not describe.
void removeHelpers(Module& module, ArrayRef<GlobalValue*> oldBuiltins) {
  References references;
  SmallVector<GlobalValue*> kept;
  for (GlobalValue& value : module.global_values())
    if (none_of(references.reachedFrom({&value}), [&](GlobalValue* used) { return is_contained(oldBuiltins, used); }))
      kept.push_back(&value);
  removeUnreached(module, kept);
}

void upgradeImages(Module& module) {
  SmallVector<Function*> kernels;
  for (Function& kernel : make_filter_range(module, isKernel))
    if (any_of(kernel.args(), [](const Argument& argument) { return modernType(argument) != argument.getType(); }))
      kernels.push_back(&kernel);
  if (kernels.empty()) return;
  checkCalls(module);
  for (Function* kernel : kernels) {
    flatten(*kernel);
    promoteVariables(*kernel);
  }
  SmallVector<GlobalValue*> oldBuiltins;
  for (Function& function : module)
    if (function.isDeclaration() && function.getName().contains("ocl_image")) oldBuiltins.push_back(&function);
  for (Function* kernel : kernels) KernelUpgrade(module.getContext()).run(*kernel);
  removeHelpers(module, oldBuiltins);
}

/// An asynchronous copy is complete when it returns, so its events need only have the right type.
void upgradeEvents(Module& module) {
  Constant* noEvent = Constant::getNullValue(TargetExtType::get(module.getContext(), "spirv.Event"));
  for (Function& copy : make_early_inc_range(module)) {
    if (!copy.isDeclaration() || !copy.getName().contains("async_work_group") || !copy.getReturnType()->isPointerTy())
      continue;
    const std::string name = copy.getName().str();
    copy.setName("");
    for (User* user : make_early_inc_range(copy.users())) {
      auto* call = cast<CallInst>(user);
      SmallVector<Value*> arguments(call->args());
      arguments.back() = noEvent;
      IRBuilder<> builder(call);
      callBuiltin(builder, name, noEvent->getType(), arguments);
      call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
    copy.eraseFromParent();
  }
}

/// Old compilers kept the initial values of private arrays in private memory at program scope, which SPIR-V lacks.
void localizePrivateConstants(Module& module) {
  const SmallVector<GlobalVariable*> variables(make_pointer_range(module.globals()));
  for (GlobalVariable& variable : make_pointee_range(reverse(variables))) {
    const bool isOnlyRead = variable.isConstant() || all_of(variable.users(), IsaPred<LoadInst>);
    if (variable.getAddressSpace() != address_space::Private || !isOnlyRead || variable.isDeclaration()) continue;
    replaceVariable(variable, [&](IRBuilderBase& builder) {
      AllocaInst* copy = builder.CreateAlloca(variable.getValueType());
      copy->setAlignment(module.getDataLayout().getPreferredAlign(&variable));
      builder.CreateStore(variable.getInitializer(), copy);
      return copy;
    });
  }
}

/// SPIR-V cannot say that a variable has a value here and its definition elsewhere.
void importVariables(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasAvailableExternallyLinkage()) continue;
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
}

/// OpenCL C takes a shift's count modulo the width, and old compilers left that to the device.
void maskShiftCounts(Function& function) {
  for (Instruction& shift : instructions(function)) {
    const unsigned width = shift.getType()->getScalarSizeInBits();
    if (shift.isShift() && isPowerOf2_32(width))
      shift.setOperand(1, IRBuilder<>(&shift).CreateAnd(shift.getOperand(1), width - 1));
  }
}

}  // namespace

std::unique_ptr<Module> readSpir(ByteView bitcode, LLVMContext& context) {
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile(MemoryBufferRef(asText(bitcode), "SPIR"), context);
  if (!module) fail(CL_BUILD_PROGRAM_FAILURE, "invalid SPIR: {}", toString(module.takeError()));
  std::string faults;
  raw_string_ostream stream(faults);
  const bool isBroken = verifyModule(**module, &stream);
  require(!isBroken, CL_BUILD_PROGRAM_FAILURE, "invalid SPIR: {}", faults);
  const Triple triple((*module)->getTargetTriple());
  require(triple.getArch() == Triple::spir64, CL_BUILD_PROGRAM_FAILURE, "the bitcode is for '{}', not for spir64",
          triple.str());
  attachKernelMetadata(**module);
  importVariables(**module);
  localizePrivateConstants(**module);
  for (Function& function : **module) maskShiftCounts(function);
  upgradeImages(**module);
  upgradeEvents(**module);
  return std::move(*module);
}

}  // namespace tuff
