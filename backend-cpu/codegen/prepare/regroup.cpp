#include "backend-cpu/codegen/prepare/regroup.hpp"

#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;

namespace tuff::cpu {

void flattenGroup(Function& kernel, const Extent& localSize) {
  if (localSize[1] == 1 && localSize[2] == 1) return;

  SmallVector<CallInst*> queries;
  for (const Primitive primitive :
       {Primitive::GlobalId, Primitive::LocalId, Primitive::LocalSize, Primitive::EnqueuedLocalSize})
    append_range(queries, callsOf(kernel, primitive));
  DenseMap<std::pair<Primitive, unsigned>, Value*> answers;
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  Value* rest = builder.CreateTrunc(createQuery(builder, Primitive::LocalId, 0), builder.getInt32Ty());
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const bool isKnown = localSize[dimension] != 0;
    Value* enqueued = isKnown ? static_cast<Value*>(builder.getInt64(localSize[dimension]))
                              : createQuery(builder, Primitive::StatedLocalSize, dimension);
    Value* start = builder.CreateMul(createQuery(builder, Primitive::GroupId, dimension), enqueued);
    Value* left = builder.CreateSub(createQuery(builder, Primitive::GlobalSize, dimension), start);
    Value* size = isKnown ? enqueued : builder.CreateBinaryIntrinsic(Intrinsic::umin, enqueued, left);
    Value* divisor = builder.CreateTrunc(size, builder.getInt32Ty());
    Value* id = builder.CreateZExt(builder.CreateURem(rest, divisor), builder.getInt64Ty());
    rest = builder.CreateUDiv(rest, divisor);
    answers[{Primitive::EnqueuedLocalSize, dimension}] = enqueued;
    answers[{Primitive::LocalSize, dimension}] = size;
    answers[{Primitive::LocalId, dimension}] = id;
    answers[{Primitive::GlobalId, dimension}] =
        builder.CreateAdd(builder.CreateAdd(createQuery(builder, Primitive::GlobalOffset, dimension), start), id);
  }
  for (CallInst* query : queries) replaceAndErase(query, answers[{*primitiveOf(query), dimensionOf(query)}]);
}

bool resolveSubGroups(Function& kernel, uint32_t size) {
  for (CallInst* query : callsOf(kernel, Primitive::SubGroupSize))
    replaceAndErase(query, ConstantInt::get(query->getType(), size));
  for (const Primitive collective :
       {Primitive::SubGroupBarrier, Primitive::SubGroupBallot, Primitive::SubGroupShuffle, Primitive::SubGroupCombine})
    if (!callsOf(kernel, collective).empty()) return false;
  for (const auto& [primitive, operation] :
       {std::pair(Primitive::SubGroupId, Instruction::UDiv), std::pair(Primitive::SubGroupLocalId, Instruction::URem)})
    for (CallInst* query : callsOf(kernel, primitive)) {
      IRBuilder<> builder(query);
      Value* id = builder.CreateTrunc(createQuery(builder, Primitive::LocalId, 0), query->getType());
      replaceAndErase(query, builder.CreateBinOp(operation, id, builder.getInt32(size)));
    }
  return true;
}

void mergeGroups(Function& kernel, const Extent& localSize) {
  for (const Primitive primitive : {Primitive::LocalId, Primitive::GroupId, Primitive::GroupCount, Primitive::LocalSize,
                                    Primitive::EnqueuedLocalSize})
    for (CallInst* query : callsOf(kernel, primitive)) {
      IRBuilder<> builder(query);
      const auto ask = [&](Primitive other) { return createQuery(builder, other, dimensionOf(query)); };
      Value* size = builder.getInt64(localSize[dimensionOf(query)]);
      Value* answer = size;
      if (primitive == Primitive::GroupCount) answer = builder.CreateUDiv(ask(Primitive::GlobalSize), size);
      if (primitive == Primitive::LocalId || primitive == Primitive::GroupId) {
        Value* id = ask(Primitive::GlobalId);
        Value* position = builder.CreateNUWSub(id, ask(Primitive::GlobalOffset));
        answer =
            primitive == Primitive::LocalId ? builder.CreateURem(position, size) : builder.CreateUDiv(position, size);
      }
      replaceAndErase(query, answer);
    }
}

}  // namespace tuff::cpu
