// Builtins that are a few of LLVM's operations, and so can stay vectors.
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {
namespace {

using llvm::Constant;
using llvm::ConstantFP;
using llvm::Type;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

template <intrinsic::ID Id>
Value* same(BuiltinCall& call) {
  return call.CreateIntrinsic(Id, {call.type()}, call.arguments());
}

/// For the intrinsics whose last operand says whether an edge case is poison.
template <intrinsic::ID Id>
Value* total(BuiltinCall& call) {
  return call.CreateBinaryIntrinsic(Id, call.argument(0), call.getFalse());
}

template <intrinsic::ID Maximum, intrinsic::ID Minimum>
Value* clamp(BuiltinCall& call) {
  Value* raised = call.CreateBinaryIntrinsic(Maximum, call.argument(0), call.argument(1));
  return call.CreateBinaryIntrinsic(Minimum, raised, call.argument(2));
}

template <llvm::CmpInst::Predicate TakesSecond>
Value* choose(BuiltinCall& call) {
  Value* takesSecond = call.CreateFCmp(TakesSecond, call.argument(0), call.argument(1));
  return call.CreateSelect(takesSecond, call.argument(1), call.argument(0));
}

Value* fusedMultiplyAdd(BuiltinCall& call) {
  // LLVM computes a half fma as a float one, which rounds twice.
  const bool isNative = call.traits().fusedMultiplyAdd && !call.type()->getScalarType()->isHalfTy();
  return isNative ? same<intrinsic::fma>(call) : call.forwardToLibrary();
}

/// Says how far the result may be off, for a back end that has a quicker way to that.
Value* squareRoot(BuiltinCall& call) {
  if (call.type()->getScalarType()->isFloatTy())
    call.setDefaultFPMathTag(llvm::MDBuilder(call.getContext()).createFPMath(3));
  return same<intrinsic::sqrt>(call);
}

Value* approximateSquareRoot(BuiltinCall& call) {
  call.getFastMathFlags().setApproxFunc();
  return squareRoot(call);
}

/// Whether the device's own instruction may serve a function of floats.
bool takesInstruction(BuiltinCall& call, bool isAccurateEnough) {
  const bool isAllowed = isAccurateEnough || call.traits().relaxedMath || call.name().operation.starts_with("native_");
  if (!isAllowed || !call.traits().transcendentalInstructions || !call.type()->getScalarType()->isFloatTy())
    return false;
  call.getFastMathFlags().setApproxFunc();
  return true;
}

template <intrinsic::ID Id>
Value* transcendental(BuiltinCall& call) {
  return takesInstruction(call, false) ? same<Id>(call) : call.forwardToLibrary();
}

Value* reciprocalRoot(BuiltinCall& call) {
  if (!takesInstruction(call, true)) return call.forwardToLibrary();
  return call.CreateFDiv(ConstantFP::get(call.type(), 1), same<intrinsic::sqrt>(call));
}

Value* nativeQuotient(BuiltinCall& call) {
  if (!takesInstruction(call, false)) return call.forwardToLibrary();
  const auto operands = call.arguments();
  return call.CreateFDiv(operands.size() == 1 ? ConstantFP::get(call.type(), 1) : operands[0], operands.back());
}

/// A literal exponent such as 2 or -1.5 takes a few products. Each adds its rounding, which sets the range.
Value* power(BuiltinCall& call) {
  using namespace llvm::PatternMatch;
  const llvm::APFloat* real = nullptr;
  const llvm::APInt* integer = nullptr;
  double halves = 0;
  if (match(call.argument(1), m_APFloat(real))) halves = 2 * real->convertToDouble();
  if (match(call.argument(1), m_APInt(integer))) halves = 2 * integer->signedRoundToDouble();
  if (halves == 0 || halves < -8 || halves > 16 || halves != std::trunc(halves)) return call.forwardToLibrary();
  return call.callLibrary("powerByProducts", call.type(), {call.argument(0), call.getInt32(static_cast<int>(halves))});
}

Value* multiply(BuiltinCall& call) { return call.CreateMul(call.argument(0), call.argument(1)); }

Value* multiplyAdd(BuiltinCall& call) { return call.CreateAdd(multiply(call), call.argument(2)); }

Value* rotate(BuiltinCall& call) {
  return call.CreateIntrinsic(intrinsic::fshl, {call.type()}, {call.argument(0), call.argument(0), call.argument(1)});
}

Value* countBits(BuiltinCall& call) {
  return call.CreateZExtOrTrunc(call.CreateUnaryIntrinsic(intrinsic::ctpop, call.argument(0)), call.type());
}

/// The offset and the count, which come last, may be integers of any size.
Value* bitField(BuiltinCall& call) {
  auto arguments = call.arguments();
  for (Value*& number : llvm::MutableArrayRef(arguments).take_back(2))
    number = call.CreateZExtOrTrunc(number, call.getInt32Ty());
  return call.callLibrary(call.name().operation, call.type(), arguments);
}

/// For the operations that return two integers through their first argument.
template <Value* (*Second)(BuiltinCall&, Value*, Value*), llvm::Instruction::BinaryOps First>
Value* pair(BuiltinCall& call) {
  Value* x = call.argument(1);
  Value* y = call.argument(2);
  call.CreateStore(call.CreateBinOp(First, x, y), call.argument(0));
  return call.CreateStore(Second(call, x, y), call.CreateConstInBoundsGEP1_64(x->getType(), call.argument(0), 1));
}

Value* carry(BuiltinCall& call, Value* x, Value* y) {
  return call.CreateZExt(call.CreateICmpULT(call.CreateAdd(x, y), x), x->getType());
}

Value* borrow(BuiltinCall& call, Value* x, Value* y) { return call.CreateZExt(call.CreateICmpULT(x, y), x->getType()); }

template <bool IsSigned>
Value* highProduct(BuiltinCall& call, Value* x, Value* y) {
  return call.callLibrary(IsSigned ? "s_mul_hi" : "u_mul_hi", x->getType(), {x, y});
}

Value* dot(BuiltinCall& call) {
  const auto component = [&](unsigned side, unsigned index) {
    return call.CreateExtractElement(call.argument(side), index);
  };
  Value* sum = call.CreateFMul(component(0, 0), component(1, 0));
  for (unsigned index = 1; index < componentCount(call.argument(0)->getType()); ++index)
    sum = call.CreateIntrinsic(intrinsic::fmuladd, {call.type()}, {component(0, index), component(1, index), sum});
  return sum;
}

template <bool FirstIsSigned, bool SecondIsSigned>
Value* integerDot(BuiltinCall& call) {
  const auto component = [&](Value* factor, unsigned index, bool isSigned) {
    Value* narrow = factor->getType()->isVectorTy()
                        ? call.CreateExtractElement(factor, index)
                        : call.CreateTrunc(call.CreateLShr(factor, 8 * index), call.getInt8Ty());
    return call.CreateIntCast(narrow, call.type(), isSigned);
  };
  const Type* factorType = call.argument(0)->getType();
  Value* sum = Constant::getNullValue(call.type());
  for (unsigned index = 0; index < (factorType->isVectorTy() ? componentCount(factorType) : 4); ++index)
    sum = call.CreateAdd(sum, call.CreateMul(component(call.argument(0), index, FirstIsSigned),
                                             component(call.argument(1), index, SecondIsSigned)));
  if (!call.name().operation.contains("AccSat")) return sum;
  return call.CreateBinaryIntrinsic(FirstIsSigned ? intrinsic::sadd_sat : intrinsic::uadd_sat, sum, call.argument(2));
}

Value* bitsOf(BuiltinCall& call, Value* value) {
  Type* type = value->getType();
  return call.CreateBitCast(value, type->getWithNewType(call.getIntNTy(type->getScalarSizeInBits())));
}

Value* magnitude(BuiltinCall& call) { return call.CreateUnaryIntrinsic(intrinsic::fabs, call.argument(0)); }

/// The translator widens vectors of booleans to bytes.
Value* truth(BuiltinCall& call, Value* condition) { return call.CreateSExt(condition, call.type()); }

template <llvm::CmpInst::Predicate Predicate>
Value* compareWithInfinity(BuiltinCall& call) {
  return truth(call, call.CreateFCmp(Predicate, magnitude(call), ConstantFP::getInfinity(call.argument(0)->getType())));
}

Value* isNan(BuiltinCall& call) { return truth(call, call.CreateFCmpUNO(call.argument(0), call.argument(0))); }

Value* isNormal(BuiltinCall& call) {
  Type* type = call.argument(0)->getType();
  const auto least = llvm::APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics());
  return call.CreateAnd(truth(call, call.CreateFCmpOGE(magnitude(call), ConstantFP::get(type, least))),
                        compareWithInfinity<llvm::CmpInst::FCMP_OLT>(call));
}

Value* hasSignBit(BuiltinCall& call) { return truth(call, call.CreateIsNeg(bitsOf(call, call.argument(0)))); }

template <llvm::Instruction::BinaryOps Operation>
Value* reduceBooleans(BuiltinCall& call) {
  return call.foldComponents(Operation, call.CreateIsNotNull(call.argument(0)));
}

Value* select(BuiltinCall& call) {
  Value* choice = call.argument(2);
  Value* takesSecond = call.type()->isVectorTy() ? call.CreateIsNeg(choice) : call.CreateIsNotNull(choice);
  return call.CreateSelect(takesSecond, call.argument(1), call.argument(0));
}

Value* selectBits(BuiltinCall& call) {
  Value* mask = bitsOf(call, call.argument(2));
  Value* first = call.CreateAnd(bitsOf(call, call.argument(0)), call.CreateNot(mask));
  return call.CreateBitCast(call.CreateOr(first, call.CreateAnd(bitsOf(call, call.argument(1)), mask)), call.type());
}

/// With a constant mask, this folds to a shufflevector.
template <unsigned Sources>
Value* shuffle(BuiltinCall& call) {
  const unsigned sourceSize = componentCount(call.argument(0)->getType());
  Value* result = llvm::PoisonValue::get(call.type());
  for (unsigned index = 0; index < componentCount(call.type()); ++index) {
    Value* choice = call.CreateZExtOrTrunc(call.CreateExtractElement(call.argument(Sources), index), call.getInt32Ty());
    Value* position = call.CreateAnd(choice, sourceSize - 1);
    Value* component = call.CreateExtractElement(call.argument(0), position);
    if (Sources == 2)
      component = call.CreateSelect(call.CreateIsNull(call.CreateAnd(choice, sourceSize)), component,
                                    call.CreateExtractElement(call.argument(1), position));
    result = call.CreateInsertElement(result, component, index);
  }
  return result;
}

constexpr Lowering lowerings[] = {
    {"mad", same<intrinsic::fmuladd>},
    {"fma", fusedMultiplyAdd},
    {"pow", power},
    {"pown", power},
    {"fabs", same<intrinsic::fabs>},
    {"copysign", same<intrinsic::copysign>},
    {"floor", same<intrinsic::floor>},
    {"ceil", same<intrinsic::ceil>},
    {"trunc", same<intrinsic::trunc>},
    {"rint", same<intrinsic::rint>},
    {"sqrt", squareRoot},
    {"native_sqrt", approximateSquareRoot},
    {"half_sqrt", approximateSquareRoot},
    {"rsqrt", reciprocalRoot},
    {"native_rsqrt", reciprocalRoot},
    {"half_rsqrt", reciprocalRoot},
    {"native_recip", nativeQuotient},
    {"native_divide", nativeQuotient},
    {"exp", transcendental<intrinsic::exp>},
    {"exp2", transcendental<intrinsic::exp2>},
    {"native_exp2", transcendental<intrinsic::exp2>},
    {"log", transcendental<intrinsic::log>},
    {"log2", transcendental<intrinsic::log2>},
    {"native_log2", transcendental<intrinsic::log2>},
    {"native_sin", transcendental<intrinsic::sin>},
    {"native_cos", transcendental<intrinsic::cos>},
    {"fmin", same<intrinsic::minnum>},
    {"fmax", same<intrinsic::maxnum>},
    {"fmin_common", choose<llvm::CmpInst::FCMP_OGT>},
    {"fmax_common", choose<llvm::CmpInst::FCMP_OLT>},
    {"fclamp", clamp<intrinsic::maxnum, intrinsic::minnum>},
    {"Dot", dot},

    {"s_abs", total<intrinsic::abs>},
    {"u_abs", [](BuiltinCall& call) { return call.argument(0); }},
    {"s_add_sat", same<intrinsic::sadd_sat>},
    {"u_add_sat", same<intrinsic::uadd_sat>},
    {"s_sub_sat", same<intrinsic::ssub_sat>},
    {"u_sub_sat", same<intrinsic::usub_sat>},
    {"s_min", same<intrinsic::smin>},
    {"u_min", same<intrinsic::umin>},
    {"s_max", same<intrinsic::smax>},
    {"u_max", same<intrinsic::umax>},
    {"s_clamp", clamp<intrinsic::smax, intrinsic::smin>},
    {"u_clamp", clamp<intrinsic::umax, intrinsic::umin>},
    {"s_mul24", multiply},
    {"u_mul24", multiply},
    {"s_mad24", multiplyAdd},
    {"u_mad24", multiplyAdd},
    {"clz", total<intrinsic::ctlz>},
    {"ctz", total<intrinsic::cttz>},
    {"rotate", rotate},
    {"popcount", countBits},
    {"BitCount", countBits},
    {"BitReverse", same<intrinsic::bitreverse>},
    {"BitFieldInsert", bitField},
    {"BitFieldSExtract", bitField},
    {"BitFieldUExtract", bitField},
    {"IAddCarry", pair<carry, llvm::Instruction::Add>},
    {"ISubBorrow", pair<borrow, llvm::Instruction::Sub>},
    {"SMulExtended", pair<highProduct<true>, llvm::Instruction::Mul>},
    {"UMulExtended", pair<highProduct<false>, llvm::Instruction::Mul>},
    {"SDotKHR", integerDot<true, true>},
    {"UDotKHR", integerDot<false, false>},
    {"SUDotKHR", integerDot<true, false>},
    {"SDotAccSatKHR", integerDot<true, true>},
    {"UDotAccSatKHR", integerDot<false, false>},
    {"SUDotAccSatKHR", integerDot<true, false>},

    {"IsNan", isNan},
    {"IsInf", compareWithInfinity<llvm::CmpInst::FCMP_OEQ>},
    {"IsFinite", compareWithInfinity<llvm::CmpInst::FCMP_OLT>},
    {"IsNormal", isNormal},
    {"SignBitSet", hasSignBit},
    {"Any", reduceBooleans<llvm::Instruction::Or>},
    {"All", reduceBooleans<llvm::Instruction::And>},
    {"select", select},
    {"bitselect", selectBits},
    {"shuffle", shuffle<1>},
    {"shuffle2", shuffle<2>},
};

}  // namespace

std::span<const Lowering> arithmeticLowerings() { return lowerings; }

}  // namespace tuff::builtins
