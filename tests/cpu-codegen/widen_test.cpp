#include "backend-cpu/codegen/widen/widen.hpp"

#include <catch2/catch_test_macros.hpp>

#include "backend-cpu/codegen/widen/linearize.hpp"
#include "backend-cpu/codegen/widen/prologue.hpp"
#include "fixture.hpp"

using namespace tuff::cpu;
using namespace tuff::test;

namespace {

constexpr Gang oneVector{16};
constexpr const char* buffers = "ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %n";

constexpr const char* guardedStore = R"(
    %inside = icmp ult i64 %x, %n
    br i1 %inside, label %then, label %end
  then:
    %target = getelementptr float, ptr addrspace(1) %out, i64 %x
    store float 1.0, ptr addrspace(1) %target
    br label %end
  end:
    ret void)";

/// Loads a float at `%index`, which `indexing` defines.
std::string loadAt(const std::string& indexing, const Gang& gang = oneVector,
                   unsigned leastPermutedElement = UINT_MAX) {
  return Ir(buffers, indexing + R"(
    %source = getelementptr float, ptr addrspace(1) %in, i64 %index
    %value = load float, ptr addrspace(1) %source
    ret void)")
      .widened(gang, leastPermutedElement);
}

}  // namespace

TEST_CASE("linearising leaves uniform control flow as it is") {
  const Ir ir("i1 %c, ptr addrspace(1) %p", R"(
      br i1 %c, label %then, label %end
    then:
      store i64 %x, ptr addrspace(1) %p
      br label %end
    end:
      ret void)");
  const std::string before = ir.text();
  linearize(ir.function(), oneVector);
  CHECK(ir.text() == before);
}

TEST_CASE("a divergent block is masked, and skipped when nobody enters it") {
  const Ir ir(buffers, guardedStore);
  linearize(ir.function(), oneVector);
  CHECK(hasLinesInOrder(ir.text(), {"__tuff_any.i1 %inside", "br i1", "__tuff_mask.i1 %inside", "store"}));
}

TEST_CASE("a harmless divergent block runs untested, and its phi becomes a select") {
  const Ir ir("ptr addrspace(1) %p", R"(
      %odd = trunc i64 %x to i1
      br i1 %odd, label %then, label %end
    then:
      %tripled = mul i64 %x, 3
      br label %end
    end:
      %result = phi i64 [%x, %entry], [%tripled, %then]
      store i64 %result, ptr addrspace(1) %p
      ret void)");
  linearize(ir.function(), oneVector);
  CHECK(countLines(ir.text(), "br i1|phi") == 0);
  CHECK(countLines(ir.text(), "select i1 %odd, i64 %tripled, i64 %x") == 1);
}

TEST_CASE("a divergent loop goes round while anyone is left in it") {
  const Ir ir("", R"(
      br label %loop
    loop:
      %count = phi i64 [0, %entry], [%next, %loop]
      %next = add i64 %count, 1
      %again = icmp ult i64 %next, %x
      br i1 %again, label %loop, label %after
    after:
      ret void)");
  linearize(ir.function(), oneVector);
  CHECK(hasLinesInOrder(ir.text(), {"phi i1 .* true, %entry", "__tuff_mask", "select i1 .*, i1 %again, i1 false"}));
  CHECK(countLines(ir.text(), "br i1") == 1);
  CHECK(countLines(ir.text(), "__tuff_any") == 1);
}

TEST_CASE("a bounds check masks the store, unless the prologue has assumed it away") {
  CHECK(countLines(Ir(buffers, guardedStore).widened(oneVector), "llvm.masked.store") == 1);

  Ir ir(buffers, guardedStore);
  REQUIRE(assumeTypicalGang(ir.function(), oneVector));
  const std::string text = ir.widened(oneVector);
  CHECK(countLines(text, "llvm.masked") == 0);
  CHECK(hasLinesInOrder(text, {"icmp ult i64", "store <16 x float>"}));
  CHECK(countLines(text, "ret i1 false") == 1);
}

TEST_CASE("no work-item loads on the strength of an assumption that has not been tested") {
  Ir ir(buffers, R"(
      %column = urem i64 %x, %n
      %source = getelementptr float, ptr addrspace(1) %in, i64 %column
      %value = load float, ptr addrspace(1) %source
      store float %value, ptr addrspace(1) %out
      ret void)");
  REQUIRE(assumeTypicalGang(ir.function(), oneVector));
  CHECK(hasLinesInOrder(ir.text(), {"urem", "__tuff_commit", "load float"}));
}

TEST_CASE("a comparison of the local id is not assumed, since every group has gangs that straddle it") {
  const Ir ir("", "%first = icmp eq i64 %lid, 0\n ret void");
  CHECK_FALSE(assumeTypicalGang(ir.function(), oneVector));
}

TEST_CASE("the shape of an address decides how it is loaded") {
  CHECK(countLines(loadAt("%index = add i64 %n, 1"), "load float") == 1);
  CHECK(countLines(loadAt("%index = add i64 %x, %n"), "load <16 x float>") == 1);
  CHECK(hasLinesInOrder(loadAt("%index = sub i64 %n, %x"), {"load <16 x float>", "shufflevector .*<i32 15, i32 14"}));
  CHECK(countLines(loadAt("%index = shl i64 %x, 1"), "load <16 x float>") == 2);
  CHECK(countLines(loadAt("%index = mul i64 %x, %n"), "llvm.masked.gather") == 1);
}

TEST_CASE("a clamped index is tested at run time before it is gathered") {
  const std::string text = loadAt("%index = call i64 @llvm.umin.i64(i64 %x, i64 %n)");
  CHECK(hasLinesInOrder(text,
                        {"br i1", "load <16 x float>", "llvm.umin.v16i64", "llvm.masked.gather", "phi <16 x float>"}));
}

TEST_CASE("rows share what does not depend on the row, and vectors what does not depend on the lane") {
  constexpr Gang block{16, 2, 4};
  CHECK(countLines(loadAt("%index = add i64 %x, %n", block), "load <16 x float>") == 2);
  CHECK(countLines(loadAt("%index = mul i64 %y, %n", block), "load float") == 4);
}

TEST_CASE("the fields of a record are loaded together") {
  const auto loadPair = [](const std::string& index) {
    return Ir(buffers, index + R"(
      %first = getelementptr <2 x float>, ptr addrspace(1) %in, i64 %index
      %second = getelementptr i8, ptr addrspace(1) %first, i64 4
      %re = load float, ptr addrspace(1) %first
      %im = load float, ptr addrspace(1) %second
      ret void)")
        .widened(oneVector);
  };
  CHECK(countLines(loadPair("%index = add i64 %x, 0"), "load ") == 2);
  CHECK(countLines(loadPair("%index = mul i64 %x, %n"), "llvm.masked.gather.v16i64") == 1);
}

TEST_CASE("a record that is updated in place, field by field, is still moved whole") {
  const std::string text = Ir(buffers, R"(
      %first = getelementptr <2 x float>, ptr addrspace(1) %out, i64 %x
      %second = getelementptr i8, ptr addrspace(1) %first, i64 4
      %re = load float, ptr addrspace(1) %first
      %negated = fneg float %re
      store float %negated, ptr addrspace(1) %first
      %im = load float, ptr addrspace(1) %second
      %sum = fadd float %re, %im
      store float %sum, ptr addrspace(1) %second
      ret void)")
                               .widened(oneVector);
  CHECK(countLines(text, "load <16 x float>") == 2);
  CHECK(countLines(text, "store <16 x float>") == 2);
}

TEST_CASE("a small table is permuted, and so is a window round lanes that may be close") {
  const std::string product = "%product = mul i64 %x, %n\n";
  CHECK(countLines(loadAt(product + "%index = and i64 %product, 63", oneVector, 1), "vpermi2var") == 2);
  CHECK(
      hasLinesInOrder(loadAt("%index = udiv i64 %x, 3", oneVector, 1), {"br i1", "vpermi2var", "llvm.masked.gather"}));
  CHECK(countLines(loadAt(product + "%index = lshr i64 %product, 20", oneVector, 1), "vpermi2var") == 0);
}

TEST_CASE("rows of short vectors share a register") {
  const std::string text = Ir(buffers, R"(
    %index = mul i64 %x, %y
    %real = uitofp i64 %index to float
    %square = fmul float %real, %real
    ret void)")
                               .widened({8, 1, 4});
  CHECK(countLines(text, "fmul <16 x float>") == 2);
}

TEST_CASE("a transposed access moves a record of rows for each lane") {
  CHECK(countLines(loadAt("%start = mul i64 %x, %n\n %index = add i64 %start, %y", {16, 1, 8}), "load <8 x float>") ==
        16);
}

TEST_CASE("a call with no vector form runs lane by lane, even on a guessed value") {
  const std::string text = Ir(buffers, R"(
    %row = udiv i64 %x, %n
    %result = call i64 @rare(i64 %row)
    %target = getelementptr i64, ptr addrspace(1) %out, i64 %x
    store i64 %result, ptr addrspace(1) %target
    ret void)",
                              "declare i64 @rare(i64) memory(none) nounwind willreturn")
                               .widened(oneVector);
  CHECK(hasLinesInOrder(text, {"extractelement", "call i64 @rare", "insertelement", "store <16 x i64>"}));
}

TEST_CASE("a widened atomic load stays in its loop") {
  const std::string text = Ir(buffers, R"(
    %flag = getelementptr i32, ptr addrspace(1) %in, i64 %x
    %state = load atomic i32, ptr addrspace(1) %flag monotonic, align 4
    ret void)")
                               .widened(oneVector);
  CHECK(hasLinesInOrder(text, {"fence syncscope..singlethread", "load <16 x i32>"}));
}

TEST_CASE("integers are divided as doubles, which cannot trap") {
  const std::string text =
      Ir("i32 %n", "%i = trunc i64 %x to i32\n %square = mul i32 %i, %i\n %q = sdiv i32 %n, %square\n ret void")
          .widened(oneVector);
  CHECK(countLines(text, "fdiv <16 x double>") == 1);
  CHECK(countLines(text, "sdiv") == 0);
}

TEST_CASE("atomics on one address are combined, and others run lane by lane") {
  const auto countAt = [](const std::string& index) {
    return Ir(buffers, index + R"(
      %counter = getelementptr i32, ptr addrspace(1) %out, i64 %index
      %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
      ret void)")
        .widened({16, 2});
  };
  CHECK(countLines(countAt("%index = add i64 %n, 0"), "atomicrmw") == 1);
  CHECK(countLines(countAt("%index = add i64 %x, 0"), "atomicrmw") == 32);
}

TEST_CASE("vector types do not fit in lanes") {
  CHECK(fitsInLanes(Ir(buffers, guardedStore).function()));
  CHECK_FALSE(fitsInLanes(Ir(buffers, "%v = load <4 x float>, ptr addrspace(1) %in\n ret void").function()));
}
