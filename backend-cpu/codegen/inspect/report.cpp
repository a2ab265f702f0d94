#include "backend-cpu/codegen/inspect/report.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/inspect/source_place.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/memory.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

const char* memoryOf(const Value* address) {
  switch (spaceOf(address)) {
    case address_space::Private:  return "private";
    case address_space::Global:   return "global";
    case address_space::Constant: return "constant";
    case address_space::Local:    return "local";
    default:                      return "generic";
  }
}

std::string patternOf(Instruction& access, const Shapes& shapes, const AccessGroups& groups) {
  if (!canWidenAccess(shapes, access)) return "lane by lane";
  const AccessGroup* group = groups.find(access);
  const unsigned length = group != nullptr ? group->length() : 1;
  const Value* address = getLoadStorePointerOperand(group != nullptr ? group->anchor : &access);
  const Stride stride = shapes.likely(address)[Lanes];
  const char* fallback = isa<LoadInst>(access) ? "gather" : "scatter";
  if (!stride) return fallback;
  const unsigned size = elementSize(access);
  if (*stride != 0 && !isDenseEnough(*stride, size, length))
    return fmt::format("{}, lanes {} bytes apart", fallback, std::abs(*stride));
  const std::string pattern = *stride == 0                         ? "one address for all lanes"
                              : std::abs(*stride) == size * length ? "contiguous"
                                                                   : fmt::format("strided by {} bytes", *stride);
  return shapes.isConditional(address) ? fmt::format("{} if a run-time test allows, else {}", pattern, fallback)
                                       : pattern;
}

/// Empty for what the author has not written, and for what is simply done in vectors.
std::string describeMemoryUse(Instruction& instruction, const Shapes& shapes, const AccessGroups& groups) {
  if (const Value* address = getLoadStorePointerOperand(&instruction)) {
    const std::optional<Primitive> origin = primitiveOf(getUnderlyingObject(address));
    if (origin == Primitive::CurrentState || origin == Primitive::NextState) return "";
    return fmt::format("{} {}: {}", memoryOf(address), instruction.getOpcodeName(),
                       patternOf(instruction, shapes, groups));
  }
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return fmt::format(
        "{} atomic: {}", memoryOf(update->getPointerOperand()),
        shapes.exact(update->getPointerOperand()).isUniform(Lanes) ? "one address for all lanes" : "lane by lane");
  const bool isSerial = isa<AtomicCmpXchgInst>(instruction) ||
                        (isa<CallInst>(instruction) && !primitiveOf(&instruction) && instruction.mayWriteToMemory());
  return isSerial ? "lane by lane" : "";
}

const char* describeBranch(const BasicBlock& block, const Divergence& divergence) {
  const Loop* loop = divergence.loops().getLoopFor(&block);
  const bool leavesLoop = loop != nullptr && loop->isLoopExiting(&block);
  if (!divergence.hasDivergentBranch(&block)) return leavesLoop ? "loop exit: uniform" : "branch: uniform";
  return leavesLoop ? "loop exit: divergent, lanes wait for the slowest" : "branch: divergent, runs under a mask";
}

}  // namespace

void Report::add(Function& region, const Gang& gang, FunctionAnalysisManager& analyses) {
  if (gang.lanes == 1) return;
  const Divergence divergence(region, Lattice::ofGang(gang));
  const AccessGroups groups(region, divergence.shapes(), analyses);
  for (Instruction& instruction : instructions(region)) {
    if (const auto* branch = dyn_cast<BranchInst>(&instruction); branch != nullptr && branch->isConditional())
      remark(instruction, describeBranch(*branch->getParent(), divergence));
    else if (instruction.mayReadOrWriteMemory())
      remark(instruction, describeMemoryUse(instruction, divergence.shapes(), groups));
  }
}

void Report::addLoop(const BasicBlock& exiting, Function& turn, const Gang& gang, FunctionAnalysisManager& analyses) {
  remark(*exiting.getTerminator(),
         fmt::format("loop: vectorised across turns: {} lanes x {} vectors", gang.lanes, gang.vectors));
  add(turn, gang, analyses);
}

void Report::remark(const Instruction& instruction, const std::string& text) {
  const DILocation* place = instruction.getDebugLoc();
  if (place != nullptr && place->getLine() != 0 && !text.empty())
    remarks_.emplace(fileOf(*place), place->getLine(), place->getColumn(), text);
}

std::string Report::text(StringRef kernel, const Gang& gang) const {
  std::string text =
      fmt::format("kernel '{}': {}: {}\n", kernel.str(),
                  gang.lanes > 1 ? "vectorised across work-items" : "not vectorised across work-items", describe(gang));
  for (const auto& [file, line, column, remark] : remarks_)
    text += fmt::format("{}:{}:{}: {}\n", file, line, column, remark);
  return text;
}

}  // namespace tuff::cpu
