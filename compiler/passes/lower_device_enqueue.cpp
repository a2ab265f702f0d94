#include "compiler/passes/lower_device_enqueue.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/Local.h>

#include "builtins/include/device_queue.h"
#include "compiler/passes/call_builtin.hpp"
#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "compiler/passes/references.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

// Operands of OpEnqueueKernel.
constexpr unsigned invokeOperand = 6;
constexpr unsigned firstLocalSizeOperand = 10;

using Blocks = MapVector<Function*, unsigned>;

bool takesLiteral(const Function& function) {
  return !function.isDeclaration() && !function.arg_empty() &&
         function.getArg(0)->getType() == PointerType::get(function.getContext(), address_space::Generic);
}

unsigned indexOf(Function* invoke, Blocks& blocks) {
  require(invoke != nullptr && takesLiteral(*invoke), CL_BUILD_PROGRAM_FAILURE, "an enqueued block is not known");
  return blocks.insert({invoke, blocks.size()}).first->second;
}

Value* callWithArea(IRBuilderBase& builder, StringRef operation, Type* result, SmallVector<Value*> operands) {
  operands.insert(operands.begin(), hiddenArgument(builder, ArgumentKind::EnqueueArea));
  return callBuiltin(builder, operation, result, operands);
}

/// The specification has 32-bit sizes here, and the translator pointers to 64-bit ones.
Value* gatherLocalSizes(IRBuilderBase& builder, ArrayRef<Value*> sizes) {
  Type* word = builder.getInt64Ty();
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value* array = IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(word, sizes.size() + 1));
  for (const auto [index, size] : enumerate(sizes)) {
    Value* value = size->getType()->isPointerTy() ? builder.CreateLoad(word, size) : builder.CreateZExt(size, word);
    builder.CreateStore(value, builder.CreateConstGEP1_64(word, array, index));
  }
  return array;
}

Value* lowerEnqueue(IRBuilderBase& builder, CallInst& call, Blocks& blocks) {
  SmallVector<Value*> operands(call.args());
  const auto sizes = ArrayRef(operands).drop_front(firstLocalSizeOperand);
  Value* count = builder.getInt32(sizes.size());
  Value* array = gatherLocalSizes(builder, sizes);
  operands.truncate(firstLocalSizeOperand);
  operands.append({count, array});
  auto* invoke = dyn_cast<Function>(operands[invokeOperand]->stripPointerCasts());
  operands[invokeOperand] = builder.getInt32(indexOf(invoke, blocks));
  return callWithArea(builder, "EnqueueKernel", call.getType(), operands);
}

/// The operands are the result's place, and then the global size, the local size and the offset, as numbers or arrays.
Value* lowerBuildRange(IRBuilderBase& builder, CallInst& call) {
  constexpr size_t members[] = {offsetof(EnqueuedRange, globalSize), offsetof(EnqueuedRange, localSize),
                                offsetof(EnqueuedRange, offset)};
  Value* range = call.getArgOperand(0);
  const auto* array = dyn_cast<ArrayType>(call.getArgOperand(1)->getType());
  const unsigned dimensions = array != nullptr ? array->getNumElements() : 1;
  for (const auto [member, values] : zip(members, drop_begin(call.args())))
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* value = builder.getInt64(0);
      if (axis < dimensions) value = array != nullptr ? builder.CreateExtractValue(values, axis) : values.get();
      builder.CreateStore(value, builder.CreatePtrAdd(range, builder.getInt64(member + axis * sizeof(uint64_t))));
    }
  return builder.CreateStore(builder.getInt32(dimensions), range);
}

/// The answers do not depend on the block. The translator gives these instructions the names that Clang does.
void lowerQueries(Module& module) {
  struct Query {
    const char* name;
    const char* operation;
    unsigned rangeOperands;
  };
  for (const Query& query :
       {Query{"__get_kernel_work_group_size_impl", "GetKernelWorkGroupSize", 0},
        Query{"__get_kernel_preferred_work_group_size_multiple_impl", "GetKernelPreferredWorkGroupSizeMultiple", 0},
        Query{"__get_kernel_max_sub_group_size_for_ndrange_impl", "GetKernelNDrangeMaxSubGroupSize", 1},
        Query{"__get_kernel_sub_group_count_for_ndrange_impl", "GetKernelNDrangeSubGroupCount", 1}})
    replaceCalls(module, query.name, [&](IRBuilderBase& builder, CallInst& call) {
      // A cast of the block that stayed behind would look like recursion.
      Value* block = call.getArgOperand(query.rangeOperands);
      call.setArgOperand(query.rangeOperands, PoisonValue::get(block->getType()));
      RecursivelyDeleteTriviallyDeadInstructions(block);
      return callWithArea(builder, query.operation, call.getType(),
                          {call.arg_begin(), call.arg_begin() + query.rangeOperands});
    });
}

/// Returns a kernel that has taken over the name of `invoke`, and calls it.
Function& wrapInKernel(Function& invoke) {
  IRBuilder<> builder(invoke.getContext());
  SmallVector<Type*> parameters(invoke.getFunctionType()->params());
  parameters[0] = builder.getPtrTy(address_space::Global);
  Function* kernel = Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                      GlobalValue::ExternalLinkage, "block", invoke.getParent());
  if (invoke.hasName()) kernel->takeName(&invoke);
  invoke.setName(kernel->getName() + ".body");
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  invoke.setCallingConv(CallingConv::SPIR_FUNC);

  builder.SetInsertPoint(BasicBlock::Create(invoke.getContext(), "", kernel));
  SmallVector<Value*> arguments(make_pointer_range(kernel->args()));
  arguments[0] = builder.CreateAddrSpaceCast(arguments[0], invoke.getArg(0)->getType());
  builder.CreateCall(&invoke, arguments)->setCallingConv(CallingConv::SPIR_FUNC);
  builder.CreateRetVoid();
  return *kernel;
}

}  // namespace

std::vector<std::string> lowerDeviceEnqueue(Module& module) {
  // Clang leaves a kernel for each block, even if nothing enqueues it any more.
  Blocks blocks;
  for (Function& function : module)
    if (isKernel(function) && takesLiteral(function)) indexOf(&function, blocks);

  replaceCalls(module, "__spirv_EnqueueKernel",
               [&](IRBuilderBase& builder, CallInst& call) { return lowerEnqueue(builder, call, blocks); });
  replaceCalls(module, "__spirv_BuildNDRange", lowerBuildRange);
  for (const std::string operation : {"EnqueueMarker", "GetDefaultQueue", "CreateUserEvent", "IsValidEvent",
                                      "RetainEvent", "ReleaseEvent", "SetUserEventStatus", "CaptureEventProfilingInfo"})
    replaceCalls(module, "__spirv_" + operation, [&](IRBuilderBase& builder, CallInst& call) {
      return callWithArea(builder, operation, call.getType(), SmallVector<Value*>(call.args()));
    });
  lowerQueries(module);

  std::vector<std::string> names;
  for (Function* invoke : make_first_range(blocks)) names.push_back(wrapInKernel(*invoke).getName().str());
  return names;
}

}  // namespace tuff
