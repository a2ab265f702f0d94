#include "compiler/passes/lower_printf.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>

#include "compiler/client/printf_record.hpp"
#include "compiler/passes/call_builtin.hpp"
#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "compiler/passes/references.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

constexpr Align wordAlignment = Align::Constant<4>();

struct Item {
  PrintfKind kind;
  unsigned elementSize;
  Value* elementCount;  ///< An i32.
  Value* data;          ///< For Text, its address.
};

constexpr unsigned maxTextLength = UINT16_MAX;

struct Conversion {
  char letter;
  unsigned textLimit;  ///< The most characters that it reads of a string, which then needs no terminator.
};

/// In OpenCL C each conversion takes one argument.
SmallVector<Conversion> conversionsOf(StringRef format) {
  SmallVector<Conversion> conversions;
  for (size_t at = format.find('%'); at != StringRef::npos; at = format.find('%', at + 1)) {
    const size_t start = at;
    at = format.find_first_of("%aAcdeEfFgGiopsuxX", at + 1);
    if (at == StringRef::npos) break;
    StringRef precision = format.slice(start, at).drop_until([](char character) { return character == '.'; });
    unsigned limit = maxTextLength;
    if (precision.consume_front(".") && precision.consumeInteger(10, limit)) limit = 0;
    if (format[at] != '%') conversions.push_back({format[at], std::min(limit, maxTextLength)});
  }
  return conversions;
}

std::optional<StringRef> knownText(const Value* pointer) {
  StringRef text;
  if (!pointer->getType()->isPointerTy() || !getConstantStringInfo(pointer->stripPointerCasts(), text))
    return std::nullopt;
  return text;
}

/// Whether every value that `pointer` can have is a string literal, chosen by conditions or passed by callers.
bool isAlwaysText(const Value* pointer) {
  if (!pointer->getType()->isPointerTy()) return false;
  SmallPtrSet<const Value*, 8> seen;
  for (SmallVector<const Value*> pending{pointer}; !pending.empty();) {
    SmallVector<const Value*> origins;
    getUnderlyingObjects(pending.pop_back_val(), origins);
    for (const Value* origin : origins) {
      if (!seen.insert(origin).second || knownText(origin)) continue;
      const auto* parameter = dyn_cast<Argument>(origin);
      if (parameter == nullptr || isKernel(*parameter->getParent())) return false;
      for (const User* user : parameter->getParent()->users())
        if (const auto* call = dyn_cast<CallInst>(user)) pending.push_back(call->getArgOperand(parameter->getArgNo()));
    }
  }
  return true;
}

class PrintfLowering {
 public:
  explicit PrintfLowering(Module& module) : builder_(module.getContext()) {}

  std::vector<std::string> takeStrings() { return std::move(strings_); }

  /// Writes the record before the call, and returns the value that stands for its result.
  Value* lower(CallInst& call) {
    builder_.SetInsertPoint(&call);
    const SmallVector<Item> items = itemsOf(call);
    Value* size = builder_.getInt32(sizeof(uint32_t));
    for (const Item& item : items) size = builder_.CreateAdd(size, sizeOf(item));

    Value* buffer = hiddenArgument(builder_, ArgumentKind::PrintfBuffer);
    Value* capacity = builder_.CreateLoad(builder_.getInt32Ty(), at(buffer, offsetof(PrintfHeader, capacity)));
    Value* start = reserve(buffer, size, capacity);
    Value* fits = builder_.CreateICmpULE(builder_.CreateAdd(start, size), capacity);
    Value* record = at(at(buffer, sizeof(PrintfHeader)), start);
    when(builder_.CreateICmpULT(start, capacity),
         [&] { builder_.CreateStore(builder_.CreateSelect(fits, size, builder_.getInt32(0)), record); });
    when(fits, [&] { write(items, at(record, sizeof(uint32_t))); });

    return builder_.CreateSExt(builder_.CreateNot(fits), call.getType());
  }

 private:
  Value* at(Value* base, Value* offset) {
    return builder_.CreatePtrAdd(base, builder_.CreateZExt(offset, builder_.getInt64Ty()));
  }
  Value* at(Value* base, size_t offset) { return at(base, builder_.getInt32(offset)); }

  /// Runs `body` under a condition, and goes on after it. Returns the block in which the body ends.
  BasicBlock* when(Value* condition, function_ref<void()> body) {
    Instruction* next = &*builder_.GetInsertPoint();
    Instruction* end = SplitBlockAndInsertIfThen(condition, next, false);
    builder_.SetInsertPoint(end);
    body();
    builder_.SetInsertPoint(next);
    return end->getParent();
  }

  /// The offset for a record. A full buffer is not asked for more, so that its counter cannot wrap.
  Value* reserve(Value* used, Value* size, Value* capacity) {
    LoadInst* before = builder_.CreateLoad(builder_.getInt32Ty(), used);
    before->setAtomic(AtomicOrdering::Monotonic);
    Value* reserved = nullptr;
    BasicBlock* reserving = when(builder_.CreateICmpULE(before, capacity), [&] {
      reserved = builder_.CreateAtomicRMW(AtomicRMWInst::Add, used, size, wordAlignment, AtomicOrdering::Monotonic);
    });
    PHINode* start = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    start->addIncoming(before, before->getParent());
    start->addIncoming(reserved, reserving);
    return start;
  }

  /// Reads at most `limit` characters. A null pointer is an empty string.
  Value* lengthOf(Value* text, unsigned limit) {
    Value* most = builder_.CreateSelect(builder_.CreateIsNull(text), builder_.getInt32(0), builder_.getInt32(limit));
    Instruction* next = &*builder_.GetInsertPoint();
    BasicBlock* before = next->getParent();
    BasicBlock* loop = before->splitBasicBlock(next);
    BasicBlock* reading = loop->splitBasicBlock(next);
    BasicBlock* after = reading->splitBasicBlock(next);
    loop->getTerminator()->eraseFromParent();
    reading->getTerminator()->eraseFromParent();

    builder_.SetInsertPoint(loop);
    PHINode* length = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    length->addIncoming(builder_.getInt32(0), before);
    builder_.CreateCondBr(builder_.CreateICmpEQ(length, most), after, reading);

    builder_.SetInsertPoint(reading);
    length->addIncoming(builder_.CreateAdd(length, builder_.getInt32(1)), reading);
    Value* ends = builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt8Ty(), at(text, length)));
    builder_.CreateCondBr(ends, after, loop);
    builder_.SetInsertPoint(next);
    return length;
  }

  Item textItem(Value* pointer, unsigned limit) {
    const std::optional<StringRef> text = knownText(pointer);
    if (!text) return {PrintfKind::Text, 1, lengthOf(pointer, limit), pointer};
    const auto [entry, isNew] = indices_.try_emplace(*text, strings_.size());
    if (isNew) strings_.push_back(text->str());
    return {PrintfKind::StringIndex, sizeof(uint32_t), builder_.getInt32(1), builder_.getInt32(entry->second)};
  }

  Item valueItem(Value* value) {
    Type* type = value->getType();
    if (type->isPointerTy())
      return {PrintfKind::Pointer, 8, builder_.getInt32(1), builder_.CreatePtrToInt(value, builder_.getInt64Ty())};
    if (type->isIntegerTy() && type->getIntegerBitWidth() < 32)
      return valueItem(builder_.CreateZExt(value, builder_.getInt32Ty()));
    require(type->getScalarSizeInBits() >= 8, CL_BUILD_PROGRAM_FAILURE,
            "an argument of printf is neither a number, a vector nor a pointer");
    const auto* vector = dyn_cast<FixedVectorType>(type);
    return {type->isFPOrFPVectorTy() ? PrintfKind::Float : PrintfKind::Integer, type->getScalarSizeInBits() / 8,
            builder_.getInt32(vector != nullptr ? vector->getNumElements() : 1), value};
  }

  SmallVector<Item> itemsOf(CallInst& call) {
    const std::optional<StringRef> format = knownText(call.getArgOperand(0));
    const SmallVector<Conversion> conversions = conversionsOf(format.value_or(""));
    SmallVector<Item> items{textItem(call.getArgOperand(0), maxTextLength)};
    for (const auto& [index, argument] : enumerate(drop_begin(call.args()))) {
      const bool isText = format ? index < conversions.size() && conversions[index].letter == 's' &&
                                       argument->getType()->isPointerTy() && !isa<ConstantPointerNull>(argument)
                                 : isAlwaysText(argument);
      const unsigned limit = index < conversions.size() ? conversions[index].textLimit : maxTextLength;
      items.push_back(isText ? textItem(argument, limit) : valueItem(argument));
    }
    return items;
  }

  Value* sizeOf(const Item& item) {
    Value* data = builder_.CreateMul(item.elementCount, builder_.getInt32(item.elementSize));
    return builder_.CreateAnd(builder_.CreateAdd(data, builder_.getInt32(sizeof(PrintfItem) + 3)), ~uint32_t{3});
  }

  void write(ArrayRef<Item> items, Value* place) {
    for (const Item& item : items) {
      const auto header = std::bit_cast<uint32_t>(PrintfItem{item.kind, static_cast<uint8_t>(item.elementSize), 0});
      Value* count = builder_.CreateShl(item.elementCount, 8 * offsetof(PrintfItem, elementCount));
      builder_.CreateStore(builder_.CreateOr(count, header), place);
      Value* data = at(place, sizeof(PrintfItem));
      if (item.kind == PrintfKind::Text)
        builder_.CreateMemCpy(data, Align(1), item.data, Align(1),
                              builder_.CreateZExt(item.elementCount, builder_.getInt64Ty()));
      else
        builder_.CreateAlignedStore(item.data, data, wordAlignment);
      place = at(place, sizeOf(item));
    }
  }

  IRBuilder<> builder_;
  std::vector<std::string> strings_;
  StringMap<uint32_t> indices_;
};

}  // namespace

std::vector<std::string> lowerPrintf(Module& module) {
  PrintfLowering lowering(module);
  replaceCalls(module, "__spirv_ocl_printf",
               [&](IRBuilderBase& /*builder*/, CallInst& call) { return lowering.lower(call); });
  return lowering.takeStrings();
}

}  // namespace tuff
