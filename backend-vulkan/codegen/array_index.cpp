#include "backend-vulkan/codegen/array_index.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

#include "backend-vulkan/codegen/shader_ir.hpp"
#include "support/llvm-releases/ir.hpp"

namespace tuff::vulkan {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned maxDepth = 6;

/// A byte offset as a constant plus multiples of values.
class Sum {
 public:
  Sum(IRBuilderBase& builder, uint64_t origin, uint64_t step) : builder_(builder), step_(step), constant_(-origin) {}

  void addPointer(Value* pointer) {
    while (auto* step = dyn_cast<GEPOperator>(pointer = pointer->stripPointerCasts())) {
      portable::ScaledIndices indices;
      APInt offset(64, 0);
      step->collectOffset(builder_.GetInsertBlock()->getDataLayout(), 64, indices, offset);
      constant_ += offset.getZExtValue();
      for (const auto& [index, scale] : reverse(indices)) add(index, scale.getZExtValue(), 0);
      pointer = step->getPointerOperand();
    }
    if (operationOf(pointer) == Operation::Address)
      constant_ += constantOperand(pointer, 0);
    else
      terms_[builder_.CreatePtrToInt(pointer, builder_.getInt64Ty())] += 1;
  }

  Value* index() {
    const unsigned shift = Log2_64(step_);
    const auto isWhole = [&](const auto& term) { return term.second % step_ == 0; };
    if (all_of(terms_, isWhole)) return total(shift, constant_ >> shift);
    // Only a small constant can be kept out of the shift without making the rest overflow.
    const int64_t whole = isInt<24>(int32_t(constant_)) ? int32_t(constant_) >> shift : 0;
    Value* rest = builder_.CreateAShr(total(0, constant_ - whole * step_), shift);
    return builder_.CreateAdd(rest, builder_.getInt32(whole));
  }

 private:
  void add(Value* value, uint64_t scale, unsigned depth) {
    Value* left = nullptr;
    Value* right = nullptr;
    const APInt* factor = nullptr;
    if (match(value, m_APInt(factor)) && factor->getBitWidth() <= 64) {
      constant_ += scale * factor->getSExtValue();
    } else if (depth == maxDepth || !isTransparent(value, scale)) {
      terms_[value] += scale;
    } else if (match(value, m_AddLike(m_Value(left), m_Value(right)))) {
      add(right, scale, depth + 1);
      add(left, scale, depth + 1);
    } else if (match(value, m_Mul(m_Value(left), m_APInt(factor)))) {
      add(left, scale * factor->getSExtValue(), depth + 1);
    } else if (match(value, m_Shl(m_Value(left), m_APInt(factor)))) {
      add(left, scale << factor->getLimitedValue(63), depth + 1);
    } else if (match(value, m_ZExtOrSExt(m_Value(left))) && left->getType()->isIntegerTy(32)) {
      add(left, scale, depth + 1);
    } else {
      terms_[value] += scale;
    }
  }

  /// Whether looking inside a value keeps the index right. Wrapping does no harm once whole elements are counted.
  [[nodiscard]] bool isTransparent(const Value* value, uint64_t scale) const {
    if (!value->getType()->isIntegerTy(32) && !value->getType()->isIntegerTy(64)) return false;
    if (scale % step_ == 0) return true;
    if (const auto* arithmetic = dyn_cast<OverflowingBinaryOperator>(value)) return arithmetic->hasNoSignedWrap();
    return !isa<ZExtInst>(value) || cast<ZExtInst>(value)->hasNonNeg();
  }

  Value* total(unsigned shift, uint64_t constant) {
    Value* sum = builder_.getInt32(0);
    for (const auto [value, scale] : reverse(terms_)) {
      Value* narrow = builder_.CreateSExtOrTrunc(value, builder_.getInt32Ty());
      sum = builder_.CreateAdd(sum, builder_.CreateMul(narrow, builder_.getInt32(scale >> shift)));
    }
    return builder_.CreateAdd(sum, builder_.getInt32(constant));
  }

  IRBuilderBase& builder_;
  uint64_t step_;
  uint64_t constant_;
  MapVector<Value*, uint64_t> terms_;  ///< The innermost index first.
};

}  // namespace

Value* indexOf(IRBuilderBase& builder, Value* pointer, uint64_t origin, uint64_t step) {
  Sum sum(builder, origin, step);
  sum.addPointer(pointer);
  return sum.index();
}

}  // namespace tuff::vulkan
