#include "fixture.hpp"

#include <fmt/core.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include <catch2/catch_test_macros.hpp>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "backend-cpu/codegen/prepare/canonicalize_control_flow.hpp"
#include "backend-cpu/codegen/widen/linearize.hpp"
#include "backend-cpu/codegen/widen/widen.hpp"

namespace tuff::test {
namespace {

constexpr const char* frame = R"(
  {}
  declare i64 @__tuff_global_id(i32) memory(none) nounwind willreturn speculatable
  declare i64 @__tuff_local_id(i32) memory(none) nounwind willreturn speculatable
  declare i64 @__tuff_local_size(i32) memory(none) nounwind willreturn speculatable
  declare void @__tuff_barrier() convergent
  define void @k({}) {{
  entry:
    %x = call i64 @__tuff_global_id(i32 0)
    %y = call i64 @__tuff_global_id(i32 1)
    %lid = call i64 @__tuff_local_id(i32 0)
    {}
  }})";

}  // namespace

cpu::Processor wideProcessor() {
  if (!llvm::Triple(llvm::sys::getProcessTriple()).isX86()) SKIP("the expectations are those of AVX-512");
  return {"x86_64-pc-linux-gnu", "x86-64-v4", "", 64, true};
}

Ir::Ir(std::string_view parameters, std::string_view body, std::string_view globals)
    : kernel(prepareIr(fmt::format(frame, globals, parameters, body))), toolchain(cpu::Toolchain::of(wideProcessor())) {
  toolchain.adopt(*kernel.module);
  cpu::canonicalizeControlFlow(function());
}

Ir::~Ir() { toolchain.forget(); }

llvm::Value* Ir::value(std::string_view name) const {
  llvm::Value* found = function().getValueSymbolTable()->lookup(name);
  REQUIRE(found != nullptr);
  return found;
}

std::string Ir::widened(const cpu::Gang& gang, unsigned leastPermutedElement) {
  cpu::linearize(function(), gang);
  return textOf(*cpu::widen(function(), gang, toolchain.analyses(), leastPermutedElement));
}

}  // namespace tuff::test
