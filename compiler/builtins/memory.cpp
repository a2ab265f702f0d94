// Vector loads and stores, async copies, and the functions on generic pointers.
#include <llvm/IR/Module.h>

#include <spirv/unified1/spirv.hpp11>

#include "compiler/builtins/address_space.hpp"
#include "compiler/builtins/conversions.hpp"

namespace tuff::builtins {
namespace {

using llvm::Type;
using llvm::Value;

bool isAlignedForm(const BuiltinCall& call) { return call.name().operation.contains("a_half"); }

/// The address of the vector that the arguments from `first` on name: an offset, then a pointer.
Value* addressOf(BuiltinCall& call, const Type* stored, unsigned first) {
  const unsigned size = componentCount(stored);
  const bool isPadded = size == 3 && isAlignedForm(call);
  Value* index = call.CreateNSWMul(call.argument(first), call.getInt64(isPadded ? 4 : size));
  return call.CreateInBoundsGEP(stored->getScalarType(), call.argument(first + 1), index);
}

/// Only a checker holds a program to the alignment that vloada_half and vstorea_half promise.
llvm::Align alignmentOf(const BuiltinCall& call, const Type* type) {
  const unsigned count = isAlignedForm(call) && call.traits().staysAsWritten ? llvm::bit_ceil(componentCount(type)) : 1;
  return llvm::Align(count * type->getScalarSizeInBits() / 8);
}

Value* load(BuiltinCall& call, Type* stored) {
  return call.CreateAlignedLoad(stored, addressOf(call, stored, 0), alignmentOf(call, stored));
}

Value* store(BuiltinCall& call, Value* value) {
  return call.CreateAlignedStore(value, addressOf(call, value->getType(), 1), alignmentOf(call, value->getType()));
}

Value* loadHalves(BuiltinCall& call) {
  return call.CreateFPExt(load(call, call.type()->getWithNewType(call.getHalfTy())), call.type());
}

Value* storeHalves(BuiltinCall& call) {
  const auto rounding = static_cast<Rounding>(call.name().operation.ends_with("_r") ? call.constant(3).value_or(0) : 0);
  Type* stored = call.argument(0)->getType()->getWithNewType(call.getHalfTy());
  return store(call, convertFloat(call, call.argument(0), stored, rounding));
}

/// The size of what the first pointer of an async copy points to, from parameters such as "iPU3AS3Dv4_f...".
unsigned copiedElementSize(const BuiltinCall& call) {
  llvm::StringRef type = call.name().parameters.split("U3AS").second.substr(1).ltrim("KV");
  unsigned count = 1;
  if (type.consume_front("Dv") && (type.consumeInteger(10, count) || !type.consume_front("_"))) call.reject();
  count = llvm::bit_ceil(count);
  if (type.starts_with("Dh")) return 2 * count;
  for (const auto& [codes, size] : {std::pair{"ach", 1}, {"st", 2}, {"ijf", 4}, {"lmd", 8}})
    if (type.find_first_of(codes) == 0) return size * count;
  call.reject();
}

/// The work-group copies at once, so an event stands for nothing, and waiting for it is a barrier.
Value* copyAsynchronously(BuiltinCall& call) {
  if (call.isForSubGroup()) call.reject();
  const unsigned size = copiedElementSize(call);
  Type* element = call.getIntNTy(8 * std::min(size, size > 64 ? 8U : 4U));
  if (size > 4) element = llvm::FixedVectorType::get(element, 8 * size / element->getIntegerBitWidth());
  const bool isToLocal = call.argument(1)->getType()->getPointerAddressSpace() == address_space::Local;
  call.callLibrary(isToLocal ? "copyToLocal" : "copyToGlobal", call.getVoidTy(),
                   {call.argument(1), call.argument(2), call.argument(3), call.argument(4),
                    call.getInt32(call.traits().staysAsWritten), llvm::Constant::getNullValue(element)});
  return call.argument(5);
}

Value* pointsInto(BuiltinCall& call, unsigned addressSpace) {
  return call.CreateICmpEQ(call.callPrimitive("__tuff_address_space_of", call.getInt32Ty(), {call.argument(0)}),
                           call.getInt32(addressSpace));
}

Value* castFromGeneric(BuiltinCall& call) {
  return call.CreateSelect(pointsInto(call, call.type()->getPointerAddressSpace()),
                           call.CreateAddrSpaceCast(call.argument(0), call.type()),
                           llvm::Constant::getNullValue(call.type()));
}

Value* memorySemanticsOf(BuiltinCall& call) {
  return call.CreateSelect(pointsInto(call, address_space::Local),
                           call.getInt32(static_cast<unsigned>(spv::MemorySemanticsMask::WorkgroupMemory)),
                           call.getInt32(static_cast<unsigned>(spv::MemorySemanticsMask::CrossWorkgroupMemory)));
}

constexpr Lowering lowerings[] = {
    {"vloadn", [](BuiltinCall& call) { return load(call, call.type()); }},
    {"vstoren", [](BuiltinCall& call) { return store(call, call.argument(0)); }},
    {"vload_half", loadHalves},
    {"vload_halfn", loadHalves},
    {"vloada_halfn", loadHalves},
    {"vstore_half", storeHalves},
    {"vstore_half_r", storeHalves},
    {"vstore_halfn", storeHalves},
    {"vstore_halfn_r", storeHalves},
    {"vstorea_halfn", storeHalves},
    {"vstorea_halfn_r", storeHalves},
    {"GroupAsyncCopy", copyAsynchronously},
    {"prefetch", [](BuiltinCall&) -> Value* { return nullptr; }},
    {"GenericCastToPtrExplicit", castFromGeneric},
    {"GenericPtrMemSemantics", memorySemanticsOf},
};

}  // namespace

std::span<const Lowering> memoryLowerings() { return lowerings; }

}  // namespace tuff::builtins
