#include <llvm/IR/Module.h>

#include <catch2/generators/catch_generators.hpp>

#include "common.hpp"
#include "compiler/passes/guard_division.hpp"
#include "compiler/passes/inline_calls.hpp"
#include "compiler/passes/lower_printf.hpp"
#include "compiler/passes/lower_program_variables.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/relax_math.hpp"
#include "compiler/passes/resolve_generic_pointers.hpp"
#include "compiler/passes/simplifier.hpp"
#include "support/serialize.hpp"
#include "tests/ir-support/ir.hpp"

namespace tuff::test {
namespace {

/// The function @k after `pass`.
std::string after(const std::function<void(llvm::Function&)>& pass, std::string_view before) {
  const auto module = parseIr(before);
  pass(*module->getFunction("k"));
  std::string text = textOf(*module->getFunction("k"));
  UNSCOPED_INFO(text);
  return text;
}

std::string prepared(std::string_view source, std::string_view options = "-cl-std=CL3.0") {
  std::string text = textOf(*prepareSource(source, options).module);
  UNSCOPED_INFO(text);
  return text;
}

void resolve(llvm::Function& function) {
  Simplifier simplifier;
  resolveGenericPointers(function, simplifier);
}

}  // namespace

TEST_CASE("a guarded division is exact wherever it is defined, and never poison") {
  const auto [operation, expected] = GENERATE(table<std::string, std::string>({
      {"sdiv i32 7, 0", "7"},
      {"sdiv i32 7, -1", "-7"},
      {"sdiv i32 -2147483648, -1", "-2147483648"},
      {"srem i32 -2147483648, -1", "0"},
      {"sdiv i32 -7, 2", "-3"},
      {"udiv i32 7, 0", "7"},
      {"urem i32 7, -1", "7"},
  }));
  const auto guardAndFold = [](llvm::Function& function) {
    guardDivision(function);
    Simplifier().simplify(function);
  };
  CHECK(contains(after(guardAndFold, "define i32 @k() { %r = " + operation + " ret i32 %r }"), "ret i32 " + expected));
}

TEST_CASE("only divisors that could trap are guarded") {
  const std::string text = after(guardDivision, R"(
    define void @k(<2 x i32> %n, <2 x i32> %d) {
      %safe = sdiv <2 x i32> %n, <i32 2, i32 -3>
      %half = urem <2 x i32> %n, <i32 2, i32 0>
      %unknown = udiv <2 x i32> %n, %d
      ret void
    })");
  CHECK(hasLinesInOrder(text, {"%safe = .*<i32 2, i32 -3>", "%half = .*%n, %", "select", "%unknown = .*%n, %[0-9]"}));
}

TEST_CASE("products are contracted only where both operations allow it") {
  const std::string text = after(contractProducts, R"(
    define void @k(float %a, float %b, float %c) {
      %p = fmul contract float %a, %b
      %s = fsub contract float %c, %p
      %strict = fmul float %a, %c
      %t = fadd contract float %strict, %b
      ret void
    })");
  CHECK(hasLinesInOrder(text, {"%1 = fneg float %a", "fmuladd.f32\\(float %1, float %b, float %c", "%t = fadd float"}));
  CHECK(countLines(text, "contract|%p") == 0);
}

TEST_CASE("options decide contraction across statements and the accuracy of division") {
  const std::string source = "kernel void k(global float* p) { float t = p[0] * p[1]; p[2] = t + p[3] / p[4]; }";
  CHECK(countLines(prepared(source, ""), "fmuladd") == 0);
  CHECK(countLines(prepared(source, "-cl-mad-enable"), "call.*fmuladd") == 1);
  CHECK(countLines(prepared(source, ""), "fdiv float.*fpmath") == 1);
  CHECK(countLines(prepared(source, "-cl-fp32-correctly-rounded-divide-sqrt"), "fpmath") == 0);
  CHECK(countLines(prepared(source, "-cl-finite-math-only"), "fdiv nnan ninf float") == 1);
}

TEST_CASE("FP_CONTRACT holds for one expression at a time") {
  const std::string text = prepared(R"(
    kernel void k(global float* p) {
      p[0] = p[1] * p[2] + p[3];
      {
        #pragma OPENCL FP_CONTRACT OFF
        p[4] = p[5] * p[6] + p[7];
      }
    })");
  CHECK(hasLinesInOrder(text, {"call.*fmuladd", "fmul float", "fadd float"}));
}

TEST_CASE("generic pointers take the address space of their origin, even for volatile accesses") {
  const std::string text = after(resolve, R"(
    declare i32 @__tuff_address_space_of(ptr addrspace(4))
    define i32 @k(ptr addrspace(3) %local, ptr addrspace(1) %global, i1 %c) {
      %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
      %g = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
      %next = getelementptr i32, ptr addrspace(4) %l, i64 1
      store volatile i32 1, ptr addrspace(4) %next
      %either = select i1 %c, ptr addrspace(4) %l, ptr addrspace(4) %g
      store volatile i32 2, ptr addrspace(4) %either
      %space = call i32 @__tuff_address_space_of(ptr addrspace(4) %next)
      ret i32 %space
    })");
  CHECK(hasLinesInOrder(text, {"i32 1, ptr addrspace\\(3\\)", "i32 2, ptr addrspace\\(4\\)", "ret i32 3"}));
}

TEST_CASE("inlining reaches every call and leaves no alias scopes") {
  const auto pass = [](llvm::Function& function) {
    Simplifier simplifier;
    inlineCalls(function, simplifier);
  };
  const std::string text = after(pass, R"(
    define void @leaf(ptr noalias %p) noinline optnone { store volatile i32 1, ptr %p ret void }
    define void @twice(ptr %p) { call void @leaf(ptr %p) call void @leaf(ptr %p) ret void }
    define void @k(ptr %p) { call void @twice(ptr %p) call void @leaf(ptr %p) ret void })");
  CHECK(countLines(text, "store") == 3);
  CHECK(countLines(text, "call|scope") == 0);
}

TEST_CASE("printf refers to known strings by index, and copies others") {
  const auto module = parseIr(R"(
    @format = addrspace(2) constant [9 x i8] c"%%s%s%p\0A\00"
    declare i32 @__spirv_ocl_printf(ptr addrspace(2), ptr addrspace(2), ptr addrspace(2))
    define void @k(ptr addrspace(2) %text) {
      call i32 @__spirv_ocl_printf(ptr addrspace(2) @format, ptr addrspace(2) %text, ptr addrspace(2) %text)
      ret void
    })");
  CHECK(lowerPrintf(*module) == std::vector<std::string>{"%%s%s%p\n"});
  const std::string text = textOf(*module);
  CHECK(hasLinesInOrder(text, {"ptrtoint.*%text", "tuff.printf_buffer", "atomicrmw add", "memcpy.*%text"}));
  CHECK(countLines(text, "call.*memcpy") == 1);
  CHECK(countLines(text, "ocl_printf") == 0);
}

TEST_CASE("program-scope variables move into storage, and plain constants stay") {
  const auto module = parseIr(R"(
    @byte = addrspace(1) global i8 7
    @pair = addrspace(1) global {i16, i64} {i16 8, i64 9}
    @plain = addrspace(2) constant i32 1
    define i64 @k() {
      %value = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @pair, i64 8)
      ret i64 %value
    })");
  const ProgramVariables variables = lowerProgramVariables(*module);
  CHECK(variables.initialValue == serialize(std::array<uint64_t, 3>{7, 8, 9}));
  CHECK(variables.relocations.empty());
  CHECK(module->global_size() == 1);
  CHECK(hasLinesInOrder(textOf(*module), {"@plain", "tuff.program_variables", "getelementptr.*i64 8", "load"}));
}

TEST_CASE("what no kernel reaches is removed, cycles included") {
  const auto module = parseIr(R"(
    @used = global i32 0
    @unused = global ptr @cycle
    define void @cycle() { store ptr @unused, ptr @used call void @cycle() ret void }
    define spir_kernel void @k() { store i32 1, ptr @used ret void })");
  removeUnreached(*module);
  CHECK(countLines(textOf(*module), "unused|cycle") == 0);
  CHECK(module->getNamedGlobal("used") != nullptr);
}

TEST_CASE("a prepared kernel stands alone, with plain types and no generic pointers") {
  const std::string text = prepared(R"(
    inline void add(int* to, int n) { *to += n; }
    kernel void other(global int* p) { local int unrelated[3]; *p = unrelated[*p]; }
    kernel void called(global int* p) { add(p, 2); }
    kernel void k(global int* p, local int* l, read_only image2d_t image, sampler_t sampler) {
      event_t events[2] = {async_work_group_copy(l, p, 1, 0), async_work_group_copy(l + 1, p, 1, 0)};
      wait_group_events(2, events);
      int own = read_imagei(image, sampler, (int2)0).x;
      add(&own, *l);
      add(p, own);
      called(p);
    })");
  CHECK(countLines(text, "^define") == 1);
  CHECK(countLines(text, "byval.* %image, i32 %sampler\\)") == 1);
  CHECK(countLines(text, "unrelated|target\\(|addrspace\\(4\\)|alloca|spirv") == 0);
}

TEST_CASE("restrict is kept only where work-items cannot exchange data") {
  const std::string start = "kernel void k(global int* restrict p) { p[get_local_id(0)] = p[9];";
  CHECK(countLines(prepared(start + "}"), "define.*noalias") == 1);
  CHECK(countLines(prepared(start + "barrier(CLK_GLOBAL_MEM_FENCE); }"), "define.*noalias") == 0);
}

TEST_CASE("a program's own functions may have the names of builtins and of libc") {
  CHECK(contains(prepared(R"(
    typedef struct { int x; } S;
    __attribute__((overloadable)) int min(S a, S b) { return 40; }
    float sqrtf(float x) { return 2; }
    kernel void k(global int* p, S s) { *p = min(s, s) + sqrtf(9); })"),
                 "store i32 42"));
}

TEST_CASE("an array that starts as zeros is filled, not copied") {
  const std::string text = prepared("kernel void k(global int* p) { int a[99] = {0}; a[p[0]] = 1; p[1] = a[p[2]]; }");
  CHECK(countLines(text, "call.*memset") == 1);
  CHECK(countLines(text, "memcpy|constant") == 0);
}

}  // namespace tuff::test
