#include <catch2/catch_test_macros.hpp>

#include "backend-cpu/codegen/analysis/divergence.hpp"
#include "fixture.hpp"

using namespace tuff::cpu;
using namespace tuff::test;

namespace {

/// Shapes for a gang of 16 lanes, 4 vectors and 2 rows.
struct Analysed {
  Analysed(std::string_view parameters, std::string_view body)
      : ir(parameters, body), divergence(ir.function(), Lattice::ofGang({16, 4, 2})) {}

  [[nodiscard]] std::string exact(std::string_view name) const {
    return divergence.shapes().exact(ir.value(name)).toString();
  }
  [[nodiscard]] std::string likely(std::string_view name) const {
    return divergence.shapes().likely(ir.value(name)).toString();
  }
  [[nodiscard]] const Divergence::Node& node(std::string_view name) const {
    return divergence.node(llvm::cast<llvm::BasicBlock>(ir.value(name)));
  }

  Ir ir;
  Divergence divergence;
};

}  // namespace

TEST_CASE("sums, constant multiples and addresses keep strides") {
  const Analysed code("ptr addrspace(1) %p, i64 %n", R"(
    %row = mul i64 %y, %n
    %index = add i64 %row, %x
    %address = getelementptr float, ptr addrspace(1) %p, i64 %index
    %rowAddress = getelementptr float, ptr addrspace(1) %p, i64 %row
    %shared = load float, ptr addrspace(1) %rowAddress
    %own = load float, ptr addrspace(1) %address
    %backwards = sub i64 %n, %x
    %group = sub i64 %x, %lid
    %column = mul i64 %x, %n
    %wrapped = trunc i64 %x to i4
    ret void)");
  CHECK(code.exact("address") == "4,64,*");
  CHECK(code.exact("shared") == "0,0,*");
  CHECK(code.exact("own") == "*,*,*");
  CHECK(code.exact("backwards") == "-1,-16,0");
  CHECK(code.exact("group") == "0,0,0");
  CHECK(code.exact("column") == "*,*,0");
  CHECK(code.exact("wrapped") == "1,0,0");
}

TEST_CASE("what may wrap or be clamped has a likely stride but no exact one") {
  const Analysed code("i32 %n", R"(
    %i = trunc i64 %x to i32
    %extended = zext i32 %i to i64
    %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %n)
    %quotient = udiv i32 %i, %n
    %remainder = urem i32 %i, %n
    %inTile = and i32 %i, 15
    %parity = and i32 %i, 1
    %sum = add i32 %quotient, %remainder
    ret void)");
  CHECK(code.exact("extended") == "*,*,0");
  CHECK(code.likely("extended") == "1,16,0");
  CHECK(code.likely("clamped") == "1,16,0");
  CHECK(code.likely("quotient") == "0,0,0");
  CHECK(code.likely("remainder") == "1,16,0");
  CHECK(code.likely("inTile") == "1,*,0");
  CHECK(code.likely("parity") == "*,*,0");
  CHECK(code.likely("sum") == "1,16,0");
}

TEST_CASE("a phi varies where work-items meet, and only there") {
  const Analysed code("i1 %uniform", R"(
      %divergent = trunc i64 %x to i1
      br i1 %uniform, label %first, label %together
    first:
      br label %together
    together:
      %same = phi i32 [1, %entry], [2, %first]
      br i1 %divergent, label %second, label %meeting
    second:
      br label %meeting
    meeting:
      %mixed = phi i32 [1, %together], [2, %second]
      ret void)");
  CHECK(code.exact("same") == "0,0,0");
  CHECK(code.exact("mixed") == "*,*,*");
  CHECK_FALSE(code.node("first").hasOwnMask);
  CHECK(code.node("second").hasOwnMask);
  CHECK(code.node("meeting").isMeetingPoint);
  CHECK(code.node("meeting").maskOwner == nullptr);
}

TEST_CASE("the counter of a divergent loop is uniform inside it and varies after it") {
  const Analysed code("", R"(
      br label %loop
    loop:
      %count = phi i64 [0, %entry], [%next, %loop]
      %next = add i64 %count, 1
      %again = icmp ult i64 %next, %x
      br i1 %again, label %loop, label %after
    after:
      %final = add i64 %next, 0
      ret void)");
  CHECK(code.node("loop").hasOwnMask);
  CHECK(code.exact("next") == "0,0,0");
  CHECK(code.exact("final") == "*,*,*");
}
