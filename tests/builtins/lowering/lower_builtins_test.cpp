// What lowerBuiltins leaves in a module. The tests one folder up check what it computes.
#include "compiler/builtins/lower_builtins.hpp"

#include <fmt/core.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace tuff {
namespace {

using Catch::Matchers::ContainsSubstring;

class TestModule {
 public:
  explicit TestModule(const std::string& text) {
    llvm::SMDiagnostic problem;
    module_ = llvm::parseAssemblyString(text, problem, context_);
    INFO(problem.getMessage().str());
    REQUIRE(module_ != nullptr);
  }

  [[nodiscard]] std::optional<std::string> unsupported() const { return findUnsupportedBuiltin(*module_); }

  std::string lower(const BuiltinTraits& traits = {}) {
    lowerBuiltins(*module_, traits);
    REQUIRE(!llvm::verifyModule(*module_, &llvm::errs()));
    std::string text;
    llvm::raw_string_ostream(text) << *module_;
    return text;
  }

 private:
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

/// A function that passes its parameters to a builtin and returns the result.
std::string calling(const std::string& result, const std::string& builtin, const std::string& parameters) {
  const std::string symbol = fmt::format("_Z{}__spirv_{}v", builtin.size() + 8, builtin);
  return fmt::format("declare {0} @{1}({2})\ndefine {0} @f({2}) {{\n%r = call {0} @{1}({2})\nret {0} %r\n}}", result,
                     symbol, parameters);
}

std::string atomicAdd(int addressSpace, const std::string& semantics) {
  return fmt::format(R"(
    declare i32 @_Z18__spirv_AtomicIAddv(ptr addrspace({0}), i32, i32, i32)
    define i32 @f(ptr addrspace({0}) %p, i32 %variable) {{
      %r = call i32 @_Z18__spirv_AtomicIAddv(ptr addrspace({0}) %p, i32 2, i32 {1}, i32 1)
      ret i32 %r
    }})",
                     addressSpace, semantics);
}

TEST_CASE("an operation that LLVM has stays one vector operation, and links nothing") {
  const std::string text =
      TestModule(calling("<8 x float>", "ocl_mad", "<8 x float> %a, <8 x float> %b, <8 x float> %c")).lower();
  CHECK_THAT(text, ContainsSubstring("@llvm.fmuladd.v8f32(<8 x float> %a") && !ContainsSubstring("internal"));
}

TEST_CASE("vloadn is one load with the alignment of a component") {
  CHECK_THAT(TestModule(calling("<3 x i16>", "ocl_vloadn_Rshort3", "i64 %i, ptr addrspace(1) %p, i32 %n")).lower(),
             ContainsSubstring("load <3 x i16>, ptr addrspace(1) %2, align 2"));
}

TEST_CASE("only the scalar overload that is called is linked") {
  const std::string text = TestModule(calling("<2 x float>", "ocl_sign", "<2 x float> %a")).lower();
  CHECK_THAT(text, ContainsSubstring("define internal spir_func float"));
  CHECK_THAT(text, !ContainsSubstring("double") && !ContainsSubstring("degrees") && !ContainsSubstring("__spirv"));
}

TEST_CASE("one file of the library can call another") {
  const std::string text = TestModule(calling("float", "ocl_native_log10", "float %a")).lower();
  CHECK_THAT(text,
             !ContainsSubstring("call spir_func float @_ZN3ocl5log10Ef") && ContainsSubstring("5log10Ef(float %0) "));
}

TEST_CASE("traits are folded, and the side that is not taken is gone") {
  const std::string source = calling("float", "ocl_length", "<2 x float> %a");
  CHECK_THAT(TestModule(source).lower(), ContainsSubstring("fcmp") && !ContainsSubstring("__tuff"));
  CHECK_THAT(TestModule(source).lower({.relaxedMath = true}), !ContainsSubstring("fcmp"));
}

TEST_CASE("the pure primitives that the library calls are free to move") {
  const std::string text = TestModule(calling("i64", "BuiltInGlobalLinearId", "")).lower();
  CHECK_THAT(text, ContainsSubstring("speculatable") && !ContainsSubstring("convergent nounwind willreturn"));
}

TEST_CASE("fma is the intrinsic only where the device fuses it") {
  const std::string source = calling("float", "ocl_fma", "float %a, float %b, float %c");
  CHECK_THAT(TestModule(source).lower(), ContainsSubstring("llvm.fma."));
  CHECK_THAT(TestModule(source).lower({.fusedMultiplyAdd = false}), !ContainsSubstring("llvm.fma."));
}

TEST_CASE("an atomic keeps its order, and is confined to the work-group only in local memory") {
  CHECK_THAT(TestModule(atomicAdd(1, "0")).lower(), ContainsSubstring("i32 1 monotonic"));
  CHECK_THAT(TestModule(atomicAdd(3, "258")).lower(), ContainsSubstring("i32 1 syncscope(\"workgroup\") acquire"));
  CHECK_THAT(TestModule(atomicAdd(4, "%variable")).lower(), ContainsSubstring("i32 1 seq_cst"));
}

TEST_CASE("instructions that would call the C library are replaced") {
  CHECK_THAT(TestModule(R"(
    define half @f(double %a, double %b) {
      %remainder = frem double %a, %b
      %r = fptrunc double %remainder to half
      ret half %r
    })")
                 .lower(),
             !ContainsSubstring("frem") && !ContainsSubstring("fptrunc double %remainder"));
}

TEST_CASE("a program's own function with the symbol of a library function stays its own") {
  const std::string text = TestModule(calling("float", "ocl_fast_length", "float %a") +
                                      "define float @_ZN3ocl11fast_lengthEf(float %a) { ret float 42.0 }")
                               .lower();
  CHECK_THAT(text, ContainsSubstring("4.2") && ContainsSubstring("llvm.fabs"));
}

TEST_CASE("what is not supported is named") {
  TestModule unknown(calling("i32", "ImageGather", "i32 %a"));
  CHECK(unknown.unsupported() == "ImageGather");
  CHECK_THROWS_WITH(unknown.lower(), ContainsSubstring("ImageGather"));
  CHECK_THROWS_WITH(TestModule(calling("i32", "ocl_sign", "i32 %a")).lower(), ContainsSubstring("sign"));

  TestModule printing(calling("i32", "ocl_printf", "ptr addrspace(2) %format"));
  CHECK(!printing.unsupported());
  CHECK_THAT(printing.lower(), ContainsSubstring("__spirv_ocl_printf"));
}

}  // namespace
}  // namespace tuff
