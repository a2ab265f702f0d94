// The passes that rewrite arithmetic. LLVM evaluates each function before and after, on edge cases and random bits.
#include <fmt/core.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Module.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "backend-vulkan/codegen/passes.hpp"
#include "tests/ir-support/ir.hpp"

using namespace tuff::test;
using namespace tuff::vulkan;

namespace {

uint64_t interestingBits(std::mt19937_64& random) {
  const uint64_t bit = uint64_t{1} << random() % 64;
  const std::array<uint64_t, 8> choices{0, UINT64_MAX, bit, bit - 1, -bit, random() % 140, random(), random()};
  return choices[random() % choices.size()];
}

/// Folds a function of one block, an instruction at a time.
llvm::Constant* evaluate(llvm::Function& function, const llvm::SmallVector<llvm::Constant*>& arguments) {
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> values;
  for (const auto [parameter, argument] : zip(function.args(), arguments)) values[&parameter] = argument;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    llvm::SmallVector<llvm::Constant*> operands;
    for (llvm::Value* operand : instruction.operand_values())
      operands.push_back(llvm::isa<llvm::Constant>(operand) ? llvm::cast<llvm::Constant>(operand) : values[operand]);
    if (instruction.isTerminator()) return operands[0];
    values[&instruction] = llvm::ConstantFoldInstOperands(&instruction, operands, function.getDataLayout());
    if (!values[&instruction]) FAIL("cannot fold " << instruction.getOpcodeName());
  }
  return nullptr;
}

/// `body` computes the i64 %result from the i64 values %a to %d. Returns the function after the passes.
std::string checkMeaningIsKept(const std::string& body, void (*passes)(llvm::Function&)) {
  INFO(body);
  const std::string text = "define i64 @k(i64 %a, i64 %b, i64 %c, i64 %d) {\n" + body + "\nret i64 %result\n}";
  const auto before = parseIr(text);
  const auto after = parseIr(text);
  passes(*after->getFunction("k"));
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable.
  int compared = 0;
  for (int round = 0; round < 150; ++round) {
    llvm::SmallVector<llvm::Constant*> arguments;
    while (arguments.size() < 4)
      arguments.push_back(
          llvm::ConstantInt::get(llvm::Type::getInt64Ty(before->getContext()), interestingBits(random)));
    const llvm::Constant* expected = evaluate(*before->getFunction("k"), arguments);
    if (llvm::isa<llvm::UndefValue>(expected)) continue;
    ++compared;
    if (evaluate(*after->getFunction("k"), arguments) != expected) FAIL("the results differ in round " << round);
  }
  CHECK(compared >= 20);
  return textOf(*after->getFunction("k"));
}

/// Makes %x and %y of `width` bits, and folds the %z that `operation` gives into the result.
std::string atWidth(unsigned width, const std::string& operation) {
  const std::string body = fmt::format(
      R"(%a1 = zext i64 %a to i256
         %b1 = zext i64 %b to i256
         %c1 = sext i64 %c to i256
         %d1 = sext i64 %d to i256
         %c2 = shl i256 %c1, 64
         %d2 = shl i256 %d1, 64
         %x1 = or i256 %a1, %c2
         %y1 = or i256 %b1, %d2
         %x = trunc i256 %x1 to T
         %y = trunc i256 %y1 to T
         %n1 = urem i64 %b, {}
         %n2 = zext i64 %n1 to i256
         %n = trunc i256 %n2 to T
         {}
         %z1 = sext T %z to i256
         %z2 = lshr i256 %z1, 61
         %z3 = lshr i256 %z1, 122
         %z4 = xor i256 %z1, %z2
         %z5 = xor i256 %z4, %z3
         %result = trunc i256 %z5 to i64)",
      width, operation);
  std::string typed;
  for (const char letter : body) typed += letter == 'T' ? fmt::format("i{}", width) : std::string(1, letter);
  return typed;
}

}  // namespace

TEST_CASE("integers of odd widths keep their meaning in words") {
  const unsigned width = GENERATE(1, 5, 33, 65, 128, 160);
  std::vector<std::string> operations{"%z = shl T %x, %n", "%z = lshr T %x, %n", "%z = ashr T %x, %n"};
  for (const char* name : {"add", "sub", "mul", "xor"}) operations.push_back(fmt::format("%z = {} T %x, %y", name));
  for (const char* name : {"eq", "ult", "sle"})
    operations.push_back(fmt::format("%p = icmp {} T %x, %y\n%z = select i1 %p, T %x, T %n", name));
  if (width == 33) operations.insert(operations.end(), {"%z = sdiv T %x, 7", "%z = urem T %x, 1000"});
  for (const std::string& operation : operations) {
    const std::string text = checkMeaningIsKept(atWidth(width, operation), legalizeIntegers);
    CHECK(countLines(text, "i(5|33|65|128|160|256) ") == 0);
  }
}

TEST_CASE("integer intrinsics that Vulkan lacks are expanded") {
  const unsigned width = GENERATE(8, 24, 64, 96);
  std::vector<std::string> operations{"%z = call T @llvm.ctpop.T(T %x)", "%z = call T @llvm.bitreverse.T(T %x)"};
  for (const char* name : {"ctlz", "cttz"})
    operations.push_back(fmt::format("%z = call T @llvm.{}.T(T %x, i1 false)", name));
  for (const char* name : {"fshl", "fshr"})
    for (const char* amount : {"%y", "3"})
      operations.push_back(fmt::format("%z = call T @llvm.{}.T(T %x, T %n, T {})", name, amount));
  for (const char* name : {"uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"})
    operations.push_back(fmt::format("%z = call T @llvm.{}.T(T %x, T %y)", name));
  for (const char* name : {"uadd", "ssub", "umul", "smul"})
    operations.push_back(
        fmt::format("%o = call {{T, i1}} @llvm.{}.with.overflow.T(T %x, T %y)\n%p = extractvalue {{T, i1}} %o, 1\n%z = "
                    "zext i1 %p to T",
                    name));
  if (width % 16 == 0) operations.emplace_back("%z = call T @llvm.bswap.T(T %x)");
  for (const std::string& operation : operations) {
    const std::string text = checkMeaningIsKept(atWidth(width, operation), expandIntrinsics);
    CHECK(countLines(text, "call ") == countLines(text, "call i32 "));
  }
}

TEST_CASE("floating-point intrinsics that Vulkan lacks are expanded") {
  const std::string operation =
      GENERATE(as<std::string>(),
               "%z = call double @llvm.copysign.f64(double %x, double %y)\n%result = bitcast double %z to i64",
               "%s = sitofp i64 %a to double\n%h = fmul double %s, 0.25\n%z = call double @llvm.round.f64(double %h)\n"
               "%result = bitcast double %z to i64",
               "%result = call i64 @llvm.fptosi.sat.i64.f64(double %x)",
               "%result = call i64 @llvm.fptoui.sat.i64.f64(double %x)");
  const std::string text = checkMeaningIsKept(
      "%x = bitcast i64 %a to double\n%y = bitcast i64 %b to double\n" + operation, expandIntrinsics);
  CHECK(countLines(text, "copysign|round|\\.sat") == 0);
}

TEST_CASE("doubles can be rounded to integers without the instructions for it") {
  const std::string rounding = GENERATE(as<std::string>(), "trunc", "floor", "ceil", "rint");
  const std::string value = GENERATE(as<std::string>(), "%x = bitcast i64 %a to double",
                                     "%s = sitofp i64 %a to double\n%x = fmul double %s, 0.25");
  const std::string body =
      fmt::format("{}\n%z = call double @llvm.{}.f64(double %x)\n%result = bitcast double %z to i64", value, rounding);
  CHECK(countLines(checkMeaningIsKept(body, expandRoundingOfDoubles), "llvm." + rounding) == 0);
}

TEST_CASE("each class of floating-point numbers is told by its bits") {
  for (const unsigned classes : {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 3, 504, 612}) {
    const std::string body = fmt::format(
        "%x = bitcast i64 %a to double\n%p = call i1 @llvm.is.fpclass.f64(double %x, i32 {})\n%result = zext i1 %p to "
        "i64",
        classes);
    CHECK(countLines(checkMeaningIsKept(body, expandIntrinsics), "call") == 0);
  }
}

TEST_CASE("vectors and aggregates become scalars") {
  const std::string body = GENERATE(as<std::string>(), R"(
    %x = bitcast i64 %a to <8 x i8>
    %y = bitcast i64 %b to <8 x i8>
    %mixed = shufflevector <8 x i8> %x, <8 x i8> %y, <6 x i32> <i32 9, i32 0, i32 15, i32 3, i32 3, i32 8>
    %triple = bitcast <6 x i8> %mixed to <3 x i16>
    %sum = add <3 x i16> %triple, <i16 1, i16 2, i16 3>
    %bits = bitcast <3 x i16> %sum to i48
    %result = zext i48 %bits to i64)",
                                    R"(
    %x = bitcast i64 %a to <4 x i16>
    %lane = and i64 %b, 3
    %other = and i64 %c, 3
    %picked = extractelement <4 x i16> %x, i64 %lane
    %y = insertelement <4 x i16> %x, i16 %picked, i64 %other
    %greater = call <4 x i16> @llvm.umax.v4i16(<4 x i16> %x, <4 x i16> %y)
    %result = bitcast <4 x i16> %greater to i64)",
                                    R"(
    %inner = insertvalue [2 x i64] [i64 7, i64 9], i64 %a, 1
    %outer = insertvalue {i8, [2 x i64], i64} {i8 1, [2 x i64] zeroinitializer, i64 5}, [2 x i64] %inner, 1
    %flag = trunc i64 %b to i1
    %chosen = select i1 %flag, {i8, [2 x i64], i64} %outer, {i8, [2 x i64], i64} zeroinitializer
    %result = extractvalue {i8, [2 x i64], i64} %chosen, 1, 1)");
  CHECK(countLines(checkMeaningIsKept(body, scalarize), " x i") == 0);
}

TEST_CASE("division is scaled, and refined unless the program allows an error") {
  const auto after = [](const std::string& division, const Target& target) {
    const auto module =
        parseIr("define float @k(float %a, float %b) {\n%q = " + division + "\nret float %q\n}\n!0 = !{float 2.5}");
    boundDivision(*module->getFunction("k"), target);
    return textOf(*module->getFunction("k"));
  };
  const Target gpu{.fusedMultiplyAdd = true};
  CHECK(hasLinesInOrder(after("fdiv float %a, %b", gpu), {"fabs", "fmul", "fdiv", "llvm.fma", "llvm.fma", "fmul"}));
  CHECK(countLines(after("fdiv float %a, %b", gpu), "fcmp olt") == 1);  // A denormal divisor is not refined as it is.
  CHECK(countLines(after("fdiv float %a, %b, !fpmath !0", gpu), "llvm.fma") == 0);
  CHECK(countLines(after("fdiv float %a, %b, !fpmath !0", gpu), "fmul") == 2);
  CHECK(countLines(after("fdiv afn float %a, %b", gpu), "fmul") == 0);
  CHECK(countLines(after("fdiv float %a, %b", {.exactDivision = true}), "fmul") == 0);
  CHECK(countLines(after("call float @llvm.sqrt.f32(float %a)", gpu), "llvm.fma") == 2);
}
