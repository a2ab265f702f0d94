#include "backend-cpu/codegen/widen/per_lane.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "backend-cpu/codegen/widen/shuffles.hpp"
#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// A struct of scalars becomes a struct of vectors.
Value* insertLane(IRBuilder<>& builder, Value* vector, Value* scalar, Value* lane) {
  if (!scalar->getType()->isStructTy()) return builder.CreateInsertElement(vector, scalar, lane);
  for (unsigned member = 0; member < scalar->getType()->getStructNumElements(); ++member) {
    Value* updated = insertLane(builder, builder.CreateExtractValue(vector, member),
                                builder.CreateExtractValue(scalar, member), lane);
    vector = builder.CreateInsertValue(vector, updated, member);
  }
  return vector;
}

Value* createCopy(IRBuilder<>& builder, Instruction& instruction, function_ref<Value*(Value*)> operandFor) {
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) operand = operandFor(operand);
  return builder.Insert(copy, instruction.getName());
}

/// Runs `action` if `condition` holds or is null. `result` is the type of what it returns, or null.
Value* runIf(GangValues& values, Value* condition, Type* result, function_ref<Value*()> action) {
  if (condition == nullptr) return action();
  const auto taken = [&] {
    Value* outcome = action();
    return result != nullptr ? Values{outcome} : Values{};
  };
  const Values merged = values.choose(
      condition, taken, [&] { return result != nullptr ? Values{Constant::getNullValue(result)} : Values{}; });
  return result != nullptr ? merged[0] : nullptr;
}

Value* runAllLanes(GangValues& values, Instruction& instruction, Part part, Value* results) {
  for (unsigned lane = 0; lane < values.gang.lanes; ++lane) {
    Value* result =
        createCopy(values.builder, instruction, [&](Value* operand) { return values.lane(operand, part, lane); });
    if (results != nullptr) results = insertLane(values.builder, results, result, values.builder.getInt32(lane));
  }
  return results;
}

Value* runActiveLanes(GangValues& values, Instruction& instruction, Part part, Value* active, Value* results) {
  IRBuilder<>& builder = values.builder;
  DenseMap<Value*, Value*> forms;
  for (Value* operand : instruction.operand_values())
    forms[operand] =
        values.shapes.exact(operand).isUniform(Lanes) ? values.scalar(operand, part) : values.vector(operand, part);
  Value* bits =
      builder.CreateZExt(builder.CreateBitCast(active, builder.getIntNTy(values.gang.lanes)), builder.getInt64Ty());

  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* done = values.createBlock("lanes.done");
  BasicBlock* body = values.createBlock("lanes.body");
  BasicBlock* test = values.createBlock("lanes.test");
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  PHINode* remaining = builder.CreatePHI(bits->getType(), 2);
  PHINode* collected = results != nullptr ? builder.CreatePHI(results->getType(), 2) : nullptr;
  builder.CreateCondBr(builder.CreateIsNull(remaining), done, body);

  builder.SetInsertPoint(body);
  Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, remaining, builder.getTrue());
  Value* result = createCopy(builder, instruction, [&](Value* operand) {
    return values.shapes.exact(operand).isUniform(Lanes) ? forms[operand]
                                                         : builder.CreateExtractElement(forms[operand], lane);
  });
  remaining->addIncoming(bits, before);
  remaining->addIncoming(builder.CreateAnd(remaining, builder.CreateSub(remaining, builder.getInt64(1))), body);
  if (collected != nullptr) {
    collected->addIncoming(results, before);
    collected->addIncoming(insertLane(builder, collected, result, lane), body);
  }
  builder.CreateBr(test);
  builder.SetInsertPoint(done);
  return collected;
}

/// One update on behalf of `parts`, which share an address. Each lane's result is what it would have seen in its turn.
void combineParts(GangValues& values, AtomicRMWInst& update, ArrayRef<Part> parts, Value* anyActive) {
  IRBuilder<>& builder = values.builder;
  const unsigned lanes = values.gang.lanes;
  const AtomicRMWInst::BinOp operation = update.getOperation();
  const auto accumulate = [&](Value* left, Value* right) {
    return buildAtomicRMWValue(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation, builder, left, right);
  };
  Value* identity = identityOf(operation, values.vectorType(update.getType()));
  const auto scan = [&](Value* vector) { return scanLanes(builder, vector, identity, accumulate); };

  Value* total = identity;
  Values earlier;
  for (const Part part : parts) {
    Value* operands = values.vector(update.getValOperand(), part);
    if (Value* active = values.activeLanes(allVarying, part))
      operands = builder.CreateSelect(active, operands, identity);
    if (update.use_empty()) {
      total = accumulate(total, operands);
      continue;
    }
    Value* inclusive = accumulate(total, scan(operands));
    earlier.push_back(shiftLanes(builder, inclusive, total, 1));
    total = builder.CreateShuffleVector(inclusive, SmallVector<int, 16>(lanes, lanes - 1));
  }
  Value* combined = builder.CreateExtractElement(update.use_empty() ? scan(total) : total, lanes - 1);
  Value* old = runIf(values, anyActive, update.getType(), [&] {
    Instruction* copy = update.clone();
    copy->setOperand(0, values.scalar(update.getPointerOperand(), parts[0]));
    copy->setOperand(1, combined);
    return builder.Insert(copy);
  });
  for (const auto [part, before] : zip(parts, earlier))
    values.setVector(&update, part,
                     buildAtomicRMWValue(operation, builder, builder.CreateVectorSplat(lanes, old), before));
}

}  // namespace

void runPerLane(GangValues& values, Instruction& instruction) {
  const Shape shape = instruction.mayHaveSideEffects() ? allVarying : values.shapes.exact(&instruction);
  Type* type = instruction.use_empty() ? nullptr : instruction.getType();
  for (const Part part : values.distinctParts(shape)) {
    Value* active = values.activeLanes(shape, part);
    if (values.gang.lanes == 1) {
      values.setScalar(&instruction, part, runIf(values, active, type, [&] {
        return createCopy(values.builder, instruction, [&](Value* operand) { return values.scalar(operand, part); });
      }));
      continue;
    }
    Value* results = type != nullptr ? Constant::getNullValue(values.vectorType(type)) : nullptr;
    if (active != nullptr && !active->getType()->isVectorTy())
      active = values.builder.CreateVectorSplat(values.gang.lanes, active);
    if (!instruction.isAtomic()) {
      if (active == nullptr) active = values.builder.getAllOnesMask(ElementCount::getFixed(values.gang.lanes));
      values.setVector(&instruction, part, runActiveLanes(values, instruction, part, active, results));
      continue;
    }
    // An atomic is often all that a loop does, and is small enough to be worth repeating for a full vector.
    const auto asList = [](Value* result) { return result != nullptr ? Values{result} : Values{}; };
    const Values merged = values.choose(
        values.allActive(active), [&] { return asList(runAllLanes(values, instruction, part, results)); },
        [&] { return asList(runActiveLanes(values, instruction, part, active, results)); });
    if (type != nullptr) values.setVector(&instruction, part, merged[0]);
  }
}

bool combineAtomics(GangValues& values, AtomicRMWInst& update) {
  const Shape address = values.shapes.exact(update.getPointerOperand());
  if (values.gang.lanes == 1 || !address.isUniform(Lanes) ||
      identityOf(update.getOperation(), update.getType()) == nullptr)
    return false;
  const auto parts = values.distinctParts(allVarying);
  const size_t sharing = address.isUniform() ? parts.size() : address.isUniform(Vectors) ? values.gang.vectors : 1;
  for (size_t first = 0; first < parts.size(); first += sharing) {
    const Shape told{{0, sharing == 1 ? varying : 0, sharing == parts.size() ? 0 : varying}};
    combineParts(values, update, ArrayRef(parts).slice(first, sharing), values.anyActive(told, parts[first]));
  }
  return true;
}

}  // namespace tuff::cpu
