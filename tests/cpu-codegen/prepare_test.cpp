#include <catch2/catch_test_macros.hpp>

#include "backend-cpu/codegen/analysis/waiting.hpp"
#include "backend-cpu/codegen/prepare/alias_scopes.hpp"
#include "backend-cpu/codegen/prepare/expand_block_moves.hpp"
#include "backend-cpu/codegen/prepare/regroup.hpp"
#include "backend-cpu/codegen/prepare/serial_loops.hpp"
#include "backend-cpu/codegen/prepare/specialize.hpp"
#include "backend-cpu/codegen/prepare/split_vectors.hpp"
#include "backend-cpu/codegen/prepare/unroll.hpp"
#include "backend-cpu/codegen/prepare/widen_indices.hpp"
#include "backend-cpu/codegen/promote_half.hpp"
#include "fixture.hpp"

using namespace tuff::cpu;
using namespace tuff::test;

namespace {

/// A loop of `trips` turns, counted by `%i`.
std::string loopOf(const std::string& trips, const std::string& body) {
  return "br label %loop\n loop:\n %i = phi i64 [0, %entry], [%next, %loop]\n" + body +
         "\n %next = add nuw nsw i64 %i, 1\n %again = icmp ult i64 %next, " + trips +
         "\n br i1 %again, label %loop, label %after\n after:\n ret void";
}

std::string swapLoop(const std::string& expected) {
  return R"(
      br label %loop
    loop:
      %seen = phi i32 [0, %entry], [%old, %loop]
      %pair = cmpxchg ptr addrspace(1) %p, i32 )" +
         expected + R"(, i32 1 monotonic monotonic
      %old = extractvalue {i32, i1} %pair, 0
      %done = extractvalue {i32, i1} %pair, 1
      br i1 %done, label %after, label %loop
    after:
      ret void)";
}

}  // namespace

TEST_CASE("specialising writes in the local size and known arguments") {
  const Ir ir("ptr addrspace(1) %p, i32 %known, i32 %unknown", R"(
    %size = call i64 @__tuff_local_size(i32 0)
    store i64 %size, ptr addrspace(1) %p
    %sum = add i32 %known, %unknown
    ret void)");
  const auto fields = specialize(ir.function(), ir.kernel.info, {.localSize = {48, 1, 1}, .knownFields = {{8, 4, 7}}});
  CHECK(hasLinesInOrder(ir.text(), {"__tuff_local_id.* !range", "store i64 48", "add i32 7, %unknown"}));
  CHECK(fields == std::vector<ArgumentField>{{8, 4}, {12, 4}});
}

TEST_CASE("floating-point choices are made once") {
  const auto settled = [](bool fused) {
    const Ir ir("float %a, float %b", R"(
      %product = call float @llvm.fmuladd.f32(float %a, float %b, float %a)
      %quotient = fdiv fast float %product, 4.0
      ret void)");
    settleFloatingPoint(ir.function(), fused);
    return ir.text();
  };
  CHECK(hasLinesInOrder(settled(true), {"llvm.fma.f32", "fmul nnan ninf float .*, 2.5"}));
  CHECK(hasLinesInOrder(settled(false), {"fmul float %a, %b", "fadd float"}));
}

TEST_CASE("a store into a distinct buffer does not disturb a load, but a barrier does") {
  const auto loadsLeft = [](uint64_t distinct, const std::string& between) {
    const Ir ir("ptr addrspace(1) %in, ptr addrspace(1) %out", R"(
      %first = load i32, ptr addrspace(1) %in
      store i32 %first, ptr addrspace(1) %out
      )" + between + R"(
      %second = load i32, ptr addrspace(1) %in
      store volatile i32 %second, ptr addrspace(1) %out
      ret void)");
    markAliasScopes(ir.function(), distinct);
    ir.toolchain.run(ir.function(), "early-cse<memssa>");
    return countLines(ir.text(), "load");
  };
  CHECK(loadsLeft(0b00, "") == 2);
  CHECK(loadsLeft(0b11, "") == 1);
  CHECK(loadsLeft(0b11, "call void @__tuff_barrier()") == 2);
}

TEST_CASE("a buffer is write-only if it is distinct from all that are read") {
  const Ir ir("ptr addrspace(1) %in, ptr addrspace(1) %out",
              "%v = load i32, ptr addrspace(1) %in\n store i32 %v, ptr addrspace(1) %out\n ret void");
  CHECK(findWriteOnlyStores(ir.function(), 0b11).size() == 1);
  CHECK(findWriteOnlyStores(ir.function(), 0b00).empty());
}

TEST_CASE("block moves become words, in line or in a loop") {
  const Ir ir("ptr addrspace(1) %p, ptr addrspace(1) %q", R"(
    call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %p, ptr addrspace(1) align 4 %q, i64 12, i1 false)
    call void @llvm.memset.p1.i64(ptr addrspace(1) align 2 %p, i8 1, i64 1000, i1 false)
    ret void)");
  expandBlockMoves(ir.function());
  CHECK(countLines(ir.text(), "store i32") == 3);
  CHECK(hasLinesInOrder(ir.text(), {"phi", "store i16 257", "icmp .*500"}));
  CHECK(countLines(ir.text(), "llvm.mem") == 0);
}

TEST_CASE("vectors are split into components, and small ones move as integers") {
  const Ir ir("ptr addrspace(1) %p", R"(
    %reals = load <2 x float>, ptr addrspace(1) %p
    %sum = fadd <2 x float> %reals, %reals
    store <2 x float> %sum, ptr addrspace(1) %p
    %shorts = bitcast <2 x float> %sum to <4 x i16>
    %third = extractelement <4 x i16> %shorts, i32 2
    store volatile i16 %third, ptr addrspace(1) %p
    %bytes = load volatile <4 x i8>, ptr addrspace(1) %p
    %doubled = add <4 x i8> %bytes, %bytes
    store <4 x i8> %doubled, ptr addrspace(1) %p
    ret void)");
  splitVectors(ir.function(), ir.toolchain);
  CHECK_FALSE(usesVectorTypes(ir.function()));
  CHECK(countLines(ir.text(), "fadd float") == 2);
  CHECK(countLines(ir.text(), "load i32|store i32") == 2);
}

TEST_CASE("a loop is unrolled when that lets a private array live in registers") {
  const auto isUnrolled = [](const std::string& index) {
    const Ir ir("", "%array = alloca [8 x i64]\n" +
                        loopOf("8", "%p = getelementptr i64, ptr %array, i64 " + index + "\n store i64 %i, ptr %p"));
    ir.toolchain.run(ir.function(), "simplifycfg,loop-simplify,lcssa");
    return unrollLoops(ir.function(), {}, ir.toolchain.analyses());
  };
  CHECK(isUnrolled("%i"));
  CHECK_FALSE(isUnrolled("%x"));
}

TEST_CASE("a walk along each lane's own row is unrolled to a cache line") {
  const Ir ir("ptr addrspace(1) %p, i64 %n",
              "%start = mul i64 %x, %n\n %row = getelementptr float, ptr addrspace(1) %p, i64 %start\n" +
                  loopOf("%n",
                         "%q = getelementptr float, ptr addrspace(1) %row, i64 %i\n"
                         "store float 0.0, ptr addrspace(1) %q"));
  unrollRowWalks(ir.function(), {16}, ir.toolchain);
  CHECK(countLines(ir.text(), "store float") == 16 + 1);
}

TEST_CASE("an index that cannot overflow is computed in 64 bits") {
  const auto widened = [](const std::string& flags) {
    const Ir ir("ptr addrspace(1) %p, i32 %n", "%i = trunc i64 %x to i32\n %sum = add " + flags + R"( i32 %i, %n
      %index = sext i32 %sum to i64
      store i64 %index, ptr addrspace(1) %p
      ret void)");
    widenIndices(ir.function(), {16});
    return countLines(ir.text(), "add i64") == 1;
  };
  CHECK(widened("nsw"));
  CHECK_FALSE(widened(""));
}

TEST_CASE("a loop that lanes leave at different times can be outlined") {
  const auto isOutlined = [](const std::string& trips) {
    const Ir ir("i64 %n", loopOf(trips, ""));
    outlineDivergentLoops(ir.function(), {16});
    return countLines(ir.text(), "phi i64") == 0;
  };
  CHECK(isOutlined("%x"));
  CHECK_FALSE(isOutlined("%n"));
}

TEST_CASE("a flattened group derives its ids from the linear one") {
  const Ir ir("ptr addrspace(1) %p", "store i64 %y, ptr addrspace(1) %p\n ret void");
  flattenGroup(ir.function(), {5, 3, 1});
  CHECK(hasLinesInOrder(ir.text(), {"__tuff_local_id.i32 0", "udiv i32 .*, 5", "urem i32 .*, 3"}));
  CHECK(countLines(ir.text(), "__tuff_global_id") == 0);
}

TEST_CASE("merged groups derive their ids from the global one") {
  const Ir ir("ptr addrspace(1) %p", "store i64 %lid, ptr addrspace(1) %p\n ret void");
  mergeGroups(ir.function(), {3, 1, 1});
  CHECK(hasLinesInOrder(ir.text(), {"__tuff_global_offset", "urem i64 .*, 3", "store"}));
  CHECK(countLines(ir.text(), "__tuff_local_id") == 0);
}

TEST_CASE("functions of half vectors are computed as floats") {
  const Ir ir("<16 x half> %h", "%m = call <16 x half> @llvm.maxnum.v16f16(<16 x half> %h, <16 x half> %h)\n ret void");
  promoteHalf(ir.function());
  CHECK(hasLinesInOrder(ir.text(), {"fpext", "llvm.maxnum.v16f32", "fptrunc"}));
}

TEST_CASE("a volatile variable of the work-item's own is nothing to wait on") {
  const Ir ir("", R"(
      %own = alloca i32
      br label %loop
    loop:
      %seen = load volatile i32, ptr %own
      %again = icmp eq i32 %seen, 0
      br i1 %again, label %loop, label %after
    after:
      ret void)");
  CHECK_FALSE(waitsForOthers(ir.function()));
}

TEST_CASE("taking a lock waits for others, but a retry loop is outlined") {
  CHECK(waitsForOthers(Ir("ptr addrspace(1) %p", swapLoop("0")).function()));
  const Ir retrying("ptr addrspace(1) %p", swapLoop("%seen"));
  CHECK_FALSE(waitsForOthers(retrying.function()));
  outlineRetryLoops(retrying.function());
  CHECK(countLines(retrying.text(), "cmpxchg") == 0);
  CHECK(countLines(textOf(*retrying.kernel.module), "cmpxchg") == 1);
}
