#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/ConstantRange.h>

#include <cstddef>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/client/reflection.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

CallInst* within(CallInst* call, uint64_t least, uint64_t limit) {
  const unsigned width = call->getType()->getIntegerBitWidth();
  call->addRangeRetAttr(ConstantRange(APInt(width, least), APInt(width, limit)));
  return call;
}

/// Answers the queries of one dimension.
class Queries {
 public:
  Queries(IRBuilderBase& builder, const KernelInfo& kernel, const Variant& variant, unsigned dimension)
      : builder_(builder), kernel_(kernel), isNarrow_(variant.hasNarrowRange), dimension_(dimension) {}

  Value* answer(StringRef query) {
    if (query == "global_id")
      return offsetId(offsetof(DispatchInputs, firstGlobalId), spv::BuiltIn::GlobalInvocationId);
    if (query == "group_id") return offsetId(offsetof(DispatchInputs, firstGroupId), spv::BuiltIn::WorkgroupId);
    if (query == "local_id") return localId();
    if (query == "global_offset") return field(offsetof(DispatchInputs, globalOffset), 0);
    if (query == "global_size") return field(offsetof(DispatchInputs, globalSize), 1);
    if (query == "group_count") return field(offsetof(DispatchInputs, groupCount), 1);
    if (query == "local_size") return kernel_.needsUniformWorkGroups ? enqueuedLocalSize() : localSize();
    if (query == "enqueued_local_size") return enqueuedLocalSize();
    return nullptr;
  }

 private:
  Value* field(size_t offset, uint64_t least) {
    offset += sizeof(uint64_t) * dimension_;
    if (!isNarrow_) return readInput(builder_, builder_.getInt64Ty(), offset);
    return within(readInput(builder_, builder_.getInt32Ty(), offset), least, narrowRangeLimit);
  }

  Value* offsetId(size_t firstId, spv::BuiltIn builtIn) {
    Value* first = field(firstId, 0);
    Value* id = within(readBuiltIn(builder_, builtIn, dimension_), 0, narrowRangeLimit);
    return builder_.CreateAdd(first, builder_.CreateZExt(id, first->getType()), "", true, isNarrow_);
  }

  Value* localId() {
    const uint64_t required = kernel_.requiredWorkGroupSize[dimension_];
    if (required == 1) return builder_.getInt32(0);
    const uint64_t limit = required == 0 || required > maxWorkGroupSize ? maxWorkGroupSize : required;
    return within(readBuiltIn(builder_, spv::BuiltIn::LocalInvocationId, dimension_), 0, limit);
  }

  Value* localSize() {
    return within(readSpecialization(builder_, specialization::LocalSize + dimension_), 1, maxWorkGroupSize + 1);
  }

  Value* enqueuedLocalSize() {
    if (const uint64_t required = kernel_.requiredWorkGroupSize[dimension_]) return builder_.getInt64(required);
    return kernel_.needsUniformWorkGroups ? localSize() : field(offsetof(DispatchInputs, enqueuedLocalSize), 1);
  }

  IRBuilderBase& builder_;
  const KernelInfo& kernel_;
  bool isNarrow_;
  unsigned dimension_;
};

void returnIfBeyondExtent(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  BasicBlock* body = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "body");
  BasicBlock* beyond = BasicBlock::Create(function.getContext(), "beyond", &function);
  ReturnInst::Create(function.getContext(), beyond);
  entry.getTerminator()->eraseFromParent();
  for (AllocaInst* variable : instructionsOf<AllocaInst>(function)) variable->moveBefore(entry, entry.end());

  IRBuilder<> builder(&entry);
  Value* isBeyond = builder.getFalse();
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Value* id = readBuiltIn(builder, spv::BuiltIn::GlobalInvocationId, dimension);
    Value* extent = readInput(builder, id->getType(), offsetof(DispatchInputs, extent) + sizeof(uint64_t) * dimension);
    isBeyond = builder.CreateOr(builder.CreateICmpUGE(id, extent), isBeyond);
  }
  Value* overhangs = builder.CreateIsNotNull(readSpecialization(builder, specialization::Overhangs));
  builder.CreateCondBr(builder.CreateAnd(overhangs, isBeyond), beyond, body);
}

}  // namespace

void lowerWorkItemQueries(Function& function, const KernelInfo& kernel, const Variant& variant) {
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    StringRef query = calleeName(call);
    if (!query.consume_front("__tuff_")) continue;
    IRBuilder<> builder(call);
    Value* answer = nullptr;
    if (query == "work_dimensions")
      answer = readInput(builder, builder.getInt32Ty(), offsetof(DispatchInputs, dimensions));
    else if (query == "sub_group_size")
      answer = builder.getInt32(variant.target.subGroupSize);
    else if (query == "sub_group_id")
      answer = within(readBuiltIn(builder, spv::BuiltIn::SubgroupId, 0), 0, maxWorkGroupSize);
    else if (query == "sub_group_local_id")
      answer = within(readBuiltIn(builder, spv::BuiltIn::SubgroupLocalInvocationId, 0), 0, variant.target.subGroupSize);
    else if (call->arg_size() == 1 && isa<ConstantInt>(call->getArgOperand(0)))
      answer = Queries(builder, kernel, variant, constantOperand(call, 0)).answer(query);
    if (answer) replaceAndErase(call, builder.CreateZExt(answer, call->getType()));
  }
  if (!kernel.observesWorkGroups) returnIfBeyondExtent(function);
}

}  // namespace tuff::vulkan
