#include "compiler/passes/lower_group_pipes.hpp"

#include <spirv/unified1/spirv.hpp11>

#include "compiler/passes/call_builtin.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// The call's operands after the scope. For all work-items but the first, the number of packets or the reservation is
/// zero, with which the library does nothing.
SmallVector<Value*> operandsOfFirstWorkItem(IRBuilderBase& builder, CallInst& call) {
  const bool isSubGroup = call.getArgOperand(0) == builder.getInt32(static_cast<uint32_t>(spv::Scope::Subgroup));
  Value* id = isSubGroup ? callBuiltin(builder, "BuiltInSubgroupLocalInvocationId", builder.getInt32Ty(), {})
                         : callBuiltin(builder, "BuiltInLocalInvocationIndex", builder.getInt64Ty(), {});
  SmallVector<Value*> operands(drop_begin(call.args()));
  operands[1] =
      builder.CreateSelect(builder.CreateIsNull(id), operands[1], Constant::getNullValue(operands[1]->getType()));
  return operands;
}

}  // namespace

void lowerGroupPipes(Module& module) {
  for (const std::string operation : {"ReserveReadPipePackets", "ReserveWritePipePackets"})
    replaceCalls(module, "__spirv_Group" + operation, [&](IRBuilderBase& builder, CallInst& call) {
      Value* reservation = callBuiltin(builder, operation, call.getType(), operandsOfFirstWorkItem(builder, call));
      return callBuiltin(builder, "GroupBroadcast", call.getType(),
                         {call.getArgOperand(0), reservation, builder.getInt32(0)});
    });

  for (const std::string operation : {"CommitReadPipe", "CommitWritePipe"})
    replaceCalls(module, "__spirv_Group" + operation, [&](IRBuilderBase& builder, CallInst& call) {
      constexpr auto semantics = static_cast<uint32_t>(spv::MemorySemanticsMask::AcquireRelease) |
                                 static_cast<uint32_t>(spv::MemorySemanticsMask::CrossWorkgroupMemory);
      Value* scope = call.getArgOperand(0);
      callBuiltin(builder, "ControlBarrier", builder.getVoidTy(), {scope, scope, builder.getInt32(semantics)});
      return callBuiltin(builder, operation, builder.getVoidTy(), operandsOfFirstWorkItem(builder, call));
    });
}

}  // namespace tuff
