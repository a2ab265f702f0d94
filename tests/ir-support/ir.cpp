#include "tests/ir-support/ir.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/passes/references.hpp"
#include "compiler/passes/reflect_kernel.hpp"
#include "support/error.hpp"

namespace tuff::test {
namespace {

void verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (!llvm::verifyModule(module, &stream)) return;
  stream << module;
  fail(CL_INVALID_VALUE, "invalid IR: {}", faults);
}

llvm::Regex compile(std::string_view pattern) {
  llvm::Regex expression(pattern);
  require(expression.isValid(), CL_INVALID_VALUE, "invalid pattern: {}", pattern);
  return expression;
}

}  // namespace

std::unique_ptr<llvm::Module> parseIr(std::string_view text) {
  static llvm::LLVMContext& context = *new llvm::LLVMContext;
  const std::string whole =
      R"(target triple = "spir64-unknown-unknown" )"
      R"(target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024" )" +
      std::string(text);
  llvm::SMDiagnostic fault;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(whole, fault, context);
  require(module != nullptr, CL_INVALID_VALUE, "{} in: {}", fault.getMessage().str(), fault.getLineContents().str());
  verify(*module);
  return module;
}

PreparedKernel prepareIr(std::string_view text) {
  PreparedKernel kernel{.module = parseIr(text)};
  kernel.function = kernel.module->getFunction("k");
  require(kernel.function != nullptr, CL_INVALID_VALUE, "the module has no function @k");
  References references;
  kernel.info = reflectKernel(*kernel.function, declarationOf(*kernel.function), references);
  kernel.info.observesWorkGroups = true;
  return kernel;
}

std::string textOf(const llvm::Function& function) {
  verify(*function.getParent());
  std::string text;
  llvm::raw_string_ostream(text) << function;
  return text;
}

std::string textOf(const llvm::Module& module) {
  verify(module);
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

size_t countLines(std::string_view text, std::string_view pattern) {
  const llvm::Regex expression = compile(pattern);
  return llvm::count_if(llvm::split(text, "\n"), [&](llvm::StringRef line) { return expression.match(line); });
}

bool hasLinesInOrder(std::string_view text, std::initializer_list<std::string_view> patterns) {
  const auto* next = patterns.begin();
  for (const llvm::StringRef line : llvm::split(text, "\n"))
    if (next != patterns.end() && compile(*next).match(line)) ++next;
  return next == patterns.end();
}

}  // namespace tuff::test
