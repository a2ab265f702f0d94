#include "compiler/frontend/clang_arguments.hpp"

#include <algorithm>

#include "compiler/frontend/source_files.hpp"
#include "support/llvm-releases/clang.hpp"

namespace tuff {
namespace {

using Arguments = std::vector<std::string>;

void add(Arguments& arguments, std::initializer_list<const char*> more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

void addCodeGeneration(Arguments& arguments, const CodeSettings& settings) {
  // Optimised IR holds types that SPIR-V lacks, and -O0 would mark every function noinline.
  add(arguments, {"-triple", "spir64-unknown-unknown", "-O2", "-disable-llvm-passes", "-disable-llvm-verifier"});
  // SPIR-V would lose these, or they would be dropped after it.
  add(arguments, {"-relaxed-aliasing", "-disable-lifetime-markers"});
  add(arguments, {"-cl-kernel-arg-info", "-fno-builtin", "-ffp-contract=on"});
  if (settings.finiteMath) add(arguments, {"-cl-finite-math-only"});
  if (settings.finiteMath && settings.unsafeMath) add(arguments, {"-D__FAST_RELAXED_MATH__=1"});
}

void addDebugInformation(Arguments& arguments, const CompileOptions& options) {
  const bool isFull = options.settings.debugInformation;
  if (!isFull && !options.keepsLines) return add(arguments, {"-discard-value-names"});
  add(arguments, {isFull ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only", "-dwarf-version=4",
                  "-fdebug-compilation-dir=."});
}

void addDiagnostics(Arguments& arguments, const CompileOptions& options) {
  add(arguments, {"-ferror-limit", "50"});
  const auto has = [&](const char* option) { return std::ranges::contains(options.clangArguments, option); };
  if (has("-Werror") && !has("-w")) return;
  // Other compilers only warn of these sloppy conversions.
  add(arguments, {"-Wno-error=int-conversion", "-Wno-error=implicit-int", "-Wno-error=incompatible-pointer-types"});
}

void addLanguage(Arguments& arguments, const std::string& standard, const LanguageSupport& language) {
  add(arguments, {"-x", standard.starts_with("CLC++") ? "clcpp" : "cl"});
  arguments.push_back("-cl-std=" + standard);
  // C++ for OpenCL promises neither of these, and there is no library for them.
  add(arguments, {"-fno-threadsafe-statics", portable::noStaticDestructors});
  // Builtins are declared when they are first named, which is far quicker than parsing Clang's full header.
  add(arguments, {"-fdeclare-opencl-builtins", "-include", clangHeader, "-D__OPENCL_VERSION__=300"});
  // With these, Clang's header would claim every feature.
  add(arguments, {"-U__SPIR__", "-U__SPIRV__"});
  if (!std::ranges::contains(language.features, "__opencl_c_images")) add(arguments, {"-U__IMAGE_SUPPORT__"});

  // Clang defines macros only for the names that it knows.
  std::string supported = "-cl-ext=-all";
  for (const std::string& extension : language.extensions) {
    supported += ",+" + extension;
    arguments.push_back("-D" + extension);
  }
  const bool hasFeatureMacros = !standard.starts_with("CL1");
  for (const std::string& feature : language.features) {
    supported += ",+" + feature;
    if (hasFeatureMacros) arguments.push_back("-D" + feature);
  }
  // Before OpenCL C 3.0, Clang has the builtins of sub-groups only with this extension, whose macro would promise more.
  if (std::ranges::contains(language.features, "__opencl_c_subgroups")) {
    supported += ",+cl_khr_subgroups";
    add(arguments, {"-Ucl_khr_subgroups", "-D__opencl_subgroup_builtins=1"});
  }
  arguments.push_back(supported);
}

}  // namespace

Arguments clangArguments(const SourceRequest& request) {
  Arguments arguments;
  addCodeGeneration(arguments, request.options.settings);
  addDebugInformation(arguments, request.options);
  addDiagnostics(arguments, request.options);
  addLanguage(arguments, request.options.standard, request.language);

  add(arguments, {"-nostdsysteminc", "-nobuiltininc", "-isystem", clangHeaderFolder});
  if (!request.headers.empty()) add(arguments, {"-I", embeddedHeaderFolder});
  arguments.insert(arguments.end(), request.options.clangArguments.begin(), request.options.clangArguments.end());
  add(arguments, {"-I", "."});
  return arguments;
}

}  // namespace tuff
