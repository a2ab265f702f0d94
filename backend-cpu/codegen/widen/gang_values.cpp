#include "backend-cpu/codegen/widen/gang_values.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/analysis/shape_rules.hpp"
#include "backend-cpu/codegen/widen/division.hpp"
#include "backend-cpu/codegen/widen/widen.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr unsigned maxLaneDepth = 6;

Part canonical(Part part, const Shape& shape) {
  return {shape.isUniform(Vectors) ? 0 : part.vector, shape.isUniform(Rows) ? 0 : part.row, part.packedRows};
}

Shape withoutConstantStrides(Shape shape) {
  for (Stride& stride : shape.strides)
    if (stride) stride = 0;
  return shape;
}

Type* offsetType(Type* type) { return type->isPointerTy() ? Type::getInt64Ty(type->getContext()) : type; }

bool isAddressArithmetic(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr &&
         is_contained<unsigned>({Instruction::GetElementPtr, Instruction::Add, Instruction::Mul, Instruction::Shl,
                                 Instruction::SExt, Instruction::ZExt},
                                instruction->getOpcode());
}

}  // namespace

GangValues::GangValues(const Gang& gang, const Shapes& shapes, IRBuilder<>& builder, unsigned vectorBytes)
    : gang(gang),
      shapes(shapes),
      builder(builder),
      vectorBytes(vectorBytes),
      packedRows_(packedRows(gang, vectorBytes)) {}

SmallVector<Part, 8> GangValues::distinctParts(const Shape& shape) const {
  SmallVector<Part, 8> parts;
  for (unsigned row = 0; row < (shape.isUniform(Rows) ? 1 : gang.rows); ++row)
    for (unsigned vector = 0; vector < (shape.isUniform(Vectors) ? 1 : gang.vectors); ++vector)
      parts.push_back({vector, row});
  return parts;
}

SmallVector<Part, 8> GangValues::independentParts(const Shape& shape) const {
  return distinctParts(withoutConstantStrides(shape));
}

SmallVector<Part, 8> GangValues::packedParts(const Instruction& instruction) const {
  SmallVector<Part, 8> parts = distinctParts(shapes.exact(&instruction));
  const auto isNumber = [](const Value* value) {
    return isa<Function>(value) || value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy();
  };
  if (shapes.exact(&instruction).isUniform(Rows) || !isNumber(&instruction) ||
      !all_of(instruction.operand_values(), isNumber))
    return parts;
  erase_if(parts, [&](const Part& part) { return part.row % packedRows_ != 0; });
  for (Part& part : parts) part.packedRows = packedRows_;
  return parts;
}

Shape GangValues::jointShape(ArrayRef<Value*> values) const {
  Shape joint;
  for (const Value* value : values)
    for (const Axis axis : allAxes)
      if (!shapes.exact(value).isUniform(axis)) joint[axis] = varying;
  return joint;
}

Type* GangValues::vectorType(Type* scalar, unsigned packedRows) const {
  if (!scalar->isStructTy()) return FixedVectorType::get(scalar, gang.lanes * packedRows);
  return StructType::get(scalar->getContext(),
                         to_vector(map_range(scalar->subtypes(), [&](Type* member) { return vectorType(member); })));
}

Value* GangValues::addOffset(Value* base, Constant* offset) {
  if (base->getType()->isPointerTy()) return builder.CreatePtrAdd(base, offset);
  return builder.CreateAdd(offset->getType()->isVectorTy() ? builder.CreateVectorSplat(gang.lanes, base) : base,
                           offset);
}

Value* GangValues::scalar(Value* value, Part part) {
  if (!isa<Instruction, Argument>(value)) return value;
  const Shape shape = shapes.likely(value);
  part.packedRows = 1;
  Value* base = scalars_.lookup(key(value, canonical(part, withoutConstantStrides(shape))));
  const uint64_t offset = static_cast<uint64_t>(shape[Vectors].value_or(0)) * part.vector +
                          static_cast<uint64_t>(shape[Rows].value_or(0)) * part.row;
  return offset == 0 ? base : addOffset(base, ConstantInt::get(offsetType(value->getType()), offset));
}

Value* GangValues::spread(Value* value, Part part) {
  Value* first = scalar(value, part);
  const uint64_t stride = *shapes.exact(value)[Lanes];
  if (stride == 0) return builder.CreateVectorSplat(gang.lanes, first);
  SmallVector<Constant*, 16> offsets;
  for (unsigned lane = 0; lane < gang.lanes; ++lane)
    offsets.push_back(ConstantInt::get(offsetType(value->getType()), stride * lane));
  return addOffset(first, ConstantVector::get(offsets));
}

Value* GangValues::vector(Value* value, Part part) {
  const Shape shape = shapes.exact(value);
  part = canonical(part, shape);
  if (Value* kept = vectors_.lookup(key(value, part))) return kept;
  if (Value* recent = recentVectors_.lookup(key(value, part))) return recent;
  Value* form = makeVector(value, part);
  return recentVectors_[key(value, part)] = form;
}

Value* GangValues::makeVector(Value* value, Part part) {
  const Shape shape = shapes.exact(value);
  if (part.packedRows > 1) {
    if (shape.isUniform(Lanes) && shape.isUniform(Rows))
      return builder.CreateVectorSplat(gang.lanes * part.packedRows, scalar(value, {part.vector}));
    Values rows;
    for (unsigned row = part.row; row < part.row + part.packedRows; ++row)
      rows.push_back(vector(value, {part.vector, row}));
    return concatenateVectors(builder, rows);
  }
  const unsigned place = part.row % packedRows_;
  if (Value* pack = vectors_.lookup(key(value, {part.vector, part.row - place, packedRows_})))
    return builder.CreateShuffleVector(pack, createSequentialMask(place * gang.lanes, gang.lanes, 0));
  return shape[Lanes] ? spread(value, part) : createVector(*cast<Instruction>(value), part);
}

Value* GangValues::lane(Value* value, Part part, unsigned lane, unsigned depth) {
  if (const Stride stride = shapes.exact(value)[Lanes]) {
    const uint64_t offset = static_cast<uint64_t>(*stride) * lane;
    Value* first = scalar(value, part);
    return offset == 0 ? first : addOffset(first, ConstantInt::get(offsetType(value->getType()), offset));
  }
  if (depth < maxLaneDepth && isAddressArithmetic(value)) {
    auto& instruction = *cast<Instruction>(value);
    const auto isVarying = [&](const Value* operand) { return !shapes.exact(operand)[Lanes]; };
    if (count_if(instruction.operand_values(), isVarying) <= 1) {
      Values operands;
      for (Value* operand : instruction.operand_values())
        operands.push_back(this->lane(operand, part, lane, depth + 1));
      return createScalar(instruction, operands);
    }
  }
  return builder.CreateExtractElement(vector(value, part), lane);
}

Value* GangValues::flag(Value* value) { return shapes.isConditional(value) ? flags_.lookup(value) : builder.getTrue(); }

Values GangValues::scalarOperands(Instruction& instruction, Part part) {
  return Values(map_range(instruction.operand_values(), [&](Value* operand) { return scalar(operand, part); }));
}

Value* GangValues::createScalar(Instruction& instruction, ArrayRef<Value*> operands) {
  // Its shape is that of a sum, which it must stay where the bits are not disjoint after all.
  if (const auto* sum = dyn_cast<PossiblyDisjointInst>(&instruction); sum != nullptr && sum->isDisjoint())
    return builder.CreateAdd(operands[0], operands[1], instruction.getName());
  Instruction* copy = instruction.clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  // The first lane may be inactive, or a guess wrong, and then no promise of the program's holds for it.
  const bool isPromised = shapes.exact(&instruction).isUniform() || (gang.lanes == 1 && mask_ == nullptr);
  if (!isPromised || isAssumed(instruction)) {
    copy->dropPoisonGeneratingAnnotations();
    if (copy->isIntDivRem())
      copy->setOperand(1, createSafeDivisor(builder, copy->getOpcode(), operands[0], operands[1]));
  }
  return builder.Insert(copy, instruction.getName());
}

Value* GangValues::createVector(Instruction& instruction, Part part) {
  if (auto* call = dyn_cast<CallInst>(&instruction)) return createVectorCall(*call, part);
  Values operands;
  for (const Use& operand : instruction.operands()) {
    const Shape shape = shapes.exact(operand);
    const bool isCondition = isa<SelectInst>(instruction) && operand.getOperandNo() == 0;
    const bool staysScalar =
        isa<GetElementPtrInst>(instruction) ? shape.isUniform(Lanes) : isCondition && shape.isUniform();
    operands.push_back(staysScalar ? scalar(operand, part) : vector(operand, part));
  }
  if (instruction.isIntDivRem() && needsOwnDivision(instruction, vectorBytes))
    return createVectorDivision(*this, instruction.getOpcode(), operands[0], operands[1]);

  Instruction* copy = instruction.clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  copy->mutateType(vectorType(instruction.getType(), part.packedRows));
  copy->dropUnknownNonDebugMetadata();
  return builder.Insert(copy, instruction.getName());
}

Value* GangValues::createVectorCall(CallInst& call, Part part) {
  if (!hasVectorForm(call,
                     to_vector(map_range(call.args(), [&](const Value* argument) { return shapes.exact(argument); }))))
    return nullptr;
  const Intrinsic::ID intrinsic = call.getIntrinsicID();
  Function* callee = call.getCalledFunction();
  Values arguments;
  for (const auto [index, argument] : enumerate(call.args()))
    arguments.push_back(portable::staysScalar(intrinsic, index) ? scalar(argument, part) : vector(argument, part));
  Type* result = vectorType(call.getType(), part.packedRows);
  if (callee->isIntrinsic())
    return builder.CreateIntrinsic(result, intrinsic, arguments, isa<FPMathOperator>(call) ? &call : nullptr);
  const auto types = to_vector(map_range(arguments, [](const Value* argument) { return argument->getType(); }));
  const std::string name = (callee->getName() + ".v" + Twine(gang.lanes * part.packedRows)).str();
  const AttributeList attributes =
      AttributeList::get(call.getContext(), callee->getAttributes().getFnAttrs(), AttributeSet(), {});
  return builder.CreateCall(
      callee->getParent()->getOrInsertFunction(name, FunctionType::get(result, types, false), attributes), arguments);
}

void GangValues::beginBlock(Value* mask) {
  mask_ = mask;
  recentVectors_.clear();
}

/// Whether something of this shape is done for several sets of parts, of which some may be wholly inactive.
bool GangValues::maskSeparates(const Shape& shape) const {
  const auto separates = [&](Axis axis) { return !shape.isUniform(axis) && !shapes.exact(mask_).isUniform(axis); };
  return separates(Vectors) || separates(Rows);
}

Value* GangValues::activeLanes(const Shape& shape, Part part) {
  if (mask_ == nullptr) return nullptr;
  const Shape maskShape = shapes.exact(mask_);
  if (maskShape.isUniform(Lanes) && !maskSeparates(shape)) return nullptr;
  const Part wanted = canonical(canonical(part, shape), maskShape);
  Values sharers;
  for (const Part other : distinctParts(maskShape))
    if (key(mask_, canonical(other, shape)) == key(mask_, wanted))
      sharers.push_back(maskShape.isUniform(Lanes) ? scalar(mask_, other) : vector(mask_, other));
  return builder.CreateOr(sharers);
}

Value* GangValues::anyActive(const Shape& shape, Part part) {
  if (mask_ == nullptr || !maskSeparates(shape)) return nullptr;
  Value* active = activeLanes(shape, part);
  return active->getType()->isVectorTy() ? builder.CreateOrReduce(active) : active;
}

Value* GangValues::allActive(ArrayRef<Value*> masks) {
  if (masks[0] == nullptr) return builder.getTrue();
  return builder.CreateAndReduce(builder.CreateAnd(masks));
}

BasicBlock* GangValues::createBlock(const Twine& name) {
  BasicBlock* current = builder.GetInsertBlock();
  return BasicBlock::Create(builder.getContext(), name, current->getParent(), current->getNextNode());
}

Values GangValues::choose(Value* condition, function_ref<Values()> usual, function_ref<Values()> otherwise) {
  if (const auto* constant = dyn_cast<ConstantInt>(condition)) return constant->isOne() ? usual() : otherwise();
  BasicBlock* join = createBlock("join");
  BasicBlock* second = createBlock("otherwise");
  BasicBlock* first = createBlock("usual");
  builder.CreateCondBr(builder.CreateFreeze(condition), first, second,
                       MDBuilder(builder.getContext()).createBranchWeights(100, 1));
  const auto emit = [&](BasicBlock* block, function_ref<Values()> side) {
    auto outer = std::exchange(recentVectors_, DenseMap<Key, Value*>());
    builder.SetInsertPoint(block);
    Values results = side();
    builder.CreateBr(join);
    recentVectors_ = std::move(outer);
    return std::pair(results, builder.GetInsertBlock());
  };
  const auto [firstResults, firstEnd] = emit(first, usual);
  const auto [secondResults, secondEnd] = emit(second, otherwise);
  builder.SetInsertPoint(join);
  Values merged;
  for (const auto [firstResult, secondResult] : zip_equal(firstResults, secondResults)) {
    PHINode* phi = builder.CreatePHI(firstResult->getType(), 2);
    phi->addIncoming(firstResult, firstEnd);
    phi->addIncoming(secondResult, secondEnd);
    merged.push_back(phi);
  }
  return merged;
}

}  // namespace tuff::cpu
