#include "compiler/builtins/library.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>

#include "builtins/embedded_library.hpp"
#include "support/error.hpp"

namespace tuff::builtins {
namespace {

constexpr const char* namespacePrefix = "_ZN3ocl";

auto overloadsOf(std::string_view name) {
  return std::ranges::equal_range(embeddedFunctions(), name, {}, &EmbeddedFunction::name);
}

bool matches(const llvm::Type* a, const llvm::Type* b) { return a == b || (a->isPointerTy() && b->isPointerTy()); }

bool isLibrarySymbol(llvm::StringRef symbol) {
  return symbol.starts_with(namespacePrefix) || symbol.starts_with("_ZNU3AS43ocl");
}

/// Clang marks every declaration convergent, and none speculatable, which would pin each call to its place.
void freePurePrimitives(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.getName().starts_with("__tuff_") || !function.doesNotAccessMemory()) continue;
    function.setNotConvergent();
    function.setSpeculatable();
    for (llvm::User* call : function.users()) llvm::cast<llvm::CallInst>(call)->setNotConvergent();
  }
}

}  // namespace

Library::Library(llvm::Module& module, const BuiltinTraits& traits) : module_(module), traits_(traits) {
  // A C++ for OpenCL program may have a namespace `ocl` of its own.
  for (llvm::Function& function : module)
    if (isLibrarySymbol(function.getName())) function.setName("program." + function.getName());
}

Library::~Library() = default;

bool Library::has(llvm::StringRef name) { return !overloadsOf(name).empty(); }

llvm::Module& Library::open(const EmbeddedModule& source) {
  std::unique_ptr<llvm::Module>& opened = opened_[&source];
  if (!opened) {
    const llvm::MemoryBufferRef bitcode(llvm::StringRef(source.begin, source.end - source.begin), "builtins");
    opened = llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, module_.getContext()));
    opened->setDataLayout(module_.getDataLayout());
    opened->setTargetTriple(module_.getTargetTriple());
  }
  return *opened;
}

llvm::Function* Library::declare(llvm::StringRef name, const llvm::FunctionType& type) {
  for (const EmbeddedFunction& overload : overloadsOf(name)) {
    const llvm::Function& candidate = *open(*overload.module).getFunction(overload.symbol);
    llvm::FunctionType* candidateType = candidate.getFunctionType();
    if (!std::ranges::equal(candidateType->subtypes(), type.subtypes(), matches)) continue;
    auto* declaration =
        llvm::cast<llvm::Function>(module_.getOrInsertFunction(overload.symbol, candidateType).getCallee());
    declaration->setCallingConv(candidate.getCallingConv());
    return declaration;
  }
  return nullptr;
}

void Library::link() {
  if (opened_.empty()) return;
  llvm::SmallPtrSet<const llvm::GlobalObject*, 16> programsOwn;
  for (const llvm::GlobalObject& object : module_.global_objects())
    if (!object.isDeclaration()) programsOwn.insert(&object);

  llvm::Linker linker(module_);
  while (!opened_.empty()) {
    for (auto& [source, opened] : opened_.takeVector())
      require(!linker.linkInModule(std::move(opened), llvm::Linker::LinkOnlyNeeded), CL_BUILD_PROGRAM_FAILURE,
              "the builtin library does not link");
    foldTraits();
    declareCallees();
  }
  freePurePrimitives(module_);

  for (llvm::GlobalObject& object : module_.global_objects()) {
    if (object.isDeclaration() || programsOwn.contains(&object)) continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
    auto* function = llvm::dyn_cast<llvm::Function>(&object);
    if (function != nullptr && !traits_.keepsColdCalls) function->removeFnAttr(llvm::Attribute::Cold);
  }
}

void Library::foldTraits() {
  const std::pair<const char*, bool> values[] = {{"__tuff_has_fused_fma", traits_.fusedMultiplyAdd},
                                                 {"__tuff_has_double", traits_.doublePrecision},
                                                 {"__tuff_has_exponent_instructions", traits_.exponentInstructions},
                                                 {"__tuff_relaxed_math", traits_.relaxedMath}};
  llvm::SmallSetVector<llvm::Function*, 8> changed;
  for (const auto& [name, value] : values) {
    llvm::Function* query = module_.getFunction(name);
    if (query == nullptr) continue;
    while (!query->use_empty()) {
      auto* call = llvm::cast<llvm::CallInst>(query->user_back());
      changed.insert(call->getFunction());
      llvm::replaceAndRecursivelySimplify(call, llvm::ConstantInt::getBool(module_.getContext(), value));
    }
    query->eraseFromParent();
  }
  for (llvm::Function* function : changed) llvm::removeUnreachableBlocks(*function);
}

/// One file of the library calls another through a plain declaration, which is resolved as a builtin is.
void Library::declareCallees() {
  for (llvm::Function& function : module_) {
    llvm::StringRef symbol = function.getName();
    size_t length = 0;
    if (!function.isDeclaration() || function.use_empty()) continue;
    if (!symbol.consume_front(namespacePrefix) || symbol.consumeInteger(10, length)) continue;
    llvm::Function* callee = declare(symbol.take_front(length), *function.getFunctionType());
    require(callee != nullptr, CL_BUILD_PROGRAM_FAILURE, "the builtin library lacks {}", function.getName().str());
    if (callee != &function) function.replaceAllUsesWith(callee);
  }
}

}  // namespace tuff::builtins
