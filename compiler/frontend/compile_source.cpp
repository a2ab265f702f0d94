#include "compiler/frontend/compile_source.hpp"

#include <clang/AST/DeclBase.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>

#include "compiler/client/spirv_words.hpp"
#include "compiler/frontend/clang_arguments.hpp"
#include "compiler/frontend/source_files.hpp"
#include "support/llvm-releases/clang.hpp"

namespace tuff {
namespace {

class ClockWatcher : public clang::PPCallbacks {
 public:
  explicit ClockWatcher(bool& isRepeatable) : isRepeatable_(isRepeatable) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (definition.getMacroInfo()->isBuiltinMacro() &&
        llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName()))
      isRepeatable_ = false;
  }

 private:
  bool& isRepeatable_;
};

/// Clang warns of a pragma for any extension that needs none. That is worth saying only if the device lacks it.
class ExtensionPragmaFilter : public clang::PPCallbacks {
 public:
  explicit ExtensionPragmaFilter(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation nameLocation, const clang::IdentifierInfo* name,
                             clang::SourceLocation stateLocation, unsigned /*state*/) override {
    if (!name->hasMacroDefinition()) return;
    diagnostics_.pushMappings(nameLocation);
    diagnostics_.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                     clang::diag::Severity::Ignored, nameLocation);
    diagnostics_.popMappings(stateLocation);
  }

 private:
  clang::DiagnosticsEngine& diagnostics_;
};

/// Only Clang knows which mangled declarations are the program's own. Its header may declare printf, which is variadic.
void markImports(clang::CodeGenerator& generator) {
  for (llvm::Function& function : *generator.GetModule()) {
    const llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || function.isVarArg() || !name.starts_with("_Z") || name.contains("__spirv_"))
      continue;
    const clang::Decl* declaration = generator.GetDeclForMangledName(name);
    if (declaration != nullptr && !declaration->getCanonicalDecl()->isImplicit())
      function.setName(std::string(importPrefix) + name.str());
  }
}

class EmitModule : public clang::EmitLLVMOnlyAction {
 public:
  EmitModule(llvm::LLVMContext& context, BuildGoal goal, bool& isRepeatable)
      : EmitLLVMOnlyAction(&context), goal_(goal), isRepeatable_(isRepeatable) {}

  bool BeginSourceFileAction(clang::CompilerInstance& clang) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(isRepeatable_));
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ExtensionPragmaFilter>(clang.getDiagnostics()));
    return EmitLLVMOnlyAction::BeginSourceFileAction(clang);
  }

  void EndSourceFileAction() override {
    const clang::CompilerInstance& clang = getCompilerInstance();
    if (goal_ == BuildGoal::Object && clang.hasASTConsumer() && !clang.getDiagnostics().hasErrorOccurred())
      markImports(*getCodeGenerator());
    EmitLLVMOnlyAction::EndSourceFileAction();
  }

 private:
  BuildGoal goal_;
  bool& isRepeatable_;
};

bool configure(clang::CompilerInstance& clang, const SourceRequest& request, llvm::raw_ostream& log) {
  const std::vector<std::string> arguments = clangArguments(request);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  auto&& options = portable::lend(clang.getDiagnosticOpts());
  clang::DiagnosticsEngine diagnostics(llvm::makeIntrusiveRefCnt<clang::DiagnosticIDs>(), options,
                                       new clang::TextDiagnosticPrinter(log, options));
  return clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), pointers, diagnostics);
}

}  // namespace

std::unique_ptr<llvm::Module> compileSource(const SourceRequest& request, const std::string& workingDirectory,
                                            llvm::LLVMContext& context, BuildReply& reply) {
  llvm::raw_string_ostream log(reply.log);
  clang::CompilerInstance clang;
  if (!configure(clang, request, log)) return nullptr;
  clang.setVerboseOutputStream(log);
  portable::connect(clang, sourceFiles(request.headers, workingDirectory, reply.dependencies),
                    new clang::TextDiagnosticPrinter(log, portable::lend(clang.getDiagnosticOpts())));

  clang::FrontendInputFile& input = clang.getFrontendOpts().Inputs.front();
  if (request.isFile) {
    clang.getPreprocessorOpts().addRemappedFile(
        request.name, llvm::MemoryBuffer::getMemBuffer(request.source, request.name).release());
    input = clang::FrontendInputFile(request.name, input.getKind());
  } else {
    input = clang::FrontendInputFile(llvm::MemoryBufferRef(request.source, request.name), input.getKind());
  }

  EmitModule action(context, request.goal, reply.isRepeatable);
  return clang.ExecuteAction(action) ? action.takeModule() : nullptr;
}

}  // namespace tuff
