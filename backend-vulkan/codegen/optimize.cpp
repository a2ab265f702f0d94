// The steps that are made of LLVM's own passes, and the costs that guide them.
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Passes/PassBuilder.h>

#include "backend-vulkan/codegen/passes.hpp"
#include "compiler/builtins/address_space.hpp"
#include "support/error.hpp"
#include "support/llvm-releases/ir.hpp"
#include "support/llvm-releases/irreducible_loops.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

bool mayOverlap(unsigned firstSpace, unsigned secondSpace) {
  return firstSpace == secondSpace || firstSpace == address_space::Generic || secondSpace == address_space::Generic;
}

/// What GPUs have in common. The public functions are not static, since they are virtual in newer releases of LLVM.
class GpuCosts : public TargetTransformInfoImplCRTPBase<GpuCosts> {
 public:
  explicit GpuCosts(const DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  bool hasBranchDivergence(const Function* /*function*/) const { return true; }
  [[nodiscard]] unsigned getFlatAddressSpace() const { return address_space::Generic; }
  [[nodiscard]] bool shouldBuildLookupTables() const { return false; }
  [[nodiscard]] bool addrspacesMayAlias(unsigned first, unsigned second) const { return mayOverlap(first, second); }

  bool isLegalAddressingMode(Type* /*type*/, GlobalValue* /*variable*/, int64_t offset, bool /*hasBase*/, int64_t scale,
                             unsigned /*addressSpace*/, Instruction* /*access*/ = nullptr,
                             int64_t /*scalableOffset*/ = 0) const {
    return isInt<24>(offset) && (scale == 0 || scale == 1);
  }

  /// A private array that is indexed by constants alone becomes registers, which is worth much code. Other loops
  /// gain from unrolling only if that puts several slow loads in flight.
  void getUnrollingPreferences(Loop* loop, ScalarEvolution& /*evolution*/, TTI::UnrollingPreferences& preferences,
                               OptimizationRemarkEmitter* /*remarks*/) const {
    preferences.Threshold = indexesPrivateArray(*loop) ? 4000 : 400;
    if (!loop->isInnermost() || !waitsForGlobalMemory(*loop)) return;
    preferences.Runtime = true;
    preferences.PartialThreshold = 300;
    preferences.MaxCount = preferences.DefaultUnrollRuntimeCount = 4;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  static bool waitsForGlobalMemory(const Loop& loop) {
    bool loads = false;
    for (const BasicBlock* block : loop.blocks()) {
      if (any_of(*block, isBarrier)) return false;
      for (const Instruction& instruction : *block)
        if (const auto* load = dyn_cast<LoadInst>(&instruction))
          loads |= load->getPointerAddressSpace() == address_space::Global;
    }
    return loads;
  }

  static bool indexesPrivateArray(const Loop& loop) {
    return any_of(loop.blocks(), [&](const BasicBlock* block) {
      return any_of(*block, [&](const Instruction& instruction) {
        if (!isa<GetElementPtrInst>(instruction) || loop.hasLoopInvariantOperands(&instruction)) return false;
        const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(&instruction));
        return array &&
               array->getAllocationSize(array->getDataLayout()).value_or(TypeSize::getFixed(0)) <= registerBytes;
      });
    });
  }

  static constexpr uint64_t registerBytes = 1024;
};

/// Memory in different address spaces is disjoint. Constant memory may be global memory too, but is never written.
struct AddressSpaceAliasing : AnalysisInfoMixin<AddressSpaceAliasing> {
  class Result : public AAResultBase {
   public:
    static AliasResult alias(const MemoryLocation& first, const MemoryLocation& second, AAQueryInfo& /*query*/,
                             const Instruction* /*context*/) {
      return mayOverlap(spaceOf(first.Ptr), spaceOf(second.Ptr)) ? AliasResult::MayAlias : AliasResult::NoAlias;
    }
    static ModRefInfo getModRefInfoMask(const MemoryLocation& location, AAQueryInfo& /*query*/, bool /*ignoreLocals*/) {
      return spaceOf(location.Ptr) == address_space::Constant ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
    }
  };
  static Result run(Function& /*function*/, FunctionAnalysisManager& /*analyses*/) { return Result(); }
  static inline AnalysisKey Key;
};

void runPasses(Function& function, const Twine& pipeline) {
  LoopAnalysisManager loopAnalyses;
  FunctionAnalysisManager analyses;
  CGSCCAnalysisManager callAnalyses;
  ModuleAnalysisManager moduleAnalyses;
  PassBuilder builder;

  TargetLibraryInfoImpl noLibrary{Triple()};
  noLibrary.disableAllFunctions();
  analyses.registerPass([&] { return TargetLibraryAnalysis(noLibrary); });
  analyses.registerPass([] {
    return TargetIRAnalysis(
        [](const Function& kernel) { return portable::describeTarget<GpuCosts>(kernel.getDataLayout()); });
  });
  analyses.registerPass([] { return AddressSpaceAliasing(); });
  analyses.registerPass([&] {
    AAManager aliasing = builder.buildDefaultAAPipeline();
    aliasing.registerFunctionAnalysis<AddressSpaceAliasing>();
    return aliasing;
  });
  builder.registerLoopAnalyses(loopAnalyses);
  builder.registerFunctionAnalyses(analyses);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.crossRegisterProxies(loopAnalyses, analyses, callAnalyses, moduleAnalyses);

  FunctionPassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline.str()))
    fail(CL_OUT_OF_RESOURCES, "{}", toString(std::move(error)));
  passes.run(function, analyses);
}

// Merging nested loops could move a barrier into a divergent one.
constexpr StringLiteral simplify = "instcombine<no-verify-fixpoint>,simplifycfg<keep-loops>";

}  // namespace

void optimize(Function& function) {
  runPasses(function, simplify +
                          ",correlated-propagation,"
                          "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>)," +
                          simplify +
                          ","
                          "loop(indvars,loop-deletion,loop-unroll-full),"
                          "sroa<modify-cfg>,infer-address-spaces,gvn,sccp," +
                          simplify +
                          ","
                          "loop-unroll<O3>,sroa<modify-cfg>,dse,adce," +
                          simplify +
                          ","
                          // Neighbouring accesses come to share one address, and then merge.
                          "separate-const-offset-from-gep,early-cse<memssa>,loop-mssa(licm<allowspeculation>),"
                          "infer-alignment,load-store-vectorizer");
}

void cleanUp(Function& function) { runPasses(function, "sroa<modify-cfg>,early-cse," + simplify); }

void simplifyControlFlow(Function& function) {
  portable::prepareIrreducibleLoops(function);
  // The first loop-simplify may split a loop in two, which gives the inner one new exits.
  runPasses(function, "lower-switch,fix-irreducible,loop-simplify,unify-loop-exits,loop-simplify");
}

void removeRedundancy(Function& function) { runPasses(function, "early-cse,bdce"); }

}  // namespace tuff::vulkan
