#include "backend-cpu/codegen/groups/defer_atomics.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend-cpu/codegen/groups/entry.hpp"
#include "backend-cpu/codegen/prepare/alias_scopes.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "compiler/passes/instructions.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Each call of the entry point clears and reads this much, so it must be quick beside a share of a launch.
constexpr uint64_t maxTallySize = 32 << 10;
constexpr size_t maxTallies = 4;
constexpr uint64_t lineSize = 64;

uint64_t sizeOf(const AtomicRMWInst& update) { return update.getType()->getIntegerBitWidth() / 8; }

std::optional<uint64_t> constantOffset(AtomicRMWInst& update) {
  int64_t offset = 0;
  const Value* base = GetPointerBaseWithConstantOffset(update.getPointerOperand(), offset, update.getDataLayout());
  return isa<Argument>(base) && offset >= 0 && static_cast<uint64_t>(offset) < maxTallySize &&
                 offset % sizeOf(update) == 0
             ? std::optional<uint64_t>(offset)
             : std::nullopt;
}

/// A histogram's address is an element of the buffer, and the test is cheapest on its index.
Value* byteOffset(IRBuilder<>& builder, Value* address, Value* buffer) {
  if (address == buffer) return builder.getInt64(0);
  if (auto* element = dyn_cast<GetElementPtrInst>(address);
      element != nullptr && element->getPointerOperand() == buffer)
    return emitGEPOffset(&builder, element->getDataLayout(), element);
  return builder.CreateSub(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                           builder.CreatePtrToInt(buffer, builder.getInt64Ty()));
}

void redirect(AtomicRMWInst& update, Argument& buffer, const Tally& tally) {
  IRBuilder<> builder(&update);
  Value* offset = byteOffset(builder, update.getPointerOperand(), &buffer);
  Instruction* deferred = update.clone();
  if (constantOffset(update)) {
    builder.Insert(deferred);
    update.eraseFromParent();
  } else {
    Instruction* inside = nullptr;
    Instruction* outside = nullptr;
    // The tally holds whole elements, counted from an argument that may be less aligned than they are.
    SplitBlockAndInsertIfThenElse(builder.CreateIsNull(builder.CreateAnd(offset, ~(maxTallySize - sizeOf(update)))),
                                  &update, &inside, &outside);
    deferred->insertBefore(inside->getIterator());
    update.moveBefore(portable::before(outside));
  }
  builder.SetInsertPoint(deferred);
  Value* start = builder.CreatePtrAdd(createPrimitive(builder, Primitive::LocalMemory), builder.getInt64(tally.offset));
  deferred->setOperand(0, builder.CreatePtrAdd(start, offset));
}

/// Runs `body` for the numbers below `count`, before `place`.
void forEach(Instruction* place, uint64_t count, function_ref<void(IRBuilder<>&, Value*)> body) {
  const auto [inside, index] =
      SplitBlockAndInsertSimpleForLoop(IRBuilder<>(place).getInt64(count), portable::before(place));
  IRBuilder<> builder(inside);
  body(builder, index);
}

void apply(Instruction* place, const Tally& tally, Value* start, Value* buffer) {
  const uint64_t elementsPerLine = lineSize * 8 / tally.type->getIntegerBitWidth();
  auto* lineType = FixedVectorType::get(tally.type, elementsPerLine);
  const auto ifChanged = [&](IRBuilder<>& builder, Value* values) {
    Value* changed = builder.CreateICmpNE(values, identityOf(tally.operation, values->getType()));
    if (values->getType()->isVectorTy()) changed = builder.CreateOrReduce(changed);
    return SplitBlockAndInsertIfThen(changed, builder.GetInsertPoint(), false);
  };
  forEach(place, tally.size / lineSize, [&](IRBuilder<>& outer, Value* line) {
    Instruction* whenChanged = ifChanged(outer, outer.CreateLoad(lineType, outer.CreateGEP(lineType, start, line)));
    forEach(whenChanged, elementsPerLine, [&](IRBuilder<>& builder, Value* element) {
      Value* index = builder.CreateAdd(builder.CreateMul(line, builder.getInt64(elementsPerLine)), element);
      Value* total = builder.CreateLoad(tally.type, builder.CreateGEP(tally.type, start, index));
      builder.SetInsertPoint(ifChanged(builder, total));
      // A tally of subtractions is already negative.
      builder.CreateAtomicRMW(tally.operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : tally.operation,
                              builder.CreateGEP(tally.type, buffer, index), total, MaybeAlign(),
                              AtomicOrdering::Monotonic);
    });
  });
}

}  // namespace

SmallVector<Tally> deferAtomics(Function& kernel, uint64_t distinctArguments, uint64_t& localBytes) {
  MapVector<Argument*, SmallVector<AtomicRMWInst*>> updatesOf;
  for (AtomicRMWInst* update : findUnobservedUpdates(kernel, distinctArguments))
    if (auto* buffer = dyn_cast<Argument>(getUnderlyingObject(update->getPointerOperand(), 0)))
      updatesOf[buffer].push_back(update);

  SmallVector<Tally> tallies;
  for (const auto& [buffer, updates] : updatesOf) {
    if (tallies.size() == maxTallies) break;
    Tally tally{buffer->getArgNo(), updates[0]->getOperation(), updates[0]->getType(), localBytes};
    for (AtomicRMWInst* update : updates)
      tally.size = std::max(tally.size,
                            alignTo(constantOffset(*update).value_or(maxTallySize - 1) + 1, ScratchLayout::alignment));
    for (AtomicRMWInst* update : updates) redirect(*update, *buffer, tally);
    localBytes += tally.size;
    tallies.push_back(tally);
  }
  return tallies;
}

void applyTallies(Function& entry, ArrayRef<Tally> tallies, const KernelInfo& info) {
  Instruction* end =
      find_if(entry, [](const BasicBlock& block) { return isa<ReturnInst>(block.getTerminator()); })->getTerminator();
  Instruction* begin = entry.getEntryBlock().getTerminator();
  for (const Tally& tally : tallies) {
    IRBuilder<> builder(begin);
    Value* memory = builder.CreateAddrSpaceCast(entry.getArg(ScratchParameter), builder.getPtrTy(address_space::Local));
    Value* start = builder.CreatePtrAdd(memory, builder.getInt64(tally.offset));
    Value* place =
        builder.CreatePtrAdd(entry.getArg(ArgumentsParameter), builder.getInt64(info.arguments[tally.argument].offset));
    Value* buffer = builder.CreateAlignedLoad(builder.getPtrTy(address_space::Global), place, Align(1));
    auto* lineType = FixedVectorType::get(tally.type, lineSize * 8 / tally.type->getIntegerBitWidth());
    forEach(begin, tally.size / lineSize, [&](IRBuilder<>& inner, Value* line) {
      inner.CreateStore(identityOf(tally.operation, lineType), inner.CreateGEP(lineType, start, line));
    });
    apply(end, tally, start, buffer);
  }
}

}  // namespace tuff::cpu
