// The pipeline from a prepared kernel to machine code, and the reasons for its order.
#include "backend-cpu/codegen/generate.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/codegen/analysis/racing_loads.hpp"
#include "backend-cpu/codegen/choose_gang.hpp"
#include "backend-cpu/codegen/fence_shuffles.hpp"
#include "backend-cpu/codegen/groups/defer_atomics.hpp"
#include "backend-cpu/codegen/groups/entry.hpp"
#include "backend-cpu/codegen/groups/forward_local_memory.hpp"
#include "backend-cpu/codegen/groups/relax_atomics.hpp"
#include "backend-cpu/codegen/groups/skip_idle_atomics.hpp"
#include "backend-cpu/codegen/inspect/dump.hpp"
#include "backend-cpu/codegen/inspect/inspect.hpp"
#include "backend-cpu/codegen/inspect/report.hpp"
#include "backend-cpu/codegen/lower_elementwise.hpp"
#include "backend-cpu/codegen/order_clock_reads.hpp"
#include "backend-cpu/codegen/prepare/alias_scopes.hpp"
#include "backend-cpu/codegen/prepare/canonicalize_control_flow.hpp"
#include "backend-cpu/codegen/prepare/expand_block_moves.hpp"
#include "backend-cpu/codegen/prepare/regroup.hpp"
#include "backend-cpu/codegen/prepare/relax_alignment.hpp"
#include "backend-cpu/codegen/prepare/serial_loops.hpp"
#include "backend-cpu/codegen/prepare/specialize.hpp"
#include "backend-cpu/codegen/prepare/split_vectors.hpp"
#include "backend-cpu/codegen/prepare/streaming_stores.hpp"
#include "backend-cpu/codegen/prepare/unroll.hpp"
#include "backend-cpu/codegen/prepare/widen_counters.hpp"
#include "backend-cpu/codegen/prepare/widen_indices.hpp"
#include "backend-cpu/codegen/primitives.hpp"
#include "backend-cpu/codegen/promote_half.hpp"
#include "backend-cpu/codegen/vectorize_loops.hpp"
#include "backend-cpu/codegen/widen/widen.hpp"
#include "backend-cpu/codegen/widen/widen_region.hpp"
#include "support/error.hpp"
#include "support/serialize.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

// While barriers exist, no pass may merge loops, thread jumps or unswitch: each could move one into divergent code.
constexpr const char* combine = "instcombine<no-verify-fixpoint>,simplifycfg<keep-loops>";
constexpr const char* optimizeLoops =
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),loop(indvars,loop-deletion)";
/// Carries what one turn stores to the next turn's load. Merging other values would turn strides into phis.
constexpr const char* reuseLoads = "gvn<no-pre;load-pre>";
constexpr const char* afterUnrolling = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg<keep-loops>";
constexpr const char* afterWidening = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
constexpr const char* hoist = "loop-mssa(licm)";
constexpr const char* thoroughly = "gvn,instcombine<no-verify-fixpoint>,simplifycfg,adce";
/// A gang of one lane leaves the vector units to the kernel's own loops and straight-line code.
constexpr const char* vectorizeWithin = "loop-vectorize,slp-vectorizer,instcombine<no-verify-fixpoint>,simplifycfg";

constexpr unsigned maxUnrollRounds = 4;
// Moving code out of loops takes quadratic time, which a launch that waits is spared past these sizes.
constexpr unsigned maxHoistedLoops = 100;
constexpr unsigned maxHoistedInstructions = 10'000;

/// A larger kernel takes seconds to vectorise and optimise, which a small launch does not wait for.
constexpr unsigned maxQuickInstructions = 20'000;

unsigned loopCount(Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return backEdges.size();
}

/// Unoptimised code may give each value a place of its own there.
bool valuesFitOnStack(Function& function) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(function))
    if (instruction.getType()->isSized()) bytes += function.getDataLayout().getTypeAllocSize(instruction.getType());
  return bytes < stackSize / 2;
}

class Pipeline {
 public:
  Pipeline(PreparedKernel prepared, const VariantRequest& request, bool reports)
      : prepared_(std::move(prepared)),
        module_(*prepared_.module),
        kernel_(prepared_.function),
        request_(request),
        statedLocalSize_(request.assumptions.localSize),
        toolchain_(Toolchain::of(request.processor)),
        reports_(reports) {}
  ~Pipeline() { toolchain_.forget(); }

  /// Leaves the finished entry point in the module.
  VariantCode run() {
    toolchain_.adopt(module_);
    const bool keepsDebugInfo = prepareInspection(prepared_, request_.inspection, toolchain_);
    if (prepared_.info.usesSubGroups) fitToSubGroups();
    if (request_.mergedGroup[0] != 0) mergeSmallGroups();
    std::vector<ArgumentField> integerFields = specialize(*kernel_, prepared_.info, request_.assumptions);
    for (Function& function : module_)
      settleFloatingPoint(function, request_.processor.fusedMultiplyAdd);  // Before anything that differs by variant.
    isCrude_ = request_.effort == Effort::Quick && request_.inspection == Inspection::None && subGroupSize_ == 0 &&
               kernel_->getInstructionCount() > maxQuickInstructions && valuesFitOnStack(*kernel_);
    if (isCrude_) request_.effort = Effort::Scalar;
    optimizeWorkItem();
    chooseForm();
    code_.profile.integerFields = std::move(integerFields);
    fitToGang();
    Function& entry = *buildEntry();
    if (!keepsDebugInfo) StripDebugInfo(module_);
    finish(entry);
    lowerElementwise(module_);
    orderClockReads(module_);
    for (Function& function : definedFunctions()) {
      promoteHalf(function);
      fenceShuffles(function, request_.processor.vectorBytes);
    }
    return code_;
  }

  Bytes emit() { return toolchain_.emit(module_, emission(false)); }

  std::string list(Listing listing) {
    if (listing == Listing::Report) return report_.text(prepared_.info.name, code_.gang);
    std::string text = fmt::format("{} {}\n", listing == Listing::Llvm ? ';' : '#', describe(code_.gang));
    if (listing == Listing::Llvm)
      raw_string_ostream(text) << module_;
    else
      text += asText(toolchain_.emit(*CloneModule(module_), emission(true)));
    return text;
  }

 private:
  [[nodiscard]] Emission emission(bool asAssembly) const {
    const CodeGenOptLevel level = isCrude_                          ? CodeGenOptLevel::None
                                  : request_.effort != Effort::Full ? CodeGenOptLevel::Less
                                                                    : CodeGenOptLevel::Default;
    return {asAssembly, level, hoists_};
  }

  void unroll(const UnrollPolicy& policy) {
    for (unsigned round = 0; round < maxUnrollRounds && loopCount(*kernel_) != 0; ++round) {
      toolchain_.run(*kernel_, "loop-simplify,lcssa");
      if (!unrollLoops(*kernel_, policy, toolchain_.analyses())) return;
      toolchain_.run(*kernel_, afterUnrolling);
    }
  }

  void fitToSubGroups() {
    const uint32_t size =
        prepared_.info.requiredSubGroupSize != 0 ? prepared_.info.requiredSubGroupSize : defaultSubGroupSize;
    flattenGroup(*kernel_, statedLocalSize_);
    if (!resolveSubGroups(*kernel_, size)) subGroupSize_ = size;
    code_.scratch.flattensGroup = true;
    request_.assumptions.localSize = flattened(statedLocalSize_);
    request_.typicalGroup = flattened(request_.typicalGroup);
  }

  void mergeSmallGroups() {
    if (localSize_[0] == 0 || !callsOf(*kernel_, Primitive::Barrier).empty()) return;
    mergeGroups(*kernel_, localSize_);
    code_.mergesGroups = true;
    request_.assumptions.localSize = statedLocalSize_ = {};
    request_.typicalGroup = request_.mergedGroup;
  }

  void optimizeWorkItem() {
    relaxBufferAlignment(*kernel_);
    toolchain_.run(*kernel_, combine);
    expandBlockMoves(*kernel_);  // After combining, which reads a copy of a constant array from the original.
    markAliasScopes(*kernel_, request_.assumptions.distinctArguments);  // Before LICM keeps sums in registers.
    const unsigned loops = loopCount(*kernel_);
    if (loops == 0 || (isAwaited_ && loops > maxHoistedLoops))
      return toolchain_.run(*kernel_, "sroa,early-cse<memssa>");
    toolchain_.run(*kernel_, optimizeLoops);
    if (request_.effort >= Effort::Fitting) toolchain_.run(*kernel_, reuseLoads);
    toolchain_.run(*kernel_, afterUnrolling);
    unroll({.smallLoops = request_.effort >= Effort::Fitting});
    if (!request_.assumptions.hasSmallBuffers) return;
    toolchain_.run(*kernel_, "loop-simplify");
    if (widenCounters(*kernel_, toolchain_.analyses())) toolchain_.run(*kernel_, "early-cse,adce");
  }

  /// Decides on the gang, and keeps the form of the kernel that it needs.
  void chooseForm() {
    canonicalize(*kernel_, toolchain_);
    KernelForms forms{kernel_, kernel_, subGroupSize_};
    if ((request_.effort != Effort::Scalar || subGroupSize_ != 0) && usesVectorTypes(*kernel_)) {
      ValueToValueMapTy copies;
      forms.withComponents = CloneFunction(kernel_, copies);
      splitVectors(*forms.withComponents, toolchain_);
      canonicalize(*forms.withComponents, toolchain_);
    }
    Function* components = forms.withComponents;
    if (!fitsInLanes(*components)) forms.withComponents = nullptr;
    const GangChoice choice = chooseGang(forms, request_, toolchain_);
    code_.gang = choice.gang;
    code_.effort = request_.effort = choice.effort;
    code_.profile = choice.profile;
    toolchain_.forget();
    if (components == kernel_) return;
    if (code_.gang.lanes > 1) std::swap(kernel_, components);
    components->eraseFromParent();
  }

  void fitToGang() {
    if (code_.gang.isWholeGroup) {
      unroll({.smallLoops = true, .barrierLoops = true});
      canonicalize(*kernel_, toolchain_);
    }
    if (code_.gang.lanes > 1 && request_.effort == Effort::Full) {
      unrollRowWalks(*kernel_, code_.gang, toolchain_);
      chooseStreaming(*kernel_, request_, code_);
    }
    // Last, since combining would narrow the arithmetic again.
    if (code_.gang.size() > 1) widenIndices(*kernel_, code_.gang);
  }

  Function* buildEntry() {
    const Gang& gang = code_.gang;
    code_.scratch.slotsSpanGroup = !gang.isWholeGroup && !callsOf(*kernel_, Primitive::Barrier).empty();
    if (code_.scratch.slotsSpanGroup) markRacingLoads(*kernel_, request_.assumptions.distinctArguments);
    code_.scratch.localVariableBytes = placeLocalVariables(*kernel_);
    const SmallVector<Tally> tallies =
        request_.effort == Effort::Full && !gang.hasSerialLoops
            ? deferAtomics(*kernel_, request_.assumptions.distinctArguments, code_.scratch.localVariableBytes)
            : SmallVector<Tally>();
    skipIdleAtomics(*kernel_);
    if (request_.effort == Effort::Full && gang.size() == 1 && request_.inspection == Inspection::None &&
        vectorizeLoops(*kernel_, request_.processor, toolchain_, reports_ ? &report_ : nullptr))
      canonicalize(*kernel_, toolchain_);
    if (gang.hasSerialLoops) outlineDivergentLoops(*kernel_, gang);
    if (gang.size() > 1) outlineRetryLoops(*kernel_);

    Slots slots(gang, localSize_, code_.scratch.slotsSpanGroup);
    placePrivateVariables(*kernel_, slots);  // Before splitting, which would save the addresses of variables.
    toolchain_.run(*kernel_, "dce");

    SplitKernel split{.regions = {{.function = kernel_, .mayReturn = true}}};
    if (code_.scratch.slotsSpanGroup) {
      canonicalize(*kernel_, toolchain_);  // Outlining a loop with several exits leaves a switch.
      split = splitAtBarriers(*kernel_, localSize_, slots);
      kernel_->eraseFromParent();
    }
    code_.scratch.bytesPerSlot = slots.bytesPerSlot();

    SmallVector<WidenedRegion> widened;
    for (const Region& region : split.regions) widened.push_back(vectorize(*region.function));
    Function* entry = createEntry(module_, {prepared_.info, split, widened, gang, statedLocalSize_, code_.scratch});
    applyTallies(*entry, tallies, prepared_.info);
    toolchain_.forget();
    for (const Region& region : split.regions) region.function->eraseFromParent();
    return entry;
  }

  WidenedRegion vectorize(Function& region) {
    if (code_.scratch.slotsSpanGroup) toolchain_.run(region, "early-cse,dce");
    canonicalize(region, toolchain_);  // A region that starts within a loop may be irreducible.
    if (reports_) report_.add(region, code_.gang, toolchain_.analyses());
    return widenRegion(region, code_.gang, localSize_, request_.effort == Effort::Full, toolchain_);
  }

  void finish(Function& entry) {
    for (Function& function : module_) relaxGroupAtomics(function);
    if (code_.streamsStores) fenceStreamingStores(entry);
    // A program's names must not be taken for those of the routines that machine code calls.
    for (GlobalVariable& variable : module_.globals()) {
      variable.setLinkage(GlobalValue::PrivateLinkage);
      variable.setName("constant");
    }
    std::string problems;
    raw_string_ostream stream(problems);
    if (verifyModule(module_, &stream))
      fail(CL_BUILD_PROGRAM_FAILURE, "the vectoriser has failed: {}", problems.substr(0, 2000));

    toolchain_.adopt(module_);
    for (Function& function : definedFunctions()) optimizeWidened(function);
  }

  /// The entry point, and what has been moved out of it; not the library's rare paths or a debugger's kernel.
  [[nodiscard]] SmallVector<std::reference_wrapper<Function>> definedFunctions() const {
    SmallVector<std::reference_wrapper<Function>> functions;
    for (Function& function : module_)
      if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Cold) && !function.hasOptNone())
        functions.emplace_back(function);
    return functions;
  }

  void optimizeWidened(Function& function) {
    if (isCrude_) return;
    toolchain_.run(function, afterWidening);
    hoists_ &= !isAwaited_ || function.getInstructionCount() <= maxHoistedInstructions;
    if (hoists_) toolchain_.run(function, hoist);
    if (request_.effort != Effort::Full) return;
    if (code_.gang.isWholeGroup && function.getName() == entryName) {
      // Until the ids have folded into constant indices, and the blocks have merged.
      toolchain_.run(function, combine);
      forwardLocalMemory(function, toolchain_.analyses());
    }
    toolchain_.run(function, thoroughly);
    if (code_.gang.lanes == 1) toolchain_.run(function, vectorizeWithin);
  }

  PreparedKernel prepared_;
  Module& module_;
  Function* kernel_;
  VariantRequest request_;
  Extent statedLocalSize_;
  const Extent& localSize_ = request_.assumptions.localSize;  ///< As the gangs see it.
  uint32_t subGroupSize_ = 0;                                 ///< Unless the gang may have any number of lanes.
  Toolchain& toolchain_;
  const bool reports_;
  const bool isAwaited_ = request_.effort != Effort::Full;
  bool isCrude_ = false;
  bool hoists_ = true;
  Report report_;
  VariantCode code_;
};

}  // namespace

BuiltinTraits builtinTraits(ByteView variant) {
  const auto request = deserialize<VariantRequest>(variant);
  const Processor& processor = request.processor;
  return {.fusedMultiplyAdd = processor.fusedMultiplyAdd,
          .exponentInstructions = processor.vectorBytes == 64,
          .keepsColdCalls = request.inspection == Inspection::None,
          .staysAsWritten = request.inspection != Inspection::None};
}

Bytes generate(PreparedKernel kernel, ByteView variant) {
  const auto request = deserialize<VariantRequest>(variant);
  const std::string name = kernel.info.name;
  Pipeline pipeline(std::move(kernel), request, dumpIsOn());
  VariantCode code = pipeline.run();
  if (dumpIsOn()) {
    const std::string ir = pipeline.list(Listing::Llvm);
    const std::string report = pipeline.list(Listing::Report);
    // Kernels of different programs may have the same name and the same variant.
    const std::string identity = std::string(asText(variant)) + ir + report;
    writeDump(name, asBytes(identity), "ll", ir);
    writeDump(name, asBytes(identity), "s", pipeline.list(Listing::Assembly));
    writeDump(name, asBytes(identity), "txt", report);
  }
  code.object = pipeline.emit();
  return serialize(code);
}

std::string generateListing(PreparedKernel kernel, const VariantRequest& request, Listing listing) {
  Pipeline pipeline(std::move(kernel), request, listing == Listing::Report);
  pipeline.run();
  return pipeline.list(listing);
}

}  // namespace tuff::cpu
