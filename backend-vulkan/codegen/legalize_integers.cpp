#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstSimplifyFolder.h>

#include "backend-vulkan/codegen/passes.hpp"

namespace tuff::vulkan {

using namespace llvm;

namespace {

/// An integer as 64-bit words, least significant first, with zeros above its width.
using Words = SmallVector<Value*, 2>;
constexpr unsigned wordBits = 64;

bool isIllegal(const Type* type) {
  return type->isIntegerTy() && !is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
}

bool needsWords(const Instruction& instruction) {
  if (isa<BinaryOperator, ICmpInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(1))
    return !instruction.isBitwiseLogicOp();
  return isIllegal(instruction.getType()) ||
         any_of(instruction.operand_values(), [](const Value* operand) { return isIllegal(operand->getType()); });
}

unsigned widthOf(const Value* value) { return value->getType()->getIntegerBitWidth(); }
unsigned wordCount(unsigned width) { return divideCeil(width, wordBits); }

/// Arithmetic on words. Its results may have stray bits above their width.
class WordArithmetic {
 public:
  explicit WordArithmetic(IRBuilderBase& builder) : builder_(builder), zero_(builder.getInt64(0)) {}

  /// Truncates or zero-extends.
  Words resize(Words words, unsigned width) {
    words.resize(wordCount(width), zero_);
    if (width % wordBits != 0)
      words.back() = builder_.CreateAnd(words.back(), maskTrailingOnes<uint64_t>(width % wordBits));
    return words;
  }

  /// Fills `count` words with the sign of a `width`-bit value.
  Words signExtend(Words words, unsigned width, size_t count) {
    const unsigned spare = words.size() * wordBits - width;
    words.back() = builder_.CreateAShr(builder_.CreateShl(words.back(), spare), spare);
    words.resize(count, builder_.CreateAShr(words.back(), wordBits - 1));
    return words;
  }

  Words add(const Words& left, const Words& right, bool subtract) {
    Words sum;
    Value* carry = builder_.getInt64(subtract);
    for (const auto [a, b] : zip(left, right)) {
      Value* partial = builder_.CreateAdd(a, subtract ? builder_.CreateNot(b) : b);
      sum.push_back(builder_.CreateAdd(partial, carry));
      carry = builder_.CreateZExt(
          builder_.CreateOr(builder_.CreateICmpULT(partial, a), builder_.CreateICmpULT(sum.back(), partial)),
          zero_->getType());
    }
    return sum;
  }

  Words multiply(const Words& left, const Words& right) {
    Words product(left.size(), zero_);
    for (size_t i = 0; i < left.size(); ++i) {
      for (size_t j = 0; i + j < left.size(); ++j) {
        Words term(left.size(), zero_);
        term[i + j] = builder_.CreateMul(left[i], right[j]);
        if (i + j + 1 < left.size()) term[i + j + 1] = highProduct(left[i], right[j]);
        product = add(product, term, false);
      }
    }
    return product;
  }

  /// `fill` is what comes in from above.
  Words shift(const Words& words, Value* amount, bool isLeft, Value* fill) {
    const auto count = ptrdiff_t(words.size());
    const auto wordAt = [&](ptrdiff_t index) { return index < 0 ? zero_ : index < count ? words[index] : fill; };
    const ptrdiff_t direction = isLeft ? -1 : 1;
    const auto along = isLeft ? Instruction::Shl : Instruction::LShr;
    const auto against = isLeft ? Instruction::LShr : Instruction::Shl;
    Value* bits = builder_.CreateAnd(amount, wordBits - 1);
    Value* wholeWords = builder_.CreateLShr(amount, Log2_32(wordBits));

    Words result(count, zero_);
    for (ptrdiff_t distance = 0; distance < count; ++distance) {
      Value* applies = builder_.CreateICmpEQ(wholeWords, builder_.getInt64(distance));
      if (applies == builder_.getFalse()) continue;
      for (ptrdiff_t index = 0; index < count; ++index) {
        // In two steps, since a shift by a whole word is undefined.
        Value* spill = builder_.CreateBinOp(against, wordAt(index + direction * (distance + 1)), builder_.getInt64(1));
        spill = builder_.CreateBinOp(against, spill, builder_.CreateXor(bits, wordBits - 1));
        Value* word = builder_.CreateOr(builder_.CreateBinOp(along, wordAt(index + direction * distance), bits), spill);
        result[index] = builder_.CreateSelect(applies, word, result[index]);
      }
    }
    return result;
  }

  /// The most significant pair of words that differ decides.
  Value* compare(CmpInst::Predicate predicate, const Words& left, const Words& right) {
    Value* result = nullptr;
    for (size_t index = 0; index < left.size(); ++index) {
      const bool hasSign = index + 1 == left.size();
      Value* here = builder_.CreateICmp(hasSign ? predicate : ICmpInst::getUnsignedPredicate(predicate), left[index],
                                        right[index]);
      result = result ? builder_.CreateSelect(builder_.CreateICmpEQ(left[index], right[index]), result, here) : here;
    }
    return result;
  }

 private:
  Value* highProduct(Value* left, Value* right) {
    const auto low = [&](Value* word) { return builder_.CreateAnd(word, UINT32_MAX); };
    const auto high = [&](Value* word) { return builder_.CreateLShr(word, 32); };
    const auto multiplyAdd = [&](Value* a, Value* b, Value* c) {
      return builder_.CreateAdd(builder_.CreateMul(a, b), c);
    };
    Value* leftLow = low(left);
    Value* leftHigh = high(left);
    Value* rightLow = low(right);
    Value* rightHigh = high(right);
    Value* first = multiplyAdd(leftHigh, rightLow, high(builder_.CreateMul(leftLow, rightLow)));
    Value* second = multiplyAdd(leftLow, rightHigh, low(first));
    Value* upper = multiplyAdd(leftHigh, rightHigh, high(first));
    return builder_.CreateAdd(upper, high(second));
  }

  IRBuilderBase& builder_;
  Value* zero_;
};

class Legalizer {
 public:
  explicit Legalizer(Function& function)
      : function_(function),
        builder_(function.getContext(), InstSimplifyFolder(function.getDataLayout())),
        arithmetic_(builder_) {}

  void run() {
    std::vector<Instruction*> illegal;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      for (Instruction& instruction : *block)
        if (needsWords(instruction)) illegal.push_back(&instruction);

    for (Instruction* instruction : illegal) {
      builder_.SetInsertPoint(instruction);
      const Words result = rewrite(*instruction);
      Type* type = instruction->getType();
      if (isa<PHINode>(instruction))
        words_[instruction] = result;
      else if (isIllegal(type))
        words_[instruction] = arithmetic_.resize(result, type->getIntegerBitWidth());
      else
        instruction->replaceAllUsesWith(builder_.CreateTrunc(result[0], type));
    }
    for (Instruction* instruction : illegal)
      if (auto* phi = dyn_cast<PHINode>(instruction))
        for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
          for (const auto [part, incoming] : zip(wordsOf(phi), wordsOf(value)))
            cast<PHINode>(part)->addIncoming(incoming, block);
    eraseAll(illegal);
  }

 private:
  Words wordsOf(Value* value) {
    if (!isIllegal(value->getType())) return {builder_.CreateZExt(value, builder_.getInt64Ty())};
    if (!isa<Constant>(value)) return words_.lookup(value);
    const APInt bits = isa<ConstantInt>(value) ? cast<ConstantInt>(value)->getValue() : APInt(widthOf(value), 0);
    return map_to_vector<2>(ArrayRef(bits.getRawData(), bits.getNumWords()),
                            [&](uint64_t word) -> Value* { return builder_.getInt64(word); });
  }

  Words operandWords(Instruction& instruction, unsigned index, bool isSigned = false) {
    Value* operand = instruction.getOperand(index);
    const Words words = wordsOf(operand);
    return isSigned ? arithmetic_.signExtend(words, widthOf(operand), words.size()) : words;
  }

  Words rewrite(Instruction& instruction) {
    if (auto* binary = dyn_cast<BinaryOperator>(&instruction)) return rewriteBinary(*binary);
    if (auto* conversion = dyn_cast<CastInst>(&instruction)) return rewriteCast(*conversion);
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
      return {arithmetic_.compare(comparison->getPredicate(), operandWords(instruction, 0, comparison->isSigned()),
                                  operandWords(instruction, 1, comparison->isSigned()))};
    if (isa<FreezeInst>(instruction)) return operandWords(instruction, 0);

    Words result;
    if (isa<PHINode>(instruction)) {
      while (result.size() < wordCount(widthOf(&instruction)))
        result.push_back(builder_.CreatePHI(builder_.getInt64Ty(), 0));
    } else if (isa<SelectInst>(instruction)) {
      for (const auto [ifTrue, ifFalse] : zip(operandWords(instruction, 1), operandWords(instruction, 2)))
        result.push_back(builder_.CreateSelect(instruction.getOperand(0), ifTrue, ifFalse));
    } else {
      unsupported(instruction);
    }
    return result;
  }

  Words rewriteBinary(BinaryOperator& binary) {
    const auto opcode = binary.getOpcode();
    Words left = operandWords(binary, 0, isSignedDivision(opcode) || opcode == Instruction::AShr);
    const Words right = operandWords(binary, 1, isSignedDivision(opcode));
    if (left.size() == 1 || binary.isBitwiseLogicOp()) {
      for (const auto [word, other] : zip(left, right)) word = builder_.CreateBinOp(opcode, word, other);
      return left;
    }
    switch (opcode) {
      case Instruction::Add:  return arithmetic_.add(left, right, false);
      case Instruction::Sub:  return arithmetic_.add(left, right, true);
      case Instruction::Mul:  return arithmetic_.multiply(left, right);
      case Instruction::Shl:  return arithmetic_.shift(left, right[0], true, nullptr);
      case Instruction::LShr: return arithmetic_.shift(left, right[0], false, builder_.getInt64(0));
      case Instruction::AShr:
        return arithmetic_.shift(left, right[0], false, builder_.CreateAShr(left.back(), wordBits - 1));
      default: unsupported(binary);
    }
  }

  Words rewriteCast(CastInst& conversion) {
    Value* source = conversion.getOperand(0);
    const auto opcode = conversion.getOpcode();
    if (opcode == Instruction::Trunc || opcode == Instruction::ZExt) return wordsOf(source);
    if (opcode == Instruction::SExt)
      return arithmetic_.signExtend(wordsOf(source), widthOf(source), wordCount(widthOf(&conversion)));

    const bool isFromInteger = source->getType()->isIntegerTy();
    if (widthOf(isFromInteger ? source : &conversion) > wordBits) unsupported(conversion);
    if (!isFromInteger) return {builder_.CreateCast(opcode, source, builder_.getInt64Ty())};
    return {builder_.CreateCast(opcode, operandWords(conversion, 0, opcode == Instruction::SIToFP)[0],
                                conversion.getType())};
  }

  Function& function_;
  IRBuilder<InstSimplifyFolder> builder_;
  WordArithmetic arithmetic_;
  DenseMap<Value*, Words> words_;
};

}  // namespace

void legalizeIntegers(Function& function) { Legalizer(function).run(); }

}  // namespace tuff::vulkan
