// Control flow, and the whole pipeline.
#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "backend-vulkan/codegen/emit/inspect_spirv.hpp"
#include "backend-vulkan/codegen/generate.hpp"
#include "backend-vulkan/codegen/passes.hpp"
#include "support/serialize.hpp"
#include "tests/ir-support/ir.hpp"

using namespace tuff;
using namespace tuff::test;
using namespace tuff::vulkan;

namespace {

std::string structured(std::string_view text) {
  const auto module = parseIr(text);
  llvm::Function& function = *module->getFunction("k");
  simplifyControlFlow(function);
  structurize(function);
  return textOf(function);
}

std::string validShader(PreparedKernel kernel) {
  const Bytes shader = generate(std::move(kernel), typicalVariant());
  validate(deserialize<Shader>(shader).spirv);
  return listing(shader);
}

}  // namespace

TEST_CASE("control flow that is structured already gets no flags") {
  const std::string text = structured(R"(
    define void @k(i32 %n) {
    entry:
      br label %top
    top:
      %i = phi i32 [0, %entry], [%next, %join]
      %odd = trunc i32 %i to i1
      br i1 %odd, label %left, label %join
    left:
      store i32 %i, ptr addrspace(1) null
      %big = icmp ugt i32 %i, 100
      br i1 %big, label %done, label %join
    join:
      %next = add i32 %i, 1
      %again = icmp ult i32 %next, %n
      br i1 %again, label %top, label %done
    done:
      store i32 %i, ptr addrspace(1) null
      unreachable
    })");
  CHECK(countLines(text, "phi i1") == 0);
  CHECK(countLines(text, "br i1") == 3);
}

TEST_CASE("a block that two branches share runs behind a flag") {
  const std::string text = structured(R"(
    define void @k(i1 %a, i1 %b, ptr addrspace(1) %out) {
    entry:
      br i1 %a, label %second, label %otherwise
    second:
      br i1 %b, label %end, label %otherwise
    otherwise:
      store i32 1, ptr addrspace(1) %out
      br label %end
    end:
      store i32 2, ptr addrspace(1) %out
      ret void
    })");
  CHECK(hasLinesInOrder(text, {"br i1 %a", "br i1 %b", "phi i1", "br i1", "store i32 1", "store i32 2"}));
  CHECK(countLines(text, "store") == 2);
}

TEST_CASE("any graph of gotos becomes a valid shader") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int round = 0; round < 40; ++round) {
    constexpr int labels = 9;
    std::string source = "kernel void k(global volatile uint* data) { uint x = *data;\n";
    for (int label = 0; label < labels; ++label) {
      source += fmt::format("l{}: x = x * 3 + data[{}];", label, label);
      source += random() % 4 == 0
                    ? fmt::format("switch (x % 5) {{ case 0: goto l{}; case 3: return; }}\n", random() % labels)
                    : fmt::format("if (x & 8) goto l{};\n", random() % labels);
    }
    INFO(source);
    CHECK_NOTHROW(validShader(prepareSource(source + "*data = x; }")));
  }
}

TEST_CASE("arithmetic stays as written") {
  const std::string text = validShader(prepareSource("kernel void k(global float* x, float c) { *x = (*x + c) - c; }"));
  CHECK(countLines(text, "OpFAdd|OpFSub") == 2);
  CHECK(countLines(text, "NoContraction") == 2);
  CHECK(countLines(text, "OpExecutionMode .* SignedZeroInfNanPreserve 32") == 1);
}

TEST_CASE("accesses take part in synchronisation only where a kernel has some") {
  const auto marked = [](const std::string& between) {
    return countLines(
        validShader(prepareSource("kernel void k(global int* x) { x[0] = 1; " + between + " x[5] = 2; }")),
        "NonPrivatePointer");
  };
  CHECK(marked("") == 0);
  CHECK(marked("barrier(CLK_LOCAL_MEM_FENCE);") == 2);
}

TEST_CASE("a barrier orders global memory only if a write may come before one") {
  const auto ordersGlobalMemory = [](const std::string& body) {
    const std::string text = validShader(prepareSource("kernel void k(global int* x, local int* t) { " + body + " }"));
    return countLines(text, "OpControlBarrier .*_24904") == 1;
  };
  CHECK_FALSE(ordersGlobalMemory("t[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = *t;"));
  CHECK(ordersGlobalMemory("while (*x) { barrier(CLK_LOCAL_MEM_FENCE); x[*t] = 1; }"));
}

TEST_CASE("what cannot be translated is named") {
  CHECK_THROWS_WITH(validShader(prepareIr(R"(
    define spir_kernel void @k(ptr addrspace(1) %out) {
      %time = call i64 @llvm.readcyclecounter()
      store i64 %time, ptr addrspace(1) %out
      ret void
    })")),
                    Catch::Matchers::ContainsSubstring("readcyclecounter"));
}
