#include "backend-cpu/codegen/widen/access_groups.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr int64_t maxGroupLength = 16;
constexpr int64_t maxLoadGap = 3;
/// Bounds the search, which is otherwise quadratic in the size of a block.
constexpr size_t maxOpenGroups = 16;

Value* addressOf(Instruction& access) { return getLoadStorePointerOperand(&access); }

bool isCandidate(Instruction& access, const Shapes& shapes) {
  if (!isa<LoadInst, StoreInst>(access) || access.isAtomic() || access.isVolatile() ||
      getLoadStoreType(&access)->isPointerTy())
    return false;
  const Stride stride = shapes.likely(addressOf(access))[Lanes];
  const int64_t size = elementSize(access);
  return size != 0 && (!stride || *stride > size || *stride < -size);
}

bool tryJoin(AccessGroup& group, Instruction& access, const Shapes& shapes, ScalarEvolution& evolution) {
  const int64_t size = elementSize(access);
  Value* anchorAddress = addressOf(*group.anchor);
  if (group.anchor->getOpcode() != access.getOpcode() || elementSize(*group.anchor) != size ||
      anchorAddress->getType() != addressOf(access)->getType() ||
      shapes.exact(anchorAddress) != shapes.exact(addressOf(access)))
    return false;
  const auto* distance = dyn_cast<SCEVConstant>(
      evolution.getMinusSCEV(evolution.getSCEV(addressOf(access)), evolution.getSCEV(anchorAddress)));
  if (distance == nullptr || distance->getAPInt().abs().ugt(maxGroupLength * size) ||
      distance->getAPInt().srem(size) != 0)
    return false;

  const int64_t offset = distance->getAPInt().getSExtValue() / size;
  const int64_t least = std::min(group.leastOffset, offset);
  const int64_t greatest = std::max(group.greatestOffset, offset);
  const int64_t growth = greatest - least + 1 - group.length();
  const Stride stride = shapes.likely(anchorAddress)[Lanes];
  const int64_t limit = stride ? std::min(maxGroupLength, std::abs(*stride / size)) : maxGroupLength;
  if (greatest - least >= limit || (isa<StoreInst>(access) ? growth != 1 : growth > maxLoadGap + 1)) return false;

  const int64_t shift = isa<StoreInst>(access) ? offset : 0;
  if (isa<StoreInst>(access)) group.anchor = &access;
  group.members.push_back({&access, offset});
  for (AccessGroup::Member& member : group.members) member.offset -= shift;
  group.leastOffset = least - shift;
  group.greatestOffset = greatest - shift;
  return true;
}

bool interferes(const Instruction& instruction, const AccessGroup& group, AAResults& aliases) {
  if (isa<LoadInst>(group.anchor) && !instruction.mayWriteToMemory()) return false;
  const auto place = MemoryLocation::getBeforeOrAfter(addressOf(*group.anchor), group.anchor->getAAMetadata());
  return isModOrRefSet(aliases.getModRefInfo(&instruction, place));
}

}  // namespace

Type* accessedType(const Instruction& access) {
  return isa<StoreInst>(access) ? access.getOperand(0)->getType() : access.getType();
}

unsigned elementSize(const Instruction& access) {
  Type* type = accessedType(access);
  if (!VectorType::isValidElementType(type)) return 0;
  const uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  return bits >= 8 && bits <= 64 && isPowerOf2_64(bits) ? bits / 8 : 0;
}

AccessGroups::AccessGroups(Function& function, const Shapes& shapes, FunctionAnalysisManager& analyses) {
  for (BasicBlock& block : function)
    if (count_if(block, [&](Instruction& access) { return isCandidate(access, shapes); }) > 1)
      search(block, shapes, analyses);
  for (const AccessGroup& group : groups_)
    for (const AccessGroup::Member& member : group.members) groupOf_[member.access] = &group;
}

void AccessGroups::search(BasicBlock& block, const Shapes& shapes, FunctionAnalysisManager& analyses) {
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(*block.getParent());
  AAResults& aliases = analyses.getResult<AAManager>(*block.getParent());
  SmallVector<AccessGroup*> open;
  for (Instruction& instruction : block) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    const AccessGroup* joined = nullptr;
    if (isCandidate(instruction, shapes)) {
      auto* const found =
          find_if(open, [&](AccessGroup* group) { return tryJoin(*group, instruction, shapes, evolution); });
      joined = found != open.end() ? *found : open.emplace_back(&groups_.emplace_back(instruction));
    }
    erase_if(open,
             [&](const AccessGroup* group) { return group != joined && interferes(instruction, *group, aliases); });
    if (open.size() > maxOpenGroups) open.erase(open.begin());
  }
}

}  // namespace tuff::cpu
