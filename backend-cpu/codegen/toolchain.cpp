#include "backend-cpu/codegen/toolchain.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

#include <map>

#include "support/error.hpp"
#include "support/llvm-releases/ir.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// LLVM has no other way to set these. Scheduling after register allocation gains nothing on a core that reorders
/// instructions itself, and the scheduler that remains is quadratic in the memory accesses that it tracks.
bool initializeCodeGenerator() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  const std::array arguments{"tuffc", "-disable-post-ra", "-dag-maps-huge-region=128"};
  return cl::ParseCommandLineOptions(arguments.size(), arguments.data());
}

std::unique_ptr<TargetMachine> createMachine(const Processor& processor) {
  [[maybe_unused]] static const bool isInitialized = initializeCodeGenerator();
  std::string problem;
  const portable::Triple triple(processor.triple);
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  require(target != nullptr, CL_BUILD_PROGRAM_FAILURE, "cannot generate code for {}: {}", processor.triple, problem);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, processor.name, processor.features, options, Reloc::PIC_, CodeModel::Small));
}

bool parseOwnPass(StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement> /*inner*/) {
  if (name != "scalarizer-all") return false;
  passes.addPass(ScalarizerPass({.ScalarizeVariableInsertExtract = true, .ScalarizeLoadStore = true}));
  return true;
}

}  // namespace

struct Toolchain::State {
  explicit State(const Processor& processor)
      : machine(createMachine(processor)), vectorBits(8 * processor.vectorBytes), builder(machine.get()) {
    library.disableAllFunctions();
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });
    functions.registerPass([] {
      AAManager aliases;
      aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
      aliases.registerFunctionAnalysis<BasicAA>();
      return aliases;
    });
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback(parseOwnPass);
  }

  std::unique_ptr<TargetMachine> machine;
  unsigned vectorBits;
  TargetLibraryInfoImpl library{Triple()};
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

Toolchain& Toolchain::of(const Processor& processor) {
  thread_local std::map<std::string, Toolchain> toolchains;
  const std::string key =
      fmt::format("{} {} {} {}", processor.triple, processor.name, processor.features, processor.vectorBytes);
  return toolchains.try_emplace(key, processor).first->second;
}

Toolchain::Toolchain(const Processor& processor) : state_(std::make_unique<State>(processor)) {}

Toolchain::~Toolchain() = default;

void Toolchain::adopt(Module& module) const {
  module.setTargetTriple(portable::Triple(state_->machine->getTargetTriple().str()));
  module.setDataLayout(state_->machine->createDataLayout());
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setDoesNotThrow();
    // Otherwise each spilled register may straddle two cache lines.
    function.addFnAttr(Attribute::getWithStackAlignment(module.getContext(), Align(state_->vectorBits / 8)));
    function.addFnAttr("prefer-vector-width", std::to_string(state_->vectorBits));
    function.addFnAttr("min-legal-vector-width", std::to_string(state_->vectorBits));
  }
}

void Toolchain::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  if (llvm::Error problem = state_->builder.parsePassPipeline(passes, pipeline))
    fail(CL_BUILD_PROGRAM_FAILURE, "{}", toString(std::move(problem)));
  passes.run(function, analyses());
}

unsigned Toolchain::leastPermutedElement() const {
  const MCSubtargetInfo& processor = *state_->machine->getMCSubtargetInfo();
  if (!processor.getTargetTriple().isX86() || state_->vectorBits < 512) return UINT_MAX;
  return processor.checkFeatures("+avx512vbmi") ? 1 : 2;
}

FunctionAnalysisManager& Toolchain::analyses() {
  forget();
  return state_->functions;
}

void Toolchain::forget() {
  state_->loops.clear();
  state_->functions.clear();
}

Bytes Toolchain::emit(Module& module, const Emission& emission) {
  forget();
  state_->machine->setOptLevel(emission.level);
  // These hold for the whole process, which compiles one kernel at a time.
  for (const char* name : {"disable-machine-licm", "disable-postra-machine-licm"})
    static_cast<cl::opt<bool>*>(cl::getRegisteredOptions()[name])->setValue(!emission.hoists);
  SmallString<0> output;
  raw_svector_ostream stream(output);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(state_->library));
  state_->machine->addPassesToEmitFile(
      passes, stream, nullptr, emission.asAssembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile);
  passes.run(module);
  return copyOf(asBytes(std::string_view(output.data(), output.size())));
}

}  // namespace tuff::cpu
