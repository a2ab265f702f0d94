// Conversions with saturation or a rounding mode. The translator turns the others into LLVM's casts.
#include "compiler/builtins/conversions.hpp"

#include <cmath>

namespace tuff::builtins {
namespace {

using llvm::APInt;
using llvm::ConstantFP;
using llvm::ConstantInt;
using llvm::Type;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

Rounding roundingOf(const BuiltinCall& call, Rounding otherwise) {
  const llvm::StringRef suffixes = call.name().suffixes;
  if (suffixes.contains("_rte")) return Rounding::NearestEven;
  if (suffixes.contains("_rtz")) return Rounding::TowardZero;
  if (suffixes.contains("_rtp")) return Rounding::Up;
  if (suffixes.contains("_rtn")) return Rounding::Down;
  return otherwise;
}

bool saturates(const BuiltinCall& call) {
  return call.name().suffixes.contains("_sat") || call.name().operation.starts_with("Sat");
}

unsigned widthOf(const Type* type) { return type->getScalarSizeInBits(); }

unsigned precisionOf(Type* type) { return type->getScalarType()->getFPMantissaWidth(); }

Value* modeOf(BuiltinCall& call, Rounding rounding) { return call.getInt32(static_cast<unsigned>(rounding)); }

template <bool FromSigned, bool ToSigned>
Value* integerToInteger(BuiltinCall& call) {
  Value* value = call.argument(0);
  Type* source = value->getType();
  const unsigned targetBits = widthOf(call.type()) - ToSigned;
  const bool losesBits = targetBits < widthOf(source) - FromSigned;
  if (saturates(call) && FromSigned && (losesBits || !ToSigned)) {
    const APInt least = ToSigned ? APInt::getBitsSetFrom(widthOf(source), targetBits) : APInt::getZero(widthOf(source));
    value = call.CreateBinaryIntrinsic(intrinsic::smax, value, ConstantInt::get(source, least));
  }
  if (saturates(call) && losesBits) {
    Value* greatest = ConstantInt::get(source, APInt::getLowBitsSet(widthOf(source), targetBits));
    value = call.CreateBinaryIntrinsic(FromSigned ? intrinsic::smin : intrinsic::umin, value, greatest);
  }
  return call.CreateIntCast(value, call.type(), FromSigned);
}

Value* roundToWhole(BuiltinCall& call, Value* value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return call.CreateUnaryIntrinsic(intrinsic::rint, value);
    case Rounding::Up:          return call.CreateUnaryIntrinsic(intrinsic::ceil, value);
    case Rounding::Down:        return call.CreateUnaryIntrinsic(intrinsic::floor, value);
    case Rounding::TowardZero:  break;
  }
  return value;
}

/// Saturates with compares and selects, since x86 has no vector form of llvm.fptosi.sat.
template <bool ToSigned>
Value* floatToInteger(BuiltinCall& call) {
  Type* target = call.type();
  Value* value = call.argument(0);
  if (widthOf(value->getType()) == 16) value = call.CreateFPExt(value, target->getWithNewType(call.getFloatTy()));
  value = roundToWhole(call, value, roundingOf(call, Rounding::TowardZero));
  const auto truncate = [&](Value* number) {
    if (widthOf(target) < 32)
      return call.CreateTrunc(call.CreateFPToSI(number, target->getWithNewBitWidth(32)), target);
    return ToSigned ? call.CreateFPToSI(number, target) : call.CreateFPToUI(number, target);
  };
  if (!saturates(call)) return truncate(value);

  Type* source = value->getType();
  const unsigned bits = widthOf(target) - ToSigned;
  const double limit = std::ldexp(1.0, bits);
  Value* least = ConstantFP::get(source, ToSigned ? -limit : 0.0);
  Value* raised = call.CreateSelect(call.CreateFCmpOGT(value, least), value, least);
  Value* result = nullptr;
  if (bits <= precisionOf(source)) {
    Value* greatest = ConstantFP::get(source, limit - 1);
    result = truncate(call.CreateSelect(call.CreateFCmpOLT(raised, greatest), raised, greatest));
  } else {
    result = call.CreateSelect(call.CreateFCmpOLT(raised, ConstantFP::get(source, limit)), truncate(raised),
                               ConstantInt::get(target, APInt::getLowBitsSet(widthOf(target), bits)));
  }
  // A NaN has become the least value, and must be zero.
  return ToSigned ? call.CreateSelect(call.CreateFCmpORD(value, value), result, ConstantInt::get(target, 0)) : result;
}

template <bool FromSigned>
Value* integerToFloat(BuiltinCall& call) {
  Value* value = call.argument(0);
  const unsigned width = widthOf(value->getType());
  const Rounding rounding = roundingOf(call, Rounding::NearestEven);
  if (rounding == Rounding::NearestEven || width <= precisionOf(call.type()))
    return FromSigned ? call.CreateSIToFP(value, call.type()) : call.CreateUIToFP(value, call.type());
  Value* wide =
      call.CreateIntCast(value, call.type()->getWithNewType(call.getIntNTy(std::max(width, 32U))), FromSigned);
  return call.callLibrary(FromSigned ? "roundSigned" : "roundUnsigned", call.type(), {wide, modeOf(call, rounding)});
}

Value* floatToFloat(BuiltinCall& call) {
  return convertFloat(call, call.argument(0), call.type(), roundingOf(call, Rounding::NearestEven));
}

constexpr Lowering lowerings[] = {
    {"SConvert", integerToInteger<true, true>},
    {"UConvert", integerToInteger<false, false>},
    {"SatConvertSToU", integerToInteger<true, false>},
    {"SatConvertUToS", integerToInteger<false, true>},
    {"ConvertFToS", floatToInteger<true>},
    {"ConvertFToU", floatToInteger<false>},
    {"ConvertSToF", integerToFloat<true>},
    {"ConvertUToF", integerToFloat<false>},
    {"FConvert", floatToFloat},
};

}  // namespace

Value* convertFloat(BuiltinCall& call, Value* value, Type* target, Rounding rounding) {
  const unsigned width = widthOf(value->getType());
  const bool isNative = width <= widthOf(target) || (width == 2 * widthOf(target) && rounding == Rounding::NearestEven);
  if (isNative) return call.CreateFPCast(value, target);
  return call.callLibrary(widthOf(target) == 16 ? "roundToHalf" : "roundToFloat", target,
                          {value, modeOf(call, rounding)});
}

std::span<const Lowering> conversionLowerings() { return lowerings; }

}  // namespace tuff::builtins
