#include "compiler/passes/extract_kernel.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "builtins/include/image_descriptor.h"
#include "compiler/passes/references.hpp"

namespace tuff {
namespace {

using namespace llvm;

class PlainTypes : public ValueMapTypeRemapper {
 public:
  Type* remapType(Type* type) override {
    if (!isa<TargetExtType, FunctionType, ArrayType, StructType>(type)) return type;
    if (Type* known = known_.lookup(type)) return known;
    Type* plain = translate(type);
    known_[type] = plain;
    return plain;
  }

 private:
  Type* translate(Type* type) {
    LLVMContext& context = type->getContext();
    if (auto* opaque = dyn_cast<TargetExtType>(type)) {
      Type* pointer = PointerType::get(context, address_space::Private);
      Type* sampler = Type::getInt32Ty(context);
      if (opaque->getName() == "spirv.Pipe") return PointerType::get(context, address_space::Global);
      if (is_contained({"spirv.ReserveId", "spirv.Queue", "spirv.DeviceEvent"}, opaque->getName()))
        return Type::getInt64Ty(context);
      if (opaque->getName() == "spirv.SampledImage") return StructType::get(pointer, sampler);
      return opaque->getName() == "spirv.Sampler" ? sampler : pointer;
    }
    const auto parts = map_to_vector(type->subtypes(), [&](Type* part) { return remapType(part); });
    if (ArrayRef(parts) == type->subtypes()) return type;
    if (auto* array = dyn_cast<ArrayType>(type)) return ArrayType::get(parts[0], array->getNumElements());
    if (auto* record = dyn_cast<StructType>(type)) return StructType::get(context, parts, record->isPacked());
    return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), type->isFunctionVarArg());
  }

  DenseMap<Type*, Type*> known_;
};

class Copier {
 public:
  explicit Copier(Module& target) : target_(target) {}

  /// Returns the copy of the last value.
  GlobalValue* copy(ArrayRef<GlobalValue*> values) {
    for (GlobalValue* value : values) copies_[value] = declare(*value);
    for (GlobalValue* value : values)
      if (!value->isDeclaration()) define(*value);
    if (NamedMDNode* units = target_.getNamedMetadata("llvm.dbg.cu"); units != nullptr && units->operands().empty())
      units->eraseFromParent();
    return cast<GlobalValue>(copies_[values.back()]);
  }

 private:
  GlobalValue* declare(GlobalValue& value) {
    Type* type = types_.remapType(value.getValueType());
    // The prefix keeps the program's names apart from those of libc and of the builtins' library.
    const std::string name = (value.isDeclaration() ? "" : "program.") + value.getName().str();
    const auto linkage = value.isDeclaration() ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage;
    if (auto* function = dyn_cast<Function>(&value)) {
      Function* copy = Function::Create(cast<FunctionType>(type), linkage, name, target_);
      copy->setCallingConv(function->getCallingConv());
      copy->setAttributes(function->getAttributes());
      return copy;
    }
    const unsigned space = value.getAddressSpace();
    auto* copy = new GlobalVariable(target_, type, space != address_space::Local, linkage, nullptr, name, nullptr,
                                    GlobalValue::NotThreadLocal, space);
    copy->setAlignment(value.getPointerAlignment(target_.getDataLayout()));
    return copy;
  }

  void define(GlobalValue& value) {
    if (auto* variable = dyn_cast<GlobalVariable>(&value)) {
      cast<GlobalVariable>(copies_[variable])
          ->setInitializer(MapValue(variable->getInitializer(), copies_, RF_None, &types_));
      return;
    }
    auto& function = cast<Function>(value);
    auto* copy = cast<Function>(copies_[&function]);
    for (auto [argument, copiedArgument] : zip(function.args(), copy->args())) copies_[&argument] = &copiedArgument;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(copy, &function, copies_, CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                      &types_);
    // A kernel that another calls is an ordinary function there.
    copy->setCallingConv(CallingConv::SPIR_FUNC);
    for (Instruction& instruction : instructions(*copy))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCallingConv() == CallingConv::SPIR_KERNEL)
        call->setCallingConv(CallingConv::SPIR_FUNC);
  }

  Module& target_;
  ValueToValueMapTy copies_;
  PlainTypes types_;
};

void passInMemory(Argument& parameter, Type* type, Align alignment) {
  AttrBuilder attributes(parameter.getContext());
  parameter.addAttrs(attributes.addByValAttr(type)
                         .addAlignmentAttr(alignment)
                         .addAttribute(Attribute::NoAlias)
                         .addAttribute(Attribute::ReadOnly));
}

void describeParameter(Argument& parameter, const Argument& original, const ArgumentInfo& info) {
  parameter.setName(info.name);
  if (info.kind == ArgumentKind::Image) {
    Type* descriptor = ArrayType::get(Type::getInt64Ty(parameter.getContext()), sizeof(ImageDescriptor) / 8);
    passInMemory(parameter, descriptor, Align::Of<ImageDescriptor>());
  } else if (Type* type = original.getParamByValType()) {
    const Align natural = parameter.getParent()->getDataLayout().getABITypeAlign(type);
    passInMemory(parameter, type, original.getParamAlign().value_or(natural));
  } else if (original.hasNoAliasAttr()) {
    parameter.addAttr(Attribute::NoAlias);
  }
}

Function* createEntry(Function& body, const KernelInfo& info) {
  IRBuilder<> builder(body.getContext());
  SmallVector<Type*> types(body.getFunctionType()->params());
  types.resize(info.arguments.size(), builder.getPtrTy(address_space::Global));
  Function* entry = Function::Create(FunctionType::get(builder.getVoidTy(), types, false), GlobalValue::ExternalLinkage,
                                     "tuff.kernel", body.getParent());
  entry->setDoesNotThrow();
  entry->setConvergent();

  SmallVector<Value*> arguments;
  for (auto [parameter, original, argument] : zip(entry->args(), body.args(), info.arguments)) {
    describeParameter(parameter, original, argument);
    arguments.push_back(&parameter);
  }
  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", entry));
  builder.CreateCall(&body, arguments)->setCallingConv(body.getCallingConv());
  builder.CreateRetVoid();
  return entry;
}

}  // namespace

PreparedKernel extractKernel(Function& kernel, const KernelInfo& info, References& references) {
  auto module = std::make_unique<Module>(info.name, kernel.getContext());
  module->setTargetTriple(kernel.getParent()->getTargetTriple());
  module->setDataLayout(kernel.getDataLayout());
  auto* body = cast<Function>(Copier(*module).copy(references.reachedFrom({&kernel})));
  return {.module = std::move(module), .function = createEntry(*body, info), .info = info};
}

}  // namespace tuff
