#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

/// The only width at which Vulkan counts and reverses bits.
constexpr unsigned wordBits = 32;

/// Expands one call. An expansion works on vectors and scalars alike, and may call other intrinsics.
class Expander : IRBuilder<> {
 public:
  explicit Expander(IntrinsicInst& call)
      : IRBuilder<>(&call),
        call_(call),
        x_(call.getArgOperand(0)),
        y_(call.arg_size() > 1 ? call.getArgOperand(1) : nullptr),
        width_(x_->getType()->getScalarSizeInBits()) {}

  /// Null if Vulkan has the operation.
  Value* expand() {
    if (auto* arithmetic = dyn_cast<WithOverflowInst>(&call_)) {
      Value* result = CreateBinOp(arithmetic->getBinaryOp(), x_, y_);
      return makePair(*this, call_.getType(), result, overflows(*arithmetic, result));
    }
    if (auto* arithmetic = dyn_cast<SaturatingInst>(&call_)) return saturate(*arithmetic);
    if (call_.getCalledFunction()->getName().starts_with("llvm.vector.reduce.")) return reduce();
    return x_->getType()->isFPOrFPVectorTy() ? expandFloatingPoint() : expandInteger();
  }

 private:
  Value* expandInteger() {
    const bool isCommonWidth = is_contained({8U, 16U, 32U, 64U}, width_);
    switch (call_.getIntrinsicID()) {
      case Intrinsic::expect: return x_;
      case Intrinsic::abs:    return isCommonWidth ? nullptr : CreateSelect(CreateIsNeg(x_), CreateNeg(x_), x_);
      case Intrinsic::smin:
      case Intrinsic::smax:
      case Intrinsic::umin:
      case Intrinsic::umax:
        if (isCommonWidth) return nullptr;
        return CreateSelect(CreateICmp(cast<MinMaxIntrinsic>(call_).getPredicate(), x_, y_), x_, y_);
      case Intrinsic::scmp:       return threeWay(CmpInst::ICMP_SGT);
      case Intrinsic::ucmp:       return threeWay(CmpInst::ICMP_UGT);
      case Intrinsic::fshl:       return funnelShift(true);
      case Intrinsic::fshr:       return funnelShift(false);
      case Intrinsic::bswap:      return swapBytes();
      case Intrinsic::bitreverse: return width_ == wordBits ? nullptr : reverseBits();
      case Intrinsic::ctpop:
      case Intrinsic::ctlz:
      case Intrinsic::cttz:       return width_ == wordBits ? nullptr : countBits();
      case Intrinsic::ptrmask:    return CreateIntToPtr(CreateAnd(CreatePtrToInt(x_, y_->getType()), y_), x_->getType());
      default:                    return nullptr;
    }
  }

  Value* expandFloatingPoint() {
    switch (call_.getIntrinsicID()) {
      case Intrinsic::canonicalize: return x_;
      case Intrinsic::copysign:     return copySign();
      case Intrinsic::round:        return roundAwayFromZero();
      case Intrinsic::is_fpclass:   return classify(FPClassTest(cast<ConstantInt>(y_)->getZExtValue()));
      case Intrinsic::fptosi_sat:   return convertSaturating(true);
      case Intrinsic::fptoui_sat:   return convertSaturating(false);
      default:                      return nullptr;
    }
  }

  static Constant* like(const Value* model, uint64_t value) { return ConstantInt::get(model->getType(), value); }
  [[nodiscard]] Type* integers(unsigned width) { return x_->getType()->getWithNewType(getIntNTy(width)); }
  Value* bitsOf(Value* value) { return CreateBitCast(value, integers(width_)); }

  Value* overflows(const BinaryOpIntrinsic& arithmetic, Value* result) {
    const bool isSigned = arithmetic.isSigned();
    switch (arithmetic.getBinaryOp()) {
      case Instruction::Add:
        return isSigned ? CreateXor(CreateICmpSLT(result, x_), CreateIsNeg(y_)) : CreateICmpULT(result, x_);
      case Instruction::Sub:
        return isSigned ? CreateXor(CreateICmpSGT(result, x_), CreateIsNeg(y_)) : CreateICmpULT(x_, y_);
      default: {
        const auto widen = [&](Value* value) { return CreateIntCast(value, integers(2 * width_), isSigned); };
        Value* wideX = widen(x_);
        Value* product = CreateMul(wideX, widen(y_));
        return CreateICmpNE(product, widen(result));
      }
    }
  }

  Value* saturate(const SaturatingInst& arithmetic) {
    Value* result = CreateBinOp(arithmetic.getBinaryOp(), x_, y_);
    Value* limit = nullptr;
    if (arithmetic.isSigned())
      limit = CreateXor(CreateAShr(result, width_ - 1), APInt::getSignMask(width_));
    else
      limit = ConstantInt::getSigned(x_->getType(), arithmetic.getBinaryOp() == Instruction::Add ? -1 : 0);
    return CreateSelect(overflows(arithmetic, result), limit, result);
  }

  Value* reduce() {
    const Intrinsic::ID reduction = call_.getIntrinsicID();
    const unsigned opcode = getArithmeticReductionInstruction(reduction);
    Value* vector = y_ ? y_ : x_;
    Value* result = y_ ? x_ : nullptr;
    for (unsigned lane = 0; lane < cast<FixedVectorType>(vector->getType())->getNumElements(); ++lane) {
      Value* next = CreateExtractElement(vector, lane);
      if (!result)
        result = next;
      else if (Instruction::isBinaryOp(opcode))
        result = CreateBinOp(Instruction::BinaryOps(opcode), result, next);
      else
        result = CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(reduction), result, next);
    }
    return result;
  }

  Value* threeWay(CmpInst::Predicate greater) {
    Value* above = CreateZExt(CreateICmp(greater, x_, y_), call_.getType());
    return CreateSub(above, CreateZExt(CreateICmp(greater, y_, x_), call_.getType()));
  }

  Value* funnelShift(bool isLeft) {
    Value* amount = call_.getArgOperand(2);
    amount = isPowerOf2_32(width_) ? CreateAnd(amount, width_ - 1) : CreateURem(amount, like(amount, width_));
    const auto against = isLeft ? Instruction::LShr : Instruction::Shl;
    Value* kept = isLeft ? CreateShl(x_, amount) : CreateLShr(y_, amount);
    Value* spill = isLeft ? y_ : x_;
    // A shift by the whole width is undefined, so unless the amount rules that out it takes two steps.
    if (isa<ConstantInt>(amount) && !cast<ConstantInt>(amount)->isZero())
      return CreateOr(kept, CreateBinOp(against, spill, CreateSub(like(amount, width_), amount)));
    spill = CreateBinOp(against, spill, like(spill, 1));
    return CreateOr(kept, CreateBinOp(against, spill, CreateSub(like(amount, width_ - 1), amount)));
  }

  Value* swapBytes() {
    Value* result = like(x_, 0);
    for (unsigned position = 0; position < width_; position += 8)
      result = CreateOr(CreateShl(CreateAnd(CreateLShr(x_, position), 0xFF), width_ - 8 - position), result);
    return result;
  }

  Value* wordAt(unsigned position) {
    return CreateZExtOrTrunc(position == 0 ? x_ : CreateLShr(x_, position), integers(wordBits));
  }

  Value* reverseBits() {
    const unsigned padded = alignTo(width_, wordBits);
    Value* result = Constant::getNullValue(integers(padded));
    for (unsigned position = 0; position < width_; position += wordBits) {
      Value* word = CreateZExt(CreateUnaryIntrinsic(Intrinsic::bitreverse, wordAt(position)), result->getType());
      result = CreateOr(CreateShl(word, padded - wordBits - position), result);
    }
    return CreateTrunc(CreateLShr(result, padded - width_), x_->getType());
  }

  Value* countBits() {
    const Intrinsic::ID kind = call_.getIntrinsicID();
    const unsigned padded = alignTo(width_, wordBits);
    Value* count = ConstantInt::get(integers(wordBits), kind == Intrinsic::ctpop ? 0 : width_);
    for (unsigned step = 0; step < padded; step += wordBits) {
      // The word that decides comes last.
      const unsigned position = kind == Intrinsic::cttz ? padded - wordBits - step : step;
      Value* word = wordAt(position);
      if (kind == Intrinsic::ctpop) {
        count = CreateAdd(CreateUnaryIntrinsic(kind, word), count);
        continue;
      }
      const int64_t beyond = kind == Intrinsic::cttz ? position : int64_t{width_} - wordBits - position;
      Value* zeros =
          CreateAdd(CreateBinaryIntrinsic(kind, word, getTrue()), ConstantInt::getSigned(word->getType(), beyond));
      count = CreateSelect(CreateIsNull(word), count, zeros);
    }
    return CreateZExtOrTrunc(count, x_->getType());
  }

  Value* copySign() {
    Value* magnitude = CreateAnd(bitsOf(x_), APInt::getSignedMaxValue(width_));
    return CreateBitCast(CreateOr(magnitude, CreateAnd(bitsOf(y_), APInt::getSignMask(width_))), x_->getType());
  }

  Value* roundAwayFromZero() {
    APFloat belowHalf(x_->getType()->getScalarType()->getFltSemantics(), "0.5");
    belowHalf.next(true);
    Value* step = CreateCopySign(ConstantFP::get(x_->getType(), belowHalf), x_);
    return CreateUnaryIntrinsic(Intrinsic::trunc, CreateFAdd(x_, step));
  }

  /// Each class is a range of bit patterns.
  Value* classify(FPClassTest classes) {
    const fltSemantics& format = x_->getType()->getScalarType()->getFltSemantics();
    const APInt sign = APInt::getSignMask(width_);
    const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
    const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
    Value* bits = bitsOf(x_);
    Value* magnitude = CreateAnd(bits, ~sign);
    Value* result = ConstantInt::getFalse(call_.getType());
    const auto test = [&](FPClassTest positive, FPClassTest negative, const APInt& least, const APInt& limit) {
      const bool wantsPositive = (classes & positive) != fcNone;
      const bool wantsNegative = (classes & negative) != fcNone;
      if (!wantsPositive && !wantsNegative) return;
      Value* distance = CreateSub(wantsPositive && wantsNegative ? magnitude : bits,
                                  ConstantInt::get(bits->getType(), wantsPositive ? least : least | sign));
      result = CreateOr(CreateICmpULT(distance, ConstantInt::get(bits->getType(), limit - least)), result);
    };
    test(fcPosZero, fcNegZero, APInt(width_, 0), APInt(width_, 1));
    test(fcPosSubnormal, fcNegSubnormal, APInt(width_, 1), normal);
    test(fcPosNormal, fcNegNormal, normal, infinity);
    test(fcPosInf, fcNegInf, infinity, infinity + 1);
    test(fcSNan, fcSNan, infinity + 1, quiet);
    test(fcQNan, fcQNan, quiet, sign);
    return result;
  }

  Value* convertSaturating(bool isSigned) {
    Type* type = call_.getType();
    const unsigned width = type->getScalarSizeInBits();
    const APInt least = isSigned ? APInt::getSignedMinValue(width) : APInt::getMinValue(width);
    const APInt greatest = isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
    const auto towardZero = [&](const APInt& limit) {
      APFloat bound(x_->getType()->getScalarType()->getFltSemantics());
      bound.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
      return ConstantFP::get(x_->getType(), bound);
    };
    Value* result = isSigned ? CreateFPToSI(x_, type) : CreateFPToUI(x_, type);
    result = CreateSelect(CreateFCmpOLT(x_, towardZero(least)), ConstantInt::get(type, least), result);
    result = CreateSelect(CreateFCmpOGT(x_, towardZero(greatest)), ConstantInt::get(type, greatest), result);
    return CreateSelect(CreateFCmpUNO(x_, x_), Constant::getNullValue(type), result);
  }

  IntrinsicInst& call_;
  Value* x_;
  Value* y_;
  unsigned width_;
};

}  // namespace

void expandIntrinsics(Function& function) {
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (IntrinsicInst* call : instructionsOf<IntrinsicInst>(function)) {
      if (call->getType()->isVoidTy()) {
        call->eraseFromParent();
      } else if (call->arg_empty()) {
        unsupported(*call);
      } else if (Value* expansion = Expander(*call).expand()) {
        replaceAndErase(call, expansion);
        hasChanged = true;
      }
    }
  }
}

}  // namespace tuff::vulkan
