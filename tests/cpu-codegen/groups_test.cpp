#include <fmt/core.h>

#include <catch2/catch_test_macros.hpp>

#include "backend-cpu/codegen/groups/defer_atomics.hpp"
#include "backend-cpu/codegen/groups/forward_local_memory.hpp"
#include "backend-cpu/codegen/groups/relax_atomics.hpp"
#include "backend-cpu/codegen/groups/split_barriers.hpp"
#include "fixture.hpp"

using namespace tuff::cpu;
using namespace tuff::test;

namespace {

constexpr Extent localSize{64, 1, 1};

struct Split {
  explicit Split(std::string_view body)
      : ir("ptr addrspace(1) %p, i64 %n", body), kernel(splitAtBarriers(ir.function(), localSize, slots)) {}
  [[nodiscard]] std::string region(unsigned number) const { return textOf(*kernel.regions[number].function); }

  Ir ir;
  Slots slots{{16}, localSize, true};
  SplitKernel kernel;
};

}  // namespace

TEST_CASE("local variables get offsets in the scratch memory") {
  const Ir ir("",
              "store i8 1, ptr addrspace(3) @a\n store i8 2, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @b, "
              "i64 3)\n ret void",
              "@a = addrspace(3) global [100 x i8] undef\n @b = addrspace(3) global [8 x i8] undef");
  CHECK(placeLocalVariables(ir.function()) == 384);
  CHECK(countLines(ir.text(), "@a|@b") == 0);
  CHECK(countLines(ir.text(), "getelementptr i8, .* i64 256") == 1);
}

TEST_CASE("a private array is interleaved by lane unless its address escapes") {
  const auto placed = [](const std::string& escape) {
    Ir ir("ptr addrspace(1) %p, i64 %n", R"(
      %array = alloca [100 x i32]
      %element = getelementptr i32, ptr %array, i64 %n
      store i32 1, ptr %element
      )" + escape + "\n ret void");
    Slots slots({16}, localSize, false);
    placePrivateVariables(ir.function(), slots);
    CHECK(slots.bytesPerSlot() == 400);
    return ir.widened({16});
  };
  CHECK(countLines(placed(""), "store <16 x i32>") == 1);
  CHECK(countLines(placed("store ptr %array, ptr addrspace(1) %p"), "llvm.masked.scatter") == 1);
}

TEST_CASE("across a barrier, ids are recomputed, common values saved once and the rest in slots") {
  const Split split(R"(
    %address = getelementptr float, ptr addrspace(1) %p, i64 %x
    %own = load float, ptr addrspace(1) %address
    %common = load float, ptr addrspace(1) %p
    call void @__tuff_barrier()
    %sum = fadd float %own, %common
    store float %sum, ptr addrspace(1) %address
    ret void)");
  REQUIRE(split.kernel.regions.size() == 2);
  CHECK(split.kernel.regions[0].successors == std::vector<unsigned>{1});
  CHECK_FALSE(split.kernel.regions[0].mayReturn);
  CHECK(split.slots.bytesPerSlot() == sizeof(float));
  CHECK(split.kernel.stateSize == sizeof(uint32_t) + sizeof(float));
  CHECK(hasLinesInOrder(split.region(1), {"__tuff_global_id", "getelementptr float", "fadd"}));
  CHECK(countLines(split.region(0) + split.region(1), "__tuff_barrier") == 0);
}

TEST_CASE("an index that moves on in a barrier loop keeps its stride and needs no slot") {
  const Split split(R"(
      br label %loop
    loop:
      %index = phi i64 [%lid, %entry], [%next, %loop]
      %turn = phi i64 [0, %entry], [%nextTurn, %loop]
      call void @__tuff_barrier()
      store i64 %index, ptr addrspace(1) %p
      %next = add i64 %index, 64
      %nextTurn = add i64 %turn, 1
      %again = icmp ult i64 %nextTurn, %n
      br i1 %again, label %loop, label %after
    after:
      ret void)");
  CHECK(split.slots.bytesPerSlot() == 0);
  CHECK(split.kernel.regions[1].successors == std::vector<unsigned>{1});
  CHECK(split.kernel.regions[1].mayReturn);
}

TEST_CASE("work-items that return before a barrier sit out the next region") {
  const char* body = R"(
      %inside = icmp ult i64 %x, %n
      br i1 %inside, label %then, label %end
    then:
      call void @__tuff_barrier()
      store i64 1, ptr addrspace(1) %p
      br label %end
    end:
      ret void)";
  CHECK_FALSE(hasUniformBarriers(Ir("ptr addrspace(1) %p, i64 %n", body).function(), localSize));
  CHECK(hasLinesInOrder(Split(body).region(1), {"load i32", "br i1", "store i64 1"}));
}

TEST_CASE("atomics that nothing observes go to a tally") {
  const auto tallied = [](const std::string& use, uint64_t distinct) {
    const Ir ir("ptr addrspace(1) %bins, ptr addrspace(1) %other", R"(
      %bin = getelementptr i32, ptr addrspace(1) %bins, i64 %x
      %old = atomicrmw add ptr addrspace(1) %bin, i32 1 monotonic
      )" + use + "\n ret void");
    uint64_t localBytes = 0;
    const size_t tallies = deferAtomics(ir.function(), distinct, localBytes).size();
    CHECK(countLines(ir.text(), "atomicrmw add ptr addrspace.3.") == tallies);
    return tallies == 1;
  };
  CHECK(tallied("%v = load i32, ptr addrspace(1) %other", 0b11));
  CHECK_FALSE(tallied("%v = load i32, ptr addrspace(1) %other", 0));
  CHECK_FALSE(tallied("%v = load i32, ptr addrspace(1) %bins", 0b11));
  CHECK_FALSE(tallied("store i32 %old, ptr addrspace(1) %other", 0b11));
  CHECK_FALSE(tallied("fence release", 0b11));
}

TEST_CASE("a tally takes neither a release that the host may see, nor parts of its elements") {
  const auto deferred = [](const std::string& update) {
    const Ir ir(
        "ptr addrspace(1) %bins",
        "%bin = getelementptr i32, ptr addrspace(1) %bins, i64 1\n%old = atomicrmw add ptr addrspace(1) %bin, " +
            update + "\n ret void");
    uint64_t localBytes = 0;
    deferAtomics(ir.function(), 0, localBytes);
    ir.toolchain.run(ir.function(), "instsimplify,simplifycfg");
    return countLines(ir.text(), "atomicrmw add ptr addrspace.1.") == 0;
  };
  CHECK(deferred("i32 1 monotonic"));
  CHECK_FALSE(deferred("i32 1 release"));
  CHECK_FALSE(deferred("i64 1 monotonic"));
}

TEST_CASE("a load from local memory that straddles two stores becomes shuffles") {
  const auto forwarded = [](const std::string& between) {
    const Ir ir("ptr addrspace(3) %tile, ptr addrspace(1) %p, <4 x i32> %a, <4 x i32> %b, i64 %n", R"(
      %second = getelementptr i32, ptr addrspace(3) %tile, i64 4
      %middle = getelementptr i32, ptr addrspace(3) %tile, i64 3
      %anywhere = getelementptr i32, ptr addrspace(3) %tile, i64 %n
      store <4 x i32> %a, ptr addrspace(3) %tile
      store <4 x i32> %b, ptr addrspace(3) %second
      )" + between + R"(
      %v = load <4 x i32>, ptr addrspace(3) %middle
      store <4 x i32> %v, ptr addrspace(1) %p
      ret void)");
    forwardLocalMemory(ir.function(), ir.toolchain.analyses());
    return countLines(ir.text(), "(load|store) .*addrspace.3.") == 0;
  };
  CHECK(forwarded(""));
  CHECK_FALSE(forwarded("store i32 0, ptr addrspace(3) %anywhere"));
  CHECK_FALSE(forwarded("store i8 0, ptr addrspace(3) %second"));
}

TEST_CASE("an atomic load from one address is each work-item's own across a barrier") {
  const Split split(R"(
    %seen = load atomic i32, ptr addrspace(1) %p monotonic, align 4
    call void @__tuff_barrier()
    store i32 %seen, ptr addrspace(1) %p
    ret void)");
  CHECK(split.slots.bytesPerSlot() == sizeof(int32_t));
}

TEST_CASE("a series of barriers that may be skipped makes regions of linear total size") {
  std::string body = "%taken = icmp eq i64 %n, 0\n";
  for (int step = 0; step < 20; ++step)
    body += fmt::format(R"(
        br i1 %taken, label %then{0}, label %join{0}
      then{0}:
        call void @__tuff_barrier()
        br label %join{0}
      join{0}:
        store i64 %x, ptr addrspace(1) %p
      )",
                        step);
  const Split split(body + "ret void");
  size_t stores = 0;
  for (unsigned number = 0; number < split.kernel.regions.size(); ++number)
    stores += countLines(split.region(number), "store i64");
  CHECK(stores == 20);
}

TEST_CASE("only atomics that other groups can see stay atomic") {
  const Ir ir("ptr addrspace(1) %global, ptr addrspace(3) %local", R"(
    %a = atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
    %b = atomicrmw add ptr addrspace(3) %local, i32 1 monotonic
    fence syncscope("workgroup") seq_cst
    fence seq_cst
    ret void)");
  relaxGroupAtomics(ir.function());
  CHECK(hasLinesInOrder(ir.text(), {"atomicrmw add ptr addrspace.1.", "load i32, ptr addrspace.3.", "store i32"}));
  CHECK(countLines(ir.text(), "atomicrmw|fence") == 2);
}
