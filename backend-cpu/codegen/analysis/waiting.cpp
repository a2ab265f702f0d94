#include "backend-cpu/codegen/analysis/waiting.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "backend-cpu/codegen/primitives.hpp"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace tuff::cpu {
namespace {

/// Whether an address is computed in the loop from nothing that an update gave, and from no phi that `moves`.
bool dependsOnNone(const Value* address, const Loop& loop, function_ref<bool(const PHINode&)> moves) {
  SmallPtrSet<const Value*, 8> seen;
  for (SmallVector<const Value*> pending{address}; !pending.empty();) {
    const Value* value = pending.pop_back_val();
    if (loop.isLoopInvariant(value) || !seen.insert(value).second) continue;
    const auto* phi = dyn_cast<PHINode>(value);
    if (isa<AtomicRMWInst>(value) || (phi != nullptr && moves(*phi))) return false;
    if (phi == nullptr || phi->getParent() != loop.getHeader())
      append_range(pending, cast<Instruction>(value)->operand_values());
  }
  return true;
}

/// Whether every turn computes the same address, though perhaps anew.
bool staysPut(const Value* address, const Loop& loop) {
  return dependsOnNone(address, loop, [](const PHINode& /*phi*/) { return true; });
}

/// Whether a turn may leave a phi of the header as it was.
bool mayStay(const PHINode& phi, const Loop& loop) {
  SmallPtrSet<const Value*, 8> seen;
  for (SmallVector<const Value*> pending(phi.incoming_values()); !pending.empty();) {
    const Value* value = pending.pop_back_val();
    if (value == &phi) return true;
    if (loop.isLoopInvariant(value) || !seen.insert(value).second) continue;
    const Value* base = nullptr;
    const Value* step = nullptr;
    if (match(value, m_c_Add(m_Value(base), m_ZExtOrSExt(m_Value(step)))) && step->getType()->isIntegerTy(1))
      pending.push_back(base);
    else if (isa<SelectInst, FreezeInst>(value) ||
             (isa<PHINode>(value) && cast<PHINode>(value)->getParent() != loop.getHeader()))
      append_range(pending, cast<Instruction>(value)->operand_values());
  }
  return false;
}

/// Whether a value is, within the loop, nothing but what was last read from memory.
bool isLastSeen(const Value* value, const Loop& loop, SmallPtrSetImpl<const Value*>& seen) {
  if (loop.isLoopInvariant(value) || isa<LoadInst, AtomicCmpXchgInst>(value) || !seen.insert(value).second) return true;
  return isa<PHINode, BitCastInst, ExtractValueInst, FreezeInst>(value) &&
         all_of(cast<Instruction>(value)->operand_values(),
                [&](const Value* operand) { return isLastSeen(operand, loop, seen); });
}

/// What `value` is if `swap` succeeds, without casts of its bits.
const Value* afterSuccess(const Value* value, const AtomicCmpXchgInst& swap) {
  if (isa<BitCastInst, FreezeInst>(value)) return afterSuccess(cast<Instruction>(value)->getOperand(0), swap);
  return match(value, m_ExtractValue<0>(m_Specific(&swap))) ? afterSuccess(swap.getCompareOperand(), swap) : value;
}

/// The value of a condition, if it follows from the success of `swap`.
std::optional<bool> truthAfterSuccess(const Value* condition, const AtomicCmpXchgInst& swap) {
  condition = afterSuccess(condition, swap);
  if (match(condition, m_ExtractValue<1>(m_Specific(&swap)))) return true;
  if (const auto* comparison = dyn_cast<CmpInst>(condition);
      comparison != nullptr && comparison->isEquality() &&
      afterSuccess(comparison->getOperand(0), swap) == afterSuccess(comparison->getOperand(1), swap))
    return is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ}, comparison->getPredicate());
  const Value* left = nullptr;
  const Value* right = nullptr;
  if (match(condition, m_Not(m_Value(left)))) {
    const std::optional<bool> truth = truthAfterSuccess(left, swap);
    return truth ? std::optional(!*truth) : truth;
  }
  const bool isOr = match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
  if (!isOr && !match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))) return std::nullopt;
  const bool isDecided = truthAfterSuccess(left, swap) == isOr || truthAfterSuccess(right, swap) == isOr;
  return isDecided ? std::optional(isOr) : std::nullopt;
}

bool successLeaves(const AtomicCmpXchgInst& swap, const Loop& loop) {
  SmallPtrSet<const BasicBlock*, 8> seen;
  for (SmallVector<const BasicBlock*> pending{swap.getParent()}; !pending.empty();) {
    const Instruction* end = pending.pop_back_val()->getTerminator();
    const auto* branch = dyn_cast<BranchInst>(end);
    const std::optional<bool> truth =
        branch != nullptr && branch->isConditional() ? truthAfterSuccess(branch->getCondition(), swap) : std::nullopt;
    for (const auto [index, next] : enumerate(successors(end))) {
      if (truth == (index != 0) || !loop.contains(next)) continue;
      if (next == loop.getHeader()) return false;
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return true;
}

const Value* addressOf(const Instruction& access) { return MemoryLocation::get(&access).Ptr; }

bool isUpdate(const Instruction& instruction, std::initializer_list<AtomicRMWInst::BinOp> operations) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update != nullptr && is_contained(operations, update->getOperation());
}

bool mayBeSamePlace(const Instruction& one, const Instruction& other) {
  return &one != &other && getUnderlyingObject(addressOf(one)) == getUnderlyingObject(addressOf(other)) &&
         addressOf(one)->getPointerOffsetFrom(addressOf(other), one.getDataLayout()).value_or(0) == 0;
}

/// Whether it writes a constant or takes something away, as giving up a lock does.
bool resets(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return isa<Constant>(store->getValueOperand());
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) return isa<Constant>(swap->getNewValOperand());
  return isUpdate(instruction, {AtomicRMWInst::And, AtomicRMWInst::Sub, AtomicRMWInst::Xor}) ||
         (isUpdate(instruction, {AtomicRMWInst::Xchg}) && isa<Constant>(instruction.getOperand(1)));
}

/// If not, what `access` takes stays taken, and nobody can be waiting for it.
bool mayBeReleased(const Instruction& access) {
  return any_of(instructions(access.getFunction()), [&](const Instruction& other) {
    return resets(other) && mayBeSamePlace(other, access) && isPotentiallyReachable(&access, &other);
  });
}

/// Whether `source` decides a branch of the loop, or only an exit. Those of an inner loop that holds it do not count.
bool decides(const Instruction& source, const Loop& loop, const LoopInfo& loops, bool onlyExits) {
  SmallPtrSet<const User*, 16> seen;
  for (SmallVector<const Instruction*> pending{&source}; !pending.empty();) {
    const Instruction* value = pending.pop_back_val();
    const Loop* owner = loops.getLoopFor(value->getParent());
    if (isa<BranchInst, SwitchInst>(value) && (owner == &loop || !owner->contains(&source)) &&
        (!onlyExits || loop.isLoopExiting(value->getParent())))
      return true;
    for (const User* user : value->users())
      if (loop.contains(cast<Instruction>(user)) && seen.insert(user).second)
        pending.push_back(cast<Instruction>(user));
  }
  return false;
}

/// Whether a turn may only look, and where the last one did, as in waiting for each of a list of flags.
bool mayLookAgain(const Instruction& read, const Loop& loop) {
  const bool onlyLooks = isa<LoadInst>(read) || (isUpdate(read, {AtomicRMWInst::Add, AtomicRMWInst::Or}) &&
                                                 match(read.getOperand(1), m_Zero()));
  return onlyLooks && dependsOnNone(addressOf(read), loop, [&](const PHINode& phi) {
           return phi.getParent() == loop.getHeader() && !mayStay(phi, loop);
         });
}

/// Whether an instruction looks again and again, and can keep the loop going for ever.
bool polls(const Instruction& read, const Loop& loop, const LoopInfo& loops) {
  if (!staysPut(addressOf(read), loop) && !mayLookAgain(read, loop)) {  // A search for a free place.
    const bool takes = isa<AtomicCmpXchgInst>(read) || isUpdate(read, {AtomicRMWInst::Xchg});
    return takes && decides(read, loop, loops, true) && mayBeReleased(read);
  }
  if (isUpdate(read, {AtomicRMWInst::Add, AtomicRMWInst::Sub}) && !match(read.getOperand(1), m_Zero())) {
    // A counter moves on, unless the loop takes its step back.
    return decides(read, loop, loops, true) && anyInstruction(loop, [&](const Instruction& other) {
             return isa<AtomicRMWInst>(other) && mayBeSamePlace(other, read);
           });
  }
  return decides(read, loop, loops, loops.getLoopFor(read.getParent()) != &loop);
}

bool readsShared(const Instruction& instruction) {
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
         (instruction.isAtomic() || instruction.isVolatile()) &&
         !isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
}

}  // namespace

bool anyInstruction(const Loop& loop, function_ref<bool(const Instruction&)> predicate) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, predicate); });
}

bool isRetryLoop(const Loop& loop, const DominatorTree& dominators) {
  return loop.isInnermost() && loop.getLoopLatch() != nullptr &&
         anyInstruction(loop, [&](const Instruction& instruction) {
           const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
           SmallPtrSet<const Value*, 8> seen;
           return swap != nullptr && staysPut(swap->getPointerOperand(), loop) &&
                  !loop.isLoopInvariant(swap->getCompareOperand()) &&
                  isLastSeen(swap->getCompareOperand(), loop, seen) &&
                  dominators.dominates(swap->getParent(), loop.getLoopLatch()) &&
                  (successLeaves(*swap, loop) || !mayBeReleased(*swap));
         });
}

bool waitsForOthers(Function& function) {
  if (none_of(instructions(function), readsShared)) return false;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Instruction& instruction : make_filter_range(instructions(function), readsShared))
    for (const Loop* loop = loops.getLoopFor(instruction.getParent()); loop != nullptr; loop = loop->getParentLoop())
      if (polls(instruction, *loop, loops) && !isRetryLoop(*loop, dominators) && !anyInstruction(*loop, isBarrier))
        return true;
  return false;
}

}  // namespace tuff::cpu
