#include "compiler/spirv/adapt_module.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/passes/references.hpp"
#include "compiler/spirv/adapt_initializers.hpp"
#include "compiler/spirv/adapt_intrinsics.hpp"
#include "compiler/spirv/adapt_loop_exits.hpp"
#include "compiler/spirv/adapt_opaque_values.hpp"
#include "compiler/spirv/adapt_subscripts.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// C gives no external definition to a function that is merely `inline`, yet programs expect to call it.
void keepInlineDefinitions(Module& module) {
  for (Function& function : module)
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(GlobalValue::InternalLinkage);
}

/// The translator recognises builtins only in what it takes for OpenCL C.
void passAsOpenClC(Module& module) {
  if (NamedMDNode* version = module.getNamedMetadata("opencl.cxx.version")) version->eraseFromParent();
}

/// Keeps the name of `function` for other units, while this unit calls the body directly.
void exportThroughThunk(Function& function, const std::string& name) {
  Function* thunk = Function::Create(function.getFunctionType(), function.getLinkage(), name, function.getParent());
  thunk->copyAttributesFrom(&function);
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", thunk));
  CallInst* call = builder.CreateCall(&function, SmallVector<Value*>(make_pointer_range(thunk->args())));
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(function.getAttributes());
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

/// The translator takes any mangled name for a builtin's, even where the program defines an overload of its own.
void renameOverloads(Module& module, BuildGoal goal) {
  SmallVector<Function*> overloads;
  for (Function& function : module)
    if (!function.isDeclaration() && !isKernel(function) && function.getName().starts_with("_Z"))
      overloads.push_back(&function);
  for (Function* function : overloads) {
    const std::string name = function->getName().str();
    function->setName("defined." + name);
    if (goal == BuildGoal::Object && !function->hasLocalLinkage()) exportThroughThunk(*function, name);
    function->setLinkage(GlobalValue::InternalLinkage);
    function->setComdat(nullptr);
  }
}

/// The kernel that Clang makes of a block is named after its function, which may be static.
void renameBlocks(Module& module) {
  const std::string unit = getUniqueModuleId(&module);
  for (Function& function : make_filter_range(module, isKernel))
    if (function.getName().starts_with("__") && function.getName().contains("_block_invoke"))
      function.setName("__" + unit + function.getName().drop_front(2).str());
}

/// These lists hold casts that SPIR-V lacks, and no linker discards what they name.
void removeUsedLists(Module& module) {
  for (const char* name : {"llvm.used", "llvm.compiler.used"})
    if (GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  for (const GlobalValue& value : module.global_values()) value.removeDeadConstantUsers();
}

/// Replaces the builtin `name` with another that has the same parameters.
void replaceBuiltin(Function& builtin, StringRef name, StringRef otherName) {
  const std::string symbol = ("_Z" + Twine(otherName.size()) + otherName + builtin.getName().split(name).second).str();
  FunctionCallee replacement =
      builtin.getParent()->getOrInsertFunction(symbol, builtin.getFunctionType(), builtin.getAttributes());
  cast<Function>(replacement.getCallee())->setCallingConv(builtin.getCallingConv());
  builtin.replaceAllUsesWith(replacement.getCallee());
  builtin.eraseFromParent();
}

/// Such a conversion ignores its rounding mode, and the translator cannot take one.
bool roundsBetweenIntegers(const Function& builtin, StringRef name) {
  return name.starts_with("convert_") && name.drop_back().ends_with("_rt") &&
         builtin.getReturnType()->isIntOrIntVectorTy() && builtin.getArg(0)->getType()->isIntOrIntVectorTy();
}

/// The translator takes the operands of barriers and fences for constants. One that is not becomes the strongest.
void strengthenVariableFences(Function& builtin, StringRef name) {
  constexpr unsigned allMemory = 7;
  constexpr unsigned allDevices = 3;
  constexpr unsigned sequentiallyConsistent = 5;
  const bool isBarrier = is_contained({"barrier", "work_group_barrier", "sub_group_barrier"}, name);
  if (!isBarrier && !is_contained({"mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"}, name))
    return;
  const std::array strongest{allMemory, isBarrier ? allDevices : sequentiallyConsistent, allDevices};
  for (User* call : builtin.users())
    for (auto [operand, value] : zip(cast<CallInst>(call)->args(), strongest))
      if (!isa<ConstantInt>(operand)) operand.set(ConstantInt::get(operand->getType(), value));
}

/// SPIR-V wants a pointer to the format's first character, and the translator would pass one to the whole array.
void pointAtFirstCharacter(Function& printf) {
  for (User* user : printf.users()) {
    auto* call = cast<CallInst>(user);
    auto* format = dyn_cast<GlobalVariable>(call->getArgOperand(0));
    if (format == nullptr || !format->getValueType()->isArrayTy()) continue;
    Value* zero = IRBuilder<>(call).getInt64(0);
    call->setArgOperand(
        0, GetElementPtrInst::CreateInBounds(format->getValueType(), format, {zero, zero}, "", call->getIterator()));
  }
}

/// The translator takes the number of dimensions from whatever array it finds behind a pointer.
void copyRangeSizes(Function& builtin, unsigned dimensions) {
  for (User* user : builtin.users()) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    Type* sizes = ArrayType::get(builder.getInt64Ty(), dimensions);
    BasicBlock& entry = call->getFunction()->getEntryBlock();
    for (Use& argument : drop_begin(call->args())) {
      Value* copy = IRBuilder<>(&entry, entry.begin()).CreateAlloca(sizes);
      builder.CreateStore(builder.CreateLoad(sizes, argument), copy);
      argument.set(copy);
    }
  }
}

/// SPIR-V has no value for a sampler that names no filter.
void filterByDefault(Function& initializer) {
  constexpr uint64_t nearest = 0x10;
  constexpr uint64_t linear = 0x20;
  for (User* call : initializer.users())
    if (auto* bits = dyn_cast<ConstantInt>(call->getOperand(0));
        bits != nullptr && (bits->getZExtValue() & linear) == 0)
      call->setOperand(0, ConstantInt::get(bits->getType(), bits->getZExtValue() | nearest));
}

void adaptBuiltin(Function& builtin) {
  StringRef name = builtin.getName();
  if (name == "printf") pointAtFirstCharacter(builtin);
  if (name == "__translate_sampler_initializer") filterByDefault(builtin);
  size_t length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length)) return;
  name = name.take_front(length);
  strengthenVariableFences(builtin, name);
  if (name == "ndrange_2D" || name == "ndrange_3D") copyRangeSizes(builtin, name == "ndrange_2D" ? 2 : 3);
  if (roundsBetweenIntegers(builtin, name))
    replaceBuiltin(builtin, name, name.drop_back(StringRef("_rte").size()));
  else if (name == "sub_group_non_uniform_broadcast")  // Before SPIR-V 1.5, its index must be a constant.
    replaceBuiltin(builtin, name, "sub_group_shuffle");
}

/// For each kernel, the translator looks at every use of a work-item function in the program. One use is enough.
void shareWorkItemQuery(Function& builtin) {
  constexpr unsigned leastUses = 100;
  const bool takesDimension = builtin.arg_size() == 1 && builtin.getArg(0)->getType()->isIntegerTy(32);
  if (!takesDimension || !builtin.getName().contains("get_") || !builtin.doesNotAccessMemory() ||
      !builtin.hasNUsesOrMore(leastUses))
    return;
  Function* shared =
      Function::Create(builtin.getFunctionType(), GlobalValue::InternalLinkage, "tuff.query", builtin.getParent());
  shared->setCallingConv(builtin.getCallingConv());
  builtin.replaceAllUsesWith(shared);
  IRBuilder<> builder(BasicBlock::Create(builtin.getContext(), "", shared));
  CallInst* answer = builder.CreateCall(&builtin, shared->getArg(0));
  answer->setCallingConv(builtin.getCallingConv());
  builder.CreateRet(answer);
}

/// Clang knows a program-scope sampler only as an argument. Anywhere else it reads a variable that it never defines.
void refuseSamplerVariables(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!variable.isDeclaration() || !variable.getValueType()->isTargetExtTy()) continue;
    for (User* user : make_early_inc_range(variable.users())) RecursivelyDeleteTriviallyDeadInstructions(user);
    require(variable.use_empty(), CL_BUILD_PROGRAM_FAILURE,
            "the program-scope sampler '{}' can only be passed to a function", variable.getName().str());
    variable.eraseFromParent();
  }
}

/// An empty statement only holds an optimiser back from what no valid program can notice.
void refuseAssembly(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || !call->isInlineAsm()) continue;
      require(isa<CallInst>(call) && call->arg_empty() && call->use_empty() &&
                  cast<InlineAsm>(call->getCalledOperand())->getAsmString().empty(),
              CL_BUILD_PROGRAM_FAILURE, "'{}' has inline assembly, which is not supported", function.getName().str());
      call->eraseFromParent();
    }
}

}  // namespace

void promoteVariables(Function& function) {
  removeUnreachableBlocks(function);
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable != nullptr && isAllocaPromotable(variable) && !variable->isUsedByMetadata())
      variables.push_back(variable);
  if (variables.empty()) return;
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

void adaptForTranslator(Module& module, BuildGoal goal) {
  passAsOpenClC(module);
  keepInlineDefinitions(module);
  removeUsedLists(module);
  if (goal == BuildGoal::Executable) removeUnreached(module);
  if (goal == BuildGoal::Object) renameBlocks(module);
  refuseAssembly(module);
  renameOverloads(module, goal);
  refuseSamplerVariables(module);
  adaptLoopExits(module);
  adaptSubscripts(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    adaptOpaqueValues(function);
    adaptIntrinsics(function);
    promoteVariables(function);
  }
  for (Function& function : make_early_inc_range(module))
    if (function.isDeclaration()) adaptBuiltin(function);
  for (Function& function : module)
    if (function.isDeclaration()) shareWorkItemQuery(function);
  adaptInitializers(module);
}

}  // namespace tuff
