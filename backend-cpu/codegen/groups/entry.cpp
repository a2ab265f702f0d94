#include "backend-cpu/codegen/groups/entry.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "support/error.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

using Triple = std::array<Value*, 3>;

/// The state holds 0 as long as no work-item has asked for another region.
constexpr uint32_t noRegion = 0;
/// Many of LLVM's passes take time that is quadratic in the loops of one function.
constexpr size_t maxInlineRegions = 100;

class EntryBuilder {
 public:
  EntryBuilder(Module& module, const EntryParts& parts)
      : parts_(parts), gang_(parts.gang), builder_(module.getContext()) {
    Type* pointer = builder_.getPtrTy();
    auto* type = FunctionType::get(builder_.getVoidTy(),
                                   {pointer, pointer, pointer, builder_.getInt64Ty(), builder_.getInt64Ty()}, false);
    entry_ = Function::Create(type, Function::ExternalLinkage, entryName, module);
    entry_->addParamAttr(ScratchParameter,
                         Attribute::getWithAlignment(module.getContext(), Align(ScratchLayout::alignment)));
    builder_.SetInsertPoint(createBlock("entry"));
  }

  Function* run() {
    readGeometry();
    readArguments();
    for (Value** state : {&currentState_, &nextState_}) *state = createBuffer(parts_.split.stateSize);
    forEachGroup([&] { runRegions(); });
    builder_.CreateRetVoid();
    for (const auto& [call, origin] : calls_) inlineGang(*call, origin);
    if (regionBounds_.size() > maxInlineRegions) outlineRegions();
    return entry_;
  }

 private:
  BasicBlock* createBlock(const Twine& name) { return BasicBlock::Create(builder_.getContext(), name, entry_); }
  Value* constant(uint64_t value) { return builder_.getInt64(value); }
  Value* minimum(Value* left, Value* right) { return builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, right); }

  Value* createBuffer(uint64_t size) {
    AllocaInst* buffer = builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), size));
    buffer->setAlignment(Align(ScratchLayout::alignment));
    return buffer;
  }

  Value* read(Type* type, EntryParameter block, uint64_t offset) {
    return builder_.CreateAlignedLoad(type, builder_.CreatePtrAdd(entry_->getArg(block), constant(offset)), Align(1));
  }

  Triple asIterated(const Triple& size) {
    if (!parts_.scratch.flattensGroup) return size;
    return {builder_.CreateMul(builder_.CreateMul(size[0], size[1]), size[2]), constant(1), constant(1)};
  }

  void readGeometry() {
    const auto word = [&](size_t offset, unsigned index = 0) {
      return read(builder_.getInt64Ty(), GeometryParameter, offset + index * sizeof(uint64_t));
    };
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      offset_[dimension] = word(offsetof(Geometry, offset), dimension);
      globalSize_[dimension] = word(offsetof(Geometry, globalSize), dimension);
      groupCount_[dimension] = word(offsetof(Geometry, groupCount), dimension);
      const uint64_t known = parts_.localSize[dimension];
      statedSize_[dimension] = known != 0 ? constant(known) : word(offsetof(Geometry, localSize), dimension);
    }
    enqueuedSize_ = asIterated(statedSize_);
    dimensions_ = builder_.CreateTrunc(word(offsetof(Geometry, dimensions)), builder_.getInt32Ty());
    Value* scratch = entry_->getArg(ScratchParameter);
    localMemory_ = builder_.CreateAddrSpaceCast(scratch, builder_.getPtrTy(address_space::Local));
    Value* localBytes = constant(parts_.scratch.localVariableBytes);
    if (parts_.info.countOf(ArgumentKind::LocalPointer) != 0) {
      Value* padded =
          builder_.CreateAdd(word(offsetof(Geometry, dynamicLocalSize)), constant(ScratchLayout::alignment - 1));
      localBytes = builder_.CreateAdd(localBytes, builder_.CreateAnd(padded, ~(ScratchLayout::alignment - 1)));
    }
    privateMemory_ = builder_.CreatePtrAdd(scratch, localBytes);
  }

  void readArguments() {
    const FunctionType* type = parts_.split.regions.front().function->getFunctionType();
    for (const auto [argument, parameterType] : zip_equal(parts_.info.arguments, type->params())) {
      if (argument.kind == ArgumentKind::LocalPointer) {
        Value* offset = read(builder_.getInt64Ty(), ArgumentsParameter, argument.offset);
        arguments_.push_back(builder_.CreatePtrAdd(
            localMemory_, builder_.CreateAdd(offset, constant(parts_.scratch.localVariableBytes))));
      } else if (parameterType == builder_.getPtrTy(address_space::Private)) {
        arguments_.push_back(createBuffer(argument.size));
        builder_.CreateMemCpy(arguments_.back(), Align(1),
                              builder_.CreatePtrAdd(entry_->getArg(ArgumentsParameter), constant(argument.offset)),
                              Align(1), argument.size);
      } else {
        arguments_.push_back(read(parameterType, ArgumentsParameter, argument.offset));
      }
    }
  }

  /// Runs `body` for `first` and for each further `step` below `end`.
  void loop(Value* first, Value* end, uint64_t step, function_ref<void(Value*)> body) {
    if (isa<ConstantInt>(first) && isa<ConstantInt>(end) &&
        cast<ConstantInt>(first)->getZExtValue() + step >= cast<ConstantInt>(end)->getZExtValue())
      return body(first);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = createBlock("loop");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    PHINode* index = builder_.CreatePHI(first->getType(), 2);
    body(index);
    Value* next = builder_.CreateNUWAdd(index, constant(step));
    index->addIncoming(first, before);
    index->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* after = createBlock("loop.done");
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), header, after);
    builder_.SetInsertPoint(after);
  }

  /// Only the first group's ids take divisions. The others' are counted up from them.
  void forEachGroup(function_ref<void()> body) {
    Triple counters{};
    Value* rest = entry_->getArg(FirstParameter);
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      counters[dimension] = builder_.CreateAlloca(builder_.getInt64Ty());
      builder_.CreateStore(dimension == 2 ? rest : builder_.CreateURem(rest, groupCount_[dimension]),
                           counters[dimension]);
      if (dimension != 2) rest = builder_.CreateUDiv(rest, groupCount_[dimension]);
    }
    loop(entry_->getArg(FirstParameter), entry_->getArg(EndParameter), 1, [&](Value* /*number*/) {
      Value* carry = builder_.getTrue();
      for (unsigned dimension = 0; dimension < 3; ++dimension) {
        groupId_[dimension] = builder_.CreateLoad(builder_.getInt64Ty(), counters[dimension]);
        Value* start = builder_.CreateNUWMul(groupId_[dimension], statedSize_[dimension]);
        firstId_[dimension] = builder_.CreateAdd(offset_[dimension], start);
        localSize_[dimension] =
            isa<Constant>(statedSize_[dimension])
                ? statedSize_[dimension]
                : minimum(statedSize_[dimension], builder_.CreateSub(globalSize_[dimension], start));
        Value* next = builder_.CreateAdd(groupId_[dimension], builder_.CreateZExt(carry, builder_.getInt64Ty()));
        carry = builder_.CreateICmpEQ(next, groupCount_[dimension]);
        builder_.CreateStore(builder_.CreateSelect(carry, constant(0), next), counters[dimension]);
      }
      localSize_ = asIterated(localSize_);
      body();
    });
  }

  void runRegions() {
    SmallVector<BasicBlock*> starts;
    for (size_t number = 0; number < parts_.widened.size(); ++number) starts.push_back(createBlock("region"));
    BasicBlock* done = createBlock("group.done");
    builder_.CreateBr(starts.front());
    for (const auto [region, widened, start] : zip_equal(parts_.split.regions, parts_.widened, starts)) {
      builder_.SetInsertPoint(start);
      builder_.CreateStore(builder_.getInt32(noRegion), nextState_);
      builder_.CreateMemCpy(currentState_, Align(1), nextState_, Align(1), parts_.split.stateSize);
      forEachGang(widened);
      BasicBlock* end = regionBounds_.emplace_back(start, createBlock("region.done")).second;
      builder_.CreateBr(end);
      builder_.SetInsertPoint(end);
      const bool fallsToLast = !region.mayReturn && !region.successors.empty();
      SwitchInst* choice = builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), nextState_),
                                                 fallsToLast ? starts[region.successors.back()] : done);
      for (const unsigned successor : ArrayRef(region.successors).drop_back(fallsToLast ? 1 : 0))
        choice->addCase(builder_.getInt32(successor), starts[successor]);
    }
    builder_.SetInsertPoint(done);
  }

  void outlineRegions() {
    const CodeExtractorAnalysisCache cache(*entry_);
    for (const auto& [start, end] : regionBounds_) {
      df_iterator_default_set<BasicBlock*> seen;
      seen.insert(end);
      SmallVector<BasicBlock*> blocks;
      for (BasicBlock* block : depth_first_ext(start, seen)) blocks.push_back(block);
      CodeExtractor(blocks).extractCodeRegion(cache);
    }
  }

  /// Runs `body` for each block of `width` by `rows` work-items, from `first` up to `end`.
  void forEachBlock(const Triple& first, const Triple& end, const Gang& gang, function_ref<void(const Triple&)> body) {
    Triple origin{};
    const auto along = [&](unsigned dimension, uint64_t step, function_ref<void()> inner) {
      if (end[dimension] == nullptr) {
        origin[dimension] = first[dimension];
        return inner();
      }
      loop(first[dimension], end[dimension], step, [&](Value* index) {
        origin[dimension] = index;
        inner();
      });
    };
    along(gang.outerDimension(), 1, [&] {
      along(gang.rowDimension, gang.rows, [&] { along(gang.laneDimension, gang.width(), [&] { body(origin); }); });
    });
  }

  void forEachGang(const WidenedRegion& region) {
    const Triple zero{constant(0), constant(0), constant(0)};
    if (region.typical == nullptr || region.general == nullptr) {
      const bool isTypical = region.typical != nullptr;
      return forEachBlock(zero, localSize_, isTypical ? gang_ : gang_.singleVector(),
                          [&](const Triple& origin) { call(isTypical ? region.typical : region.general, origin); });
    }
    forEachBlock(zero, localSize_, gang_, [&](const Triple& origin) {
      Triple end{};
      Value* isFull = builder_.getTrue();
      for (const auto& [dimension, size] :
           {std::pair(gang_.laneDimension, gang_.width()), std::pair(gang_.rowDimension, gang_.rows)}) {
        if (size == 1) continue;
        Value* wanted = builder_.CreateNUWAdd(origin[dimension], constant(size));
        isFull = builder_.CreateAnd(builder_.CreateICmpULE(wanted, localSize_[dimension]), isFull);
        if (dimension == gang_.rowDimension || gang_.vectors > 1)
          end[dimension] = minimum(wanted, localSize_[dimension]);
      }
      BasicBlock* typical = createBlock("typical");
      BasicBlock* general = createBlock("general");
      BasicBlock* next = createBlock("gang.done");
      MDNode* usually = MDBuilder(builder_.getContext()).createBranchWeights(20, 1);
      builder_.CreateCondBr(isFull, typical, general, usually);
      builder_.SetInsertPoint(typical);
      builder_.CreateCondBr(call(region.typical, origin), next, general, usually);
      builder_.SetInsertPoint(general);
      forEachBlock(origin, end, gang_.singleVector(), [&](const Triple& inner) { call(region.general, inner); });
      builder_.CreateBr(next);
      builder_.SetInsertPoint(next);
    });
  }

  Value* call(Function* gang, const Triple& origin) {
    return calls_.emplace_back(builder_.CreateCall(gang, arguments_), origin).first;
  }

  Value* answer(CallInst& query, Primitive primitive, const Triple& origin) {
    builder_.SetInsertPoint(&query);
    switch (primitive) {
      case Primitive::GlobalId:          return builder_.CreateAdd(firstId_[dimensionOf(&query)], origin[dimensionOf(&query)]);
      case Primitive::LocalId:
      case Primitive::GangOrigin:        return origin[dimensionOf(&query)];
      case Primitive::GlobalSize:        return globalSize_[dimensionOf(&query)];
      case Primitive::GlobalOffset:      return offset_[dimensionOf(&query)];
      case Primitive::LocalSize:         return localSize_[dimensionOf(&query)];
      case Primitive::EnqueuedLocalSize: return enqueuedSize_[dimensionOf(&query)];
      case Primitive::GroupId:           return groupId_[dimensionOf(&query)];
      case Primitive::GroupCount:        return groupCount_[dimensionOf(&query)];
      case Primitive::StatedLocalSize:   return statedSize_[dimensionOf(&query)];
      case Primitive::SubGroupLocalId:   return builder_.getInt32(0);
      case Primitive::SubGroupId:
        return builder_.CreateTrunc(builder_.CreateUDiv(origin[0], constant(gang_.lanes)), query.getType());
      case Primitive::WorkDimensions: return dimensions_;
      case Primitive::LocalMemory:    return localMemory_;
      case Primitive::PrivateMemory:  return privateMemory_;
      case Primitive::CurrentState:   return currentState_;
      case Primitive::NextState:      return nextState_;
      default:                        fail(CL_BUILD_PROGRAM_FAILURE, "{} has survived widening", query.getCalledFunction()->getName().str());
    }
  }

  /// Moves the blocks rather than copy them, since each function is called once.
  void inlineGang(CallInst& call, const Triple& origin) {
    Function& gang = *call.getCalledFunction();
    BasicBlock* before = call.getParent();
    BasicBlock* after = before->splitBasicBlock(&call, "gang.return");
    before->getTerminator()->setSuccessor(0, &gang.getEntryBlock());
    PHINode* committed = PHINode::Create(call.getType(), 2, "committed", after->begin());
    for (Argument& parameter : gang.args()) parameter.replaceAllUsesWith(arguments_[parameter.getArgNo()]);
    const auto blocks = to_vector(make_pointer_range(gang));
    entry_->splice(after->getIterator(), &gang);
    for (BasicBlock* block : blocks)
      for (Instruction& instruction : make_early_inc_range(*block)) {
        if (const std::optional<Primitive> primitive = primitiveOf(&instruction)) {
          replaceAndErase(&instruction, answer(cast<CallInst>(instruction), *primitive, origin));
        } else if (isa<AllocaInst>(instruction)) {
          instruction.moveBefore(entry_->getEntryBlock(), entry_->getEntryBlock().begin());
        } else if (isa<ReturnInst>(instruction)) {
          committed->addIncoming(instruction.getOperand(0), block);
          ReplaceInstWithInst(&instruction, BranchInst::Create(after));
        }
      }
    replaceAndErase(&call, committed);
    gang.eraseFromParent();
  }

  const EntryParts& parts_;
  const Gang gang_;
  IRBuilder<> builder_;
  Function* entry_ = nullptr;
  SmallVector<Value*> arguments_;
  SmallVector<std::pair<CallInst*, Triple>> calls_;
  SmallVector<std::pair<BasicBlock*, BasicBlock*>> regionBounds_;  ///< Each one's first block, and the one after it.
  Triple offset_{}, globalSize_{}, groupCount_{}, statedSize_{}, enqueuedSize_{};
  Triple groupId_{}, firstId_{}, localSize_{};
  Value* dimensions_ = nullptr;
  Value* localMemory_ = nullptr;
  Value* privateMemory_ = nullptr;
  Value* currentState_ = nullptr;
  Value* nextState_ = nullptr;
};

}  // namespace

Function* createEntry(Module& module, const EntryParts& parts) { return EntryBuilder(module, parts).run(); }

}  // namespace tuff::cpu
