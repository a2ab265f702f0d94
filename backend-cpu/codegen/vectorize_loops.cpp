#include "backend-cpu/codegen/vectorize_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "backend-cpu/codegen/analysis/independent_loops.hpp"
#include "backend-cpu/codegen/choose_gang.hpp"
#include "backend-cpu/codegen/prepare/canonicalize_control_flow.hpp"
#include "backend-cpu/codegen/prepare/unroll.hpp"
#include "backend-cpu/codegen/prepare/widen_indices.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/widen/widen.hpp"
#include "backend-cpu/codegen/widen/widen_region.hpp"
#include "support/llvm-releases/evolution.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// With fewer, most lanes would be idle, and the loop runs as it is.
constexpr uint64_t leastTurns = 8;
constexpr uint64_t assumedTurns = 1024;
/// Bounds the time to compile.
constexpr size_t maxLoops = 8;

/// A loop whose body has been copied into a function.
struct Turns {
  Function* turn = nullptr;  ///< Takes `inputs`. Its global id is the number of the turn.
  SmallVector<Value*> inputs;
  Value* count = nullptr;
  uint64_t typicalCount = 0;
  BasicBlock* preheader = nullptr;
  BasicBlock* exit = nullptr;

  [[nodiscard]] SmallVector<Value*> inputsAndCount() const {
    return to_vector(concat<Value* const>(inputs, ArrayRef(count)));
  }
};

Function* createFunction(Module& module, ArrayRef<Value*> inputs, const Twine& name) {
  const auto types = map_to_vector(inputs, [](const Value* input) { return input->getType(); });
  return Function::Create(FunctionType::get(Type::getVoidTy(module.getContext()), types, false),
                          Function::InternalLinkage, name, module);
}

SmallVector<Value*> inputsOf(const Loop& loop, ArrayRef<Value*> steps) {
  SetVector<Value*> inputs;
  const auto note = [&](Value* value) {
    if (isa<Argument, Instruction>(value) && loop.isLoopInvariant(value)) inputs.insert(value);
  };
  for_each(steps, note);
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block) for_each(instruction.operand_values(), note);
  return to_vector(inputs);
}

/// `steps` has what each turn adds to each phi of the header.
Function* copyTurn(const Loop& loop, ArrayRef<Value*> inputs, ArrayRef<Value*> steps) {
  Function* turn = createFunction(*loop.getHeader()->getModule(), inputs, "turn");
  IRBuilder<> builder(BasicBlock::Create(turn->getContext(), "", turn));
  ValueToValueMapTy copies;
  for (const auto [input, parameter] : zip_equal(inputs, turn->args())) copies[input] = &parameter;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks()) copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", turn));
  remapInstructionsInBlocks(blocks, copies);

  CallInst* number = createQuery(builder, Primitive::GlobalId, 0);
  number->setMetadata(LLVMContext::MD_range,
                      MDBuilder(turn->getContext()).createRange(APInt(64, 0), APInt(64, smallIdLimit)));
  for (const auto [phi, step] : zip_equal(loop.getHeader()->phis(), steps)) {
    Value* start = MapValue(phi.getIncomingValueForBlock(loop.getLoopPreheader()), copies);
    Value* distance = builder.CreateMul(builder.CreateTrunc(number, step->getType()), MapValue(step, copies));
    replaceAndErase(cast<Instruction>(copies[&phi]), phi.getType()->isPointerTy()
                                                         ? builder.CreatePtrAdd(start, distance)
                                                         : builder.CreateAdd(start, distance));
  }
  builder.CreateBr(blocks.front());
  auto* last = cast<BasicBlock>(copies[loop.getExitingBlock()]);
  ReplaceInstWithInst(last->getTerminator(), ReturnInst::Create(turn->getContext()));
  EliminateUnreachableBlocks(*turn);
  return turn;
}

Turns takeTurns(const Loop& loop, ScalarEvolution& evolution) {
  Turns turns{.preheader = loop.getLoopPreheader(), .exit = loop.getExitBlock()};
  IRBuilder<> builder(turns.preheader->getTerminator());
  SCEVExpander expander = portable::expanderFor(evolution, "turn");
  const auto expand = [&](const SCEV* amount) {
    return expander.expandCodeFor(amount, nullptr, builder.GetInsertPoint());
  };
  SmallVector<Value*> steps;
  for (PHINode& phi : loop.getHeader()->phis())
    steps.push_back(expand(cast<SCEVAddRecExpr>(evolution.getSCEV(&phi))->getOperand(1)));
  turns.count = builder.CreateAdd(
      builder.CreateZExt(expand(evolution.getBackedgeTakenCount(&loop)), builder.getInt64Ty()), builder.getInt64(1));
  const uint64_t most = evolution.getSmallConstantMaxTripCount(&loop);
  turns.typicalCount = most != 0 ? std::min(most, assumedTurns) : assumedTurns;
  turns.inputs = inputsOf(loop, steps);
  turns.turn = copyTurn(loop, turns.inputs, steps);
  return turns;
}

/// The turns that are `left` count as the group, and each gang stands at its start.
void inlineGangs(Function& runner, ArrayRef<CallInst*> calls, Value* first, Value* left) {
  for (CallInst* call : calls) {
    Function* callee = call->getCalledFunction();
    InlineFunctionInfo unused;
    InlineFunction(*call, unused);
    callee->eraseFromParent();
  }
  for (const auto& [primitive, answer] :
       std::array<std::pair<Primitive, Value*>, 3>{{{Primitive::GlobalId, first},
                                                    {Primitive::LocalId, ConstantInt::get(first->getType(), 0)},
                                                    {Primitive::LocalSize, left}}})
    for (CallInst* query : callsOf(runner, primitive)) replaceAndErase(query, answer);
}

/// A function of the inputs and the count. It runs full gangs where it can, and single vectors elsewhere.
Function* createRunner(const Turns& turns, const WidenedRegion& widened, const Gang& gang) {
  Function* runner = createFunction(*turns.turn->getParent(), turns.inputsAndCount(), "turns");
  SmallVector<Value*> inputs(make_pointer_range(runner->args()));
  Value* count = inputs.pop_back_val();
  const auto createBlock = [&](const char* name) { return BasicBlock::Create(runner->getContext(), name, runner); };
  BasicBlock* entry = createBlock("entry");
  BasicBlock* header = createBlock("gang");
  BasicBlock* typical = createBlock("typical");
  BasicBlock* general = createBlock("general");
  BasicBlock* latch = createBlock("gang.done");
  BasicBlock* done = createBlock("done");
  IRBuilder<> builder(entry);
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  PHINode* first = builder.CreatePHI(count->getType(), 2);
  Value* left = builder.CreateNUWSub(count, first);
  MDNode* usually = MDBuilder(runner->getContext()).createBranchWeights(20, 1);
  builder.CreateCondBr(builder.CreateICmpUGE(left, builder.getInt64(gang.width())), typical, general, usually);
  builder.SetInsertPoint(typical);
  CallInst* fullGang = builder.CreateCall(widened.typical, inputs);
  builder.CreateCondBr(fullGang, latch, general, usually);
  builder.SetInsertPoint(general);
  CallInst* singleVector = builder.CreateCall(widened.general, inputs);
  builder.CreateBr(latch);
  builder.SetInsertPoint(latch);
  PHINode* step = builder.CreatePHI(count->getType(), 2);
  step->addIncoming(builder.getInt64(gang.width()), typical);
  step->addIncoming(builder.getInt64(gang.lanes), general);
  Value* next = builder.CreateNUWAdd(first, step);
  first->addIncoming(builder.getInt64(0), entry);
  first->addIncoming(next, latch);
  builder.CreateCondBr(builder.CreateICmpULT(next, count), header, done);
  ReturnInst::Create(runner->getContext(), done);

  inlineGangs(*runner, {fullGang, singleVector}, first, left);
  return runner;
}

void bypassLoop(const Turns& turns, Function& runner) {
  FoldSingleEntryPHINodes(turns.exit);
  Instruction* intoLoop = turns.preheader->getTerminator();
  IRBuilder<> builder(intoLoop);
  Value* isSuitable = builder.CreateAnd(builder.CreateICmpUGE(turns.count, builder.getInt64(leastTurns)),
                                        builder.CreateICmpULT(turns.count, builder.getInt64(smallIdLimit)));
  BasicBlock* bypass = BasicBlock::Create(runner.getContext(), "turns", turns.exit->getParent());
  ReplaceInstWithInst(intoLoop, BranchInst::Create(bypass, intoLoop->getSuccessor(0), isSuitable));
  builder.SetInsertPoint(bypass);
  builder.CreateCall(&runner, turns.inputsAndCount());
  builder.CreateBr(turns.exit);
}

bool vectorize(const Turns& turns, const Processor& processor, Toolchain& toolchain, Report* report) {
  Function& turn = *turns.turn;
  toolchain.run(turn, "adce");
  canonicalizeControlFlow(turn);
  if (turns.typicalCount < leastTurns || !fitsInLanes(turn)) return false;
  const VariantRequest request{
      .processor = processor, .effort = Effort::Full, .typicalGroup = {turns.typicalCount, 1, 1}};
  const Gang gang = chooseGang({&turn, &turn}, request, toolchain).gang;
  if (gang.lanes == 1) return false;
  unrollRowWalks(turn, gang, toolchain);
  widenIndices(turn, gang);
  if (report != nullptr) report->addLoop(*turns.exit->getSinglePredecessor(), turn, gang, toolchain.analyses());
  bypassLoop(turns, *createRunner(turns, widenRegion(turn, gang, {}, true, toolchain), gang));
  return true;
}

}  // namespace

bool vectorizeLoops(Function& kernel, const Processor& processor, Toolchain& toolchain, Report* report) {
  FunctionAnalysisManager& analyses = toolchain.analyses();
  SmallVector<Turns> found;
  for (const Loop* loop : independentLoops(kernel, analyses))
    if (found.size() < maxLoops) found.push_back(takeTurns(*loop, analyses.getResult<ScalarEvolutionAnalysis>(kernel)));
  toolchain.adopt(*kernel.getParent());
  bool changed = false;
  for (const Turns& turns : found) {
    changed |= vectorize(turns, processor, toolchain, report);
    toolchain.forget();
    turns.turn->eraseFromParent();
  }
  return changed;
}

}  // namespace tuff::cpu
