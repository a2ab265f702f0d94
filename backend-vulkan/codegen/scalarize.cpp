#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

using Scalars = SmallVector<Value*, 4>;

bool isComposite(const Type* type) { return type->isVectorTy() || type->isAggregateType(); }

uint64_t memberCount(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type* memberType(Type* type, uint64_t index) { return GetElementPtrInst::getTypeAtIndex(type, index); }

SmallVector<Type*> scalarTypes(Type* type) {
  if (!isComposite(type)) return {type};
  SmallVector<Type*> types;
  for (uint64_t index = 0; index < memberCount(type); ++index) types.append(scalarTypes(memberType(type, index)));
  return types;
}

/// How many scalars come before a member of an aggregate.
size_t positionOf(Type* type, ArrayRef<unsigned> path) {
  size_t position = 0;
  for (const unsigned index : path) {
    for (unsigned earlier = 0; earlier < index; ++earlier) position += scalarTypes(memberType(type, earlier)).size();
    type = memberType(type, index);
  }
  return position;
}

class Scalarizer {
 public:
  explicit Scalarizer(Function& function)
      : function_(function), builder_(function.getContext(), InstSimplifyFolder(function.getDataLayout())) {}

  void run() {
    removeUnreachableBlocks(function_);
    std::vector<Instruction*> composites;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      for (Instruction& instruction : *block)
        if (isComposite(instruction.getType()) ||
            any_of(instruction.operand_values(), [](const Value* operand) { return isComposite(operand->getType()); }))
          composites.push_back(&instruction);

    std::vector<Instruction*> dissolved;
    for (Instruction* instruction : composites) {
      if (pointerUseOf(*instruction)) {
        wrapAccess(*instruction);
        continue;
      }
      builder_.SetInsertPoint(instruction);
      const Scalars result = split(*instruction);
      if (isComposite(instruction->getType()))
        scalars_[instruction] = result;
      else
        instruction->replaceAllUsesWith(result[0]);
      dissolved.push_back(instruction);
    }
    for (Instruction* instruction : dissolved)
      if (auto* phi = dyn_cast<PHINode>(instruction)) connect(*phi);
    eraseAll(dissolved);
  }

 private:
  Scalars scalarsOf(Value* value) {
    if (!isComposite(value->getType())) return {value};
    const auto* constant = dyn_cast<Constant>(value);
    if (!constant) return scalars_.lookup(value);
    Scalars members;
    for (unsigned index = 0; index < memberCount(value->getType()); ++index) {
      if (!constant->getAggregateElement(index)) unsupported(*constant);
      members.append(scalarsOf(constant->getAggregateElement(index)));
    }
    return members;
  }

  /// Accesses keep their composite type: it is built just before a store, or taken apart just after a load.
  void wrapAccess(Instruction& access) {
    if (auto* store = dyn_cast<StoreInst>(&access)) {
      IRBuilder<> builder(store);
      Value* vector = PoisonValue::get(access.getAccessType());
      for (const auto [lane, scalar] : enumerate(scalarsOf(store->getValueOperand())))
        vector = builder.CreateInsertElement(vector, scalar, lane);
      store->setOperand(0, vector);
      return;
    }
    IRBuilder<> builder(access.getNextNode());
    Scalars& members = scalars_[&access];
    for (unsigned index = 0; index < memberCount(access.getType()); ++index)
      members.push_back(isa<LoadInst>(access) ? builder.CreateExtractElement(&access, index)
                                              : builder.CreateExtractValue(&access, index));
  }

  void connect(PHINode& phi) {
    for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks()))
      for (const auto [part, incoming] : zip(scalarsOf(&phi), scalarsOf(value)))
        cast<PHINode>(part)->addIncoming(incoming, block);
  }

  Scalars split(Instruction& instruction) {
    switch (instruction.getOpcode()) {
      case Instruction::PHI:
        return map_to_vector<4>(scalarTypes(instruction.getType()),
                                [&](Type* type) -> Value* { return builder_.CreatePHI(type, 0); });
      case Instruction::ExtractElement: return {pick(scalarsOf(instruction.getOperand(0)), instruction.getOperand(1))};
      case Instruction::InsertElement:  return insertElement(instruction);
      case Instruction::ShuffleVector:  return shuffle(cast<ShuffleVectorInst>(instruction));
      case Instruction::ExtractValue:   return extractValue(cast<ExtractValueInst>(instruction));
      case Instruction::InsertValue:    return insertValue(cast<InsertValueInst>(instruction));
      case Instruction::BitCast:        return repack(scalarsOf(instruction.getOperand(0)), instruction.getType());
      default:                          return byLane(instruction);
    }
  }

  Value* isLane(Value* index, uint64_t lane) {
    return builder_.CreateICmpEQ(builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty()), builder_.getInt32(lane));
  }

  Value* pick(const Scalars& lanes, Value* index) {
    Value* picked = lanes[0];
    for (size_t lane = 1; lane < lanes.size(); ++lane)
      picked = builder_.CreateSelect(isLane(index, lane), lanes[lane], picked);
    return picked;
  }

  Scalars insertElement(Instruction& insert) {
    Scalars lanes = scalarsOf(insert.getOperand(0));
    for (const auto [lane, value] : enumerate(lanes))
      value = builder_.CreateSelect(isLane(insert.getOperand(2), lane), insert.getOperand(1), value);
    return lanes;
  }

  Scalars shuffle(ShuffleVectorInst& shuffle) {
    Scalars sources = scalarsOf(shuffle.getOperand(0));
    sources.append(scalarsOf(shuffle.getOperand(1)));
    return map_to_vector<4>(shuffle.getShuffleMask(), [&](int lane) -> Value* {
      return lane < 0 ? PoisonValue::get(sources[0]->getType()) : sources[lane];
    });
  }

  Scalars extractValue(ExtractValueInst& extract) {
    const Scalars whole = scalarsOf(extract.getAggregateOperand());
    return Scalars(ArrayRef(whole).slice(positionOf(extract.getAggregateOperand()->getType(), extract.getIndices()),
                                         scalarTypes(extract.getType()).size()));
  }

  Scalars insertValue(InsertValueInst& insert) {
    Scalars whole = scalarsOf(insert.getAggregateOperand());
    copy(scalarsOf(insert.getInsertedValueOperand()),
         whole.begin() + positionOf(insert.getType(), insert.getIndices()));
    return whole;
  }

  /// Builds each scalar of `type` from the bits of the sources that overlap it.
  Scalars repack(const Scalars& sources, Type* type) {
    const uint64_t sourceBits = sources[0]->getType()->getScalarSizeInBits();
    const uint64_t targetBits = type->getScalarSizeInBits();
    Type* target = builder_.getIntNTy(targetBits);
    Scalars results;
    for (uint64_t start = 0; start < sources.size() * sourceBits; start += targetBits) {
      Value* result = Constant::getNullValue(target);
      for (uint64_t index = start / sourceBits; index * sourceBits < start + targetBits; ++index) {
        if (isa<UndefValue>(sources[index])) continue;  // It must not poison its neighbours.
        const uint64_t position = index * sourceBits;
        Value* bits = builder_.CreateBitCast(sources[index], builder_.getIntNTy(sourceBits));
        bits = builder_.CreateZExtOrTrunc(builder_.CreateLShr(bits, start - std::min(start, position)), target);
        result = builder_.CreateOr(result, builder_.CreateShl(bits, position - std::min(start, position)));
      }
      results.push_back(builder_.CreateBitCast(result, type->getScalarType()));
    }
    return results;
  }

  /// A copy of the instruction for each scalar of its result. Scalar operands serve all of them.
  Scalars byLane(Instruction& instruction) {
    const auto operands = map_to_vector(instruction.operand_values(), [&](Value* value) { return scalarsOf(value); });
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (isa<CallInst>(instruction) && !(intrinsic && intrinsic->getType()->isVectorTy())) unsupported(instruction);
    Scalars results;
    for (const auto [lane, type] : enumerate(scalarTypes(instruction.getType()))) {
      Scalars inLane;
      for (const Scalars& operand : operands) inLane.push_back(operand[operand.size() == 1 ? 0 : lane]);
      if (intrinsic) {
        results.push_back(builder_.CreateIntrinsic(type, intrinsic->getIntrinsicID(), ArrayRef(inLane).drop_back(),
                                                   isa<FPMathOperator>(instruction) ? &instruction : nullptr));
        continue;
      }
      Instruction* copy = instruction.clone();
      copy->mutateType(type);
      for (const auto [index, operand] : enumerate(inLane)) copy->setOperand(index, operand);
      results.push_back(builder_.Insert(copy));
    }
    return results;
  }

  Function& function_;
  IRBuilder<InstSimplifyFolder> builder_;
  DenseMap<Value*, Scalars> scalars_;
};

}  // namespace

void scalarize(Function& function) { Scalarizer(function).run(); }

}  // namespace tuff::vulkan
