#include "backend-cpu/codegen/widen/access_groups.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr int64_t maxGroupLength = 16;
/// Narrow fields that lie far from other lanes' are transposed as words.
constexpr int64_t maxNarrowGroupLength = 32;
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

/// In bytes, from a group's anchor, if it is constant and small.
std::optional<int64_t> distanceFrom(const AccessGroup& group, Instruction& access, ScalarEvolution& evolution) {
  Value* anchorAddress = group.address();
  if (!isa<LoadInst, StoreInst>(access) || anchorAddress->getType() != addressOf(access)->getType())
    return std::nullopt;
  const auto* distance = dyn_cast<SCEVConstant>(
      evolution.getMinusSCEV(evolution.getSCEV(addressOf(access)), evolution.getSCEV(anchorAddress)));
  if (distance == nullptr || distance->getAPInt().abs().ugt(INT16_MAX)) return std::nullopt;
  return distance->getAPInt().getSExtValue();
}

/// Bytes at a distance from a group's anchor.
struct Reach {
  int64_t first;
  int64_t end;

  [[nodiscard]] bool overlaps(const Reach& other) const { return first < other.end && other.first < end; }
};

Reach reachOf(const AccessGroup& group) {
  const int64_t size = elementSize(*group.anchor);
  return {group.leastOffset * size, (group.greatestOffset + 1) * size};
}

struct OpenGroup {
  AccessGroup* group;
  SmallVector<Reach, 4> overwritten;  ///< Since the anchor of a group of loads.
};

bool tryJoin(const OpenGroup& open, Instruction& access, const Shapes& shapes, ScalarEvolution& evolution) {
  AccessGroup& group = *open.group;
  const int64_t size = elementSize(access);
  Value* anchorAddress = group.address();
  if (group.anchor->getOpcode() != access.getOpcode() || elementSize(*group.anchor) != size ||
      shapes.exact(anchorAddress) != shapes.exact(addressOf(access)))
    return false;
  const std::optional<int64_t> distance = distanceFrom(group, access, evolution);
  if (!distance || *distance % size != 0 ||
      any_of(open.overwritten, [&](const Reach& bytes) { return bytes.overlaps({*distance, *distance + size}); }))
    return false;

  const int64_t offset = *distance / size;
  const int64_t least = std::min(group.leastOffset, offset);
  const int64_t greatest = std::max(group.greatestOffset, offset);
  const int64_t growth = greatest - least + 1 - group.length();
  const Stride stride = shapes.likely(anchorAddress)[Lanes];
  const bool isFar = !stride || std::abs(*stride / size) > 2 * maxNarrowGroupLength;
  const int64_t longest = size < 4 && isFar ? maxNarrowGroupLength : maxGroupLength;
  const int64_t limit = stride ? std::min(longest, std::abs(*stride / size)) : longest;
  if (greatest - least >= limit || (isa<StoreInst>(access) ? growth != 1 : growth > maxLoadGap + 1)) return false;

  const int64_t shift = isa<StoreInst>(access) ? offset : 0;
  if (isa<StoreInst>(access)) group.anchor = &access;
  group.members.push_back({&access, offset});
  for (AccessGroup::Member& member : group.members) member.offset -= shift;
  group.leastOffset = least - shift;
  group.greatestOffset = greatest - shift;
  return true;
}

/// Whether the group can still take members after this instruction. An update in place, field by field, lets it.
/// `joined` is the instruction's own group: all of a group of stores happens at its latest member.
bool staysOpen(OpenGroup& open, Instruction& instruction, const AccessGroup* joined, ScalarEvolution& evolution,
               AAResults& aliases) {
  const AccessGroup& group = *open.group;
  if (isa<LoadInst>(group.anchor) && !instruction.mayWriteToMemory()) return true;
  const auto place = MemoryLocation::getBeforeOrAfter(group.address(), group.anchor->getAAMetadata());
  if (!isModOrRefSet(aliases.getModRefInfo(&instruction, place))) return true;

  const std::optional<int64_t> distance = distanceFrom(group, instruction, evolution);
  if (!distance || instruction.isAtomic() || instruction.isVolatile() || elementSize(instruction) == 0) return false;
  const Reach own =
      joined != nullptr && isa<StoreInst>(instruction) ? reachOf(*joined) : Reach{0, elementSize(instruction)};
  const Reach touched{*distance + own.first, *distance + own.end};
  if (isa<StoreInst>(group.anchor)) return !touched.overlaps(reachOf(group));
  open.overwritten.push_back(touched);
  return open.overwritten.size() <= maxGroupLength;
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
  SmallVector<OpenGroup, maxOpenGroups> open;
  for (Instruction& instruction : block) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    const AccessGroup* joined = nullptr;
    if (isCandidate(instruction, shapes)) {
      auto* const found =
          find_if(open, [&](const OpenGroup& each) { return tryJoin(each, instruction, shapes, evolution); });
      joined = (found != open.end() ? *found : open.emplace_back(OpenGroup{&groups_.emplace_back(instruction)})).group;
    }
    erase_if(open, [&](OpenGroup& each) {
      return each.group != joined && !staysOpen(each, instruction, joined, evolution, aliases);
    });
    if (open.size() > maxOpenGroups) open.erase(open.begin());
  }
}

}  // namespace tuff::cpu
