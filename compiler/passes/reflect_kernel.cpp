#include "compiler/passes/reflect_kernel.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>
#include <spirv/unified1/spirv.hpp11>

#include "builtins/include/collective.h"
#include "builtins/include/image_descriptor.h"
#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "compiler/passes/references.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

uint64_t numberAt(const MDNode& node, unsigned index) {
  return index < node.getNumOperands() ? mdconst::extract<ConstantInt>(node.getOperand(index))->getZExtValue() : 1;
}

std::string typeName(Type* type, bool isSigned) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return typeName(vector->getElementType(), isSigned) + std::to_string(vector->getNumElements());
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isFloatingPointTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return std::string(isSigned ? "" : "u") + (bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

std::string attributesOf(const Function& kernel) {
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{}{}({})", text.empty() ? "" : " ", name, value);
  };
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const MDNode* size = kernel.getMetadata(name))
      add(name, fmt::format("{},{},{}", numberAt(*size, 0), numberAt(*size, 1), numberAt(*size, 2)));
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint"))
    add("vec_type_hint", typeName(cast<ValueAsMetadata>(hint->getOperand(0))->getType(), numberAt(*hint, 1) != 0));
  if (const MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size"))
    add("intel_reqd_sub_group_size", std::to_string(numberAt(*size, 0)));
  return text;
}

ArgumentDeclaration declarationOf(const Argument& argument) {
  ArgumentDeclaration declaration{argumentMetadata(argument, "kernel_arg_name"),
                                  argumentMetadata(argument, "kernel_arg_type")};
  const std::string access = argumentMetadata(argument, "kernel_arg_access_qual");
  if (access == "read_only") declaration.access = CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (access == "write_only") declaration.access = CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  if (access == "read_write") declaration.access = CL_KERNEL_ARG_ACCESS_READ_WRITE;

  const std::string qualifiers = argumentMetadata(argument, "kernel_arg_type_qual");
  for (const auto& [word, bit] : {std::pair{"const", CL_KERNEL_ARG_TYPE_CONST},
                                  {"restrict", CL_KERNEL_ARG_TYPE_RESTRICT},
                                  {"volatile", CL_KERNEL_ARG_TYPE_VOLATILE},
                                  {"pipe", CL_KERNEL_ARG_TYPE_PIPE}})
    if (StringRef(qualifiers).contains(word)) declaration.typeQualifiers |= bit;
  return declaration;
}

struct Slot {
  ArgumentKind kind;
  uint64_t size = sizeof(uint64_t);
  Align alignment = Align::Of<uint64_t>();
};

constexpr Slot samplerSlot{ArgumentKind::Sampler, sizeof(uint32_t), Align::Of<uint32_t>()};

std::optional<Slot> slotOf(const Argument& argument) {
  const DataLayout& layout = argument.getParent()->getDataLayout();
  Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  if (const auto* opaque = dyn_cast<TargetExtType>(type)) {
    if (opaque->getName() == "spirv.Image") return Slot{ArgumentKind::Image, sizeof(ImageDescriptor)};
    if (opaque->getName() == "spirv.Pipe") return Slot{ArgumentKind::Pipe};
    if (opaque->getName() == "spirv.Queue") return Slot{ArgumentKind::Queue};
    if (opaque->getName() == "spirv.Sampler") return samplerSlot;
    return std::nullopt;
  }
  if (!type->isPointerTy() || argument.hasByValAttr()) {
    const Align declared = argument.getParamAlign().valueOrOne();
    return Slot{ArgumentKind::Value, layout.getTypeAllocSize(type), std::max(layout.getABITypeAlign(type), declared)};
  }
  switch (type->getPointerAddressSpace()) {
    case address_space::Global:   return Slot{ArgumentKind::GlobalPointer};
    case address_space::Constant: return Slot{ArgumentKind::ConstantPointer};
    case address_space::Local:    return Slot{ArgumentKind::LocalPointer};
    default:                      return std::nullopt;
  }
}

void addArgument(KernelInfo& kernel, const Slot& slot, const ArgumentDeclaration& declaration) {
  const uint64_t offset = alignTo(kernel.argumentBlockSize, slot.alignment);
  require(offset + slot.size <= INT32_MAX, CL_BUILD_PROGRAM_FAILURE, "the arguments of '{}' are too large",
          kernel.name);
  kernel.arguments.push_back({.kind = slot.kind,
                              .offset = static_cast<uint32_t>(offset),
                              .size = static_cast<uint32_t>(slot.size),
                              .name = declaration.name,
                              .typeName = declaration.typeName,
                              .access = declaration.access,
                              .typeQualifiers = declaration.typeQualifiers});
  kernel.argumentBlockSize = offset + slot.size;
}

bool observesWorkGroups(StringRef builtin) {
  return any_of(std::array{"ControlBarrier", "LocalInvocation", "Workgroup", "Subgroup", "__spirv_Group"},
                [&](StringRef part) { return builtin.contains(part); });
}

/// The name of the builtin that an instruction calls, or else an empty string.
StringRef builtinOf(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getCalledFunction()->isDeclaration() ? call->getCalledFunction()->getName() : "";
}

/// For the builtins whose first operand says who takes part.
bool hasScope(const Instruction& call, spv::Scope scope) {
  const auto* operand = dyn_cast<ConstantInt>(call.getOperand(0));
  return operand != nullptr && operand->equalsInt(static_cast<uint64_t>(scope));
}

bool usesSubGroups(const Instruction& instruction) {
  const StringRef name = builtinOf(instruction);
  const bool isScoped = name.contains("__spirv_Group") || name.contains("__spirv_ControlBarrier");
  return name.contains("Subgroup") || (isScoped && hasScope(instruction, spv::Scope::Subgroup));
}

/// Whether the instruction is a collective function, which exchanges values through local memory.
bool isCollective(const Instruction& instruction) {
  const StringRef name = builtinOf(instruction);
  return name.contains("__spirv_Group") && hasScope(instruction, spv::Scope::Workgroup) &&
         none_of(std::array{"AsyncCopy", "WaitEvents", "Pipe"}, [&](StringRef part) { return name.contains(part); });
}

uint64_t privateMemoryOf(Function& function) {
  uint64_t size = 0;
  if (function.isDeclaration()) return size;
  for (const Instruction& instruction : function.getEntryBlock())
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      size += function.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
  return size;
}

void addWhatIsReached(KernelInfo& info, Function& kernel, References& references) {
  const DataLayout& layout = kernel.getDataLayout();
  std::set<ArgumentKind> hidden;
  bool hasCollectives = false;
  for (GlobalValue* value : references.reachedFrom({&kernel})) {
    if (auto* function = dyn_cast<Function>(value)) {
      info.privateMemorySize += privateMemoryOf(*function);
      info.usesSubGroups = info.usesSubGroups || any_of(instructions(*function), usesSubGroups);
      hasCollectives = hasCollectives || any_of(instructions(*function), isCollective);
      if (const auto kind = hiddenArgumentOf(*function)) hidden.insert(*kind);
      if (function->isDeclaration() && observesWorkGroups(function->getName())) info.observesWorkGroups = true;
    } else if (value->getAddressSpace() == address_space::Local) {
      info.localMemorySize = alignTo(info.localMemorySize, value->getPointerAlignment(layout)) +
                             layout.getTypeAllocSize(value->getValueType());
      info.observesWorkGroups = true;
    }
  }
  if (hasCollectives) info.localMemorySize += CollectiveSlots * sizeof(uint64_t);
  for (const ArgumentKind kind : hidden) addArgument(info, {kind}, {});
}

}  // namespace

std::string argumentMetadata(const Argument& argument, const char* key) {
  const MDNode* node = argument.getParent()->getMetadata(key);
  if (node == nullptr || argument.getArgNo() >= node->getNumOperands()) return {};
  return cast<MDString>(node->getOperand(argument.getArgNo()))->getString().str();
}

KernelDeclaration declarationOf(const Function& kernel) {
  KernelDeclaration declaration{kernel.getName().str(), attributesOf(kernel)};
  for (const Argument& argument : kernel.args()) declaration.arguments.push_back(declarationOf(argument));
  return declaration;
}

KernelInfo reflectKernel(Function& kernel, const KernelDeclaration& declaration, References& references) {
  KernelInfo info{.name = kernel.getName().str(),
                  .attributes = declaration.attributes,
                  .declaredArgumentCount = static_cast<uint32_t>(kernel.arg_size()),
                  .hasArgumentNames = true,
                  .observesWorkGroups = false};
  for (const auto& [argument, declared] : zip(kernel.args(), declaration.arguments)) {
    // In SPIR a sampler may be a plain integer.
    const std::optional<Slot> slot = declared.typeName == "sampler_t" ? samplerSlot : slotOf(argument);
    require(slot.has_value(), CL_BUILD_PROGRAM_FAILURE, "argument {} of '{}' has a type that is not supported",
            argument.getArgNo(), info.name);
    addArgument(info, *slot, declared);
    if (declared.name.empty()) info.hasArgumentNames = false;
    if (slot->kind == ArgumentKind::LocalPointer) info.observesWorkGroups = true;
  }
  if (const MDNode* size = kernel.getMetadata("reqd_work_group_size"))
    info.requiredWorkGroupSize = {numberAt(*size, 0), numberAt(*size, 1), numberAt(*size, 2)};
  if (const MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size"))
    info.requiredSubGroupSize = numberAt(*size, 0);
  addWhatIsReached(info, kernel, references);
  return info;
}

}  // namespace tuff
