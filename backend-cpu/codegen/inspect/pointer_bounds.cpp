#include "backend-cpu/codegen/inspect/pointer_bounds.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "backend-cpu/codegen/inspect/check_calls.hpp"
#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/instructions.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

constexpr std::array allFields{&Bounds::offset, &Bounds::size, &Bounds::writableSize, &Bounds::name};

bool isObject(const Value* value) {
  return isa<Argument, AllocaInst, GlobalVariable, ConstantPointerNull, UndefValue>(value);
}

/// The pointers that `pointer` is computed from without leaving registers.
SmallVector<Value*> originsOf(Value* pointer) {
  SmallVector<Value*> origins;
  SmallPtrSet<Value*, 8> seen;
  for (SmallVector<Value*> pending{pointer}; !pending.empty();) {
    Value* value = pending.pop_back_val();
    if (!seen.insert(value).second) continue;
    if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, PHINode, SelectInst>(value))
      copy_if(cast<User>(value)->operand_values(), std::back_inserter(pending),
              [](const Value* operand) { return operand->getType()->isPointerTy(); });
    else
      origins.push_back(value);
  }
  return origins;
}

/// Clang and LLVM put the names of functions before that of a global variable, and suffixes after that of an alloca.
std::string describe(const Value& object) {
  if (isa<UndefValue>(object)) return "an uninitialised pointer";
  if (isa<ConstantPointerNull>(object)) return "a null pointer";
  const bool isPrivate = isa<AllocaInst>(object);
  StringRef name = object.getName().split('.').first;
  if (!isPrivate) name = object.getName().rtrim("0123456789").ends_with(".") ? "" : object.getName().rsplit('.').second;
  const char* space = isPrivate ? "private" : spaceOf(&object) == address_space::Local ? "local" : "constant";
  return (name.empty() ? Twine("a ") + space + " variable" : Twine("the ") + space + " variable '" + name + "'").str();
}

std::string describe(const KernelInfo& kernel, unsigned index) {
  const ArgumentInfo& argument = kernel.arguments[index];
  if (argument.kind == ArgumentKind::ProgramVariables) return "the program's global variables";
  if (index >= kernel.declaredArgumentCount) return "the driver's memory";
  return "argument " + std::to_string(index) + (argument.name.empty() ? "" : " '" + argument.name + "'");
}

/// Inlining gives a kernel a variable of its own for a struct that it takes by value, and names it after the parameter.
const Argument* parameterCopiedTo(const Value& variable) {
  for (const User* user : variable.users())
    if (const auto* copy = dyn_cast<MemCpyInst>(user); copy != nullptr && copy->getDest() == &variable)
      if (const auto* parameter = dyn_cast<Argument>(copy->getSource());
          parameter != nullptr && parameter->hasByValAttr() && variable.getName().starts_with(parameter->getName()))
        return parameter;
  return nullptr;
}

/// Whether the application may have supplied the address, in a buffer, a struct or an integer.
bool comesFromHost(Value* origin) {
  if (const auto* cast = dyn_cast<IntToPtrInst>(origin)) origin = cast->getOperand(0);
  const auto* load = dyn_cast<LoadInst>(origin);
  if (load == nullptr) return isa<Argument>(origin) && origin->getType()->isIntegerTy();
  const Value* holder = getUnderlyingObject(load->getPointerOperand());
  if (isa<AllocaInst>(holder)) return parameterCopiedTo(*holder) != nullptr;
  return !isa<GlobalVariable>(holder) && spaceOf(holder) != address_space::Local;
}

/// Nameless bounds of `address` within the extent that the driver gives for an argument.
Bounds ofExtent(IRBuilderBase& builder, unsigned argument, Value* address) {
  const auto field = [&](ExtentField which) {
    return callRoutine(builder, CheckRoutine::Extent,
                       {builder.getInt64(argument), builder.getInt64(static_cast<uint64_t>(which))});
  };
  return {builder.CreateSub(address, field(ExtentField::Start)), field(ExtentField::Size),
          field(ExtentField::WritableSize)};
}

}  // namespace

Value* Bounds::admit(IRBuilderBase& builder, Value* length, bool isWrite) const {
  // All that does not depend on the work-item is on the right, where it is computed once.
  Value* limit = isWrite ? writableSize : size;
  Value* room = builder.CreateAdd(builder.CreateSub(limit, length), builder.getInt64(1));
  return builder.CreateICmpULT(offset,
                               builder.CreateSelect(builder.CreateICmpULE(length, limit), room, builder.getInt64(0)));
}

bool PointerBounds::mayBeLocal(Value* pointer) {
  const auto isLocal = [](Value* origin) {
    return spaceOf(origin) == address_space::Local || spaceOf(origin) == address_space::Generic;
  };
  return isLocal(pointer) && any_of(originsOf(pointer), isLocal);
}

Bounds PointerBounds::of(IRBuilderBase& builder, Value* pointer, Value* length, bool isWrite) {
  return all_of(originsOf(pointer), isObject) ? follow(pointer) : search(builder, pointer, length, isWrite);
}

Bounds PointerBounds::follow(Value* pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  if (auto* phi = dyn_cast<PHINode>(pointer)) return followPhi(*phi);

  IRBuilder<> builder(kernel_.getContext());  // A constant's bounds are constants, and need no position.
  if (auto* instruction = dyn_cast<Instruction>(pointer)) builder.SetInsertPoint(instruction);
  Bounds bounds;
  if (isObject(pointer)) {
    bounds = ofObject(*pointer);
  } else if (auto* select = dyn_cast<SelectInst>(pointer)) {
    const Bounds one = follow(select->getTrueValue());
    const Bounds other = follow(select->getFalseValue());
    for (const auto field : allFields)
      bounds.*field = builder.CreateSelect(select->getCondition(), one.*field, other.*field);
  } else {
    bounds = follow(cast<User>(pointer)->getOperand(0));
    if (auto* element = dyn_cast<GEPOperator>(pointer))
      bounds.offset = builder.CreateAdd(
          bounds.offset, emitGEPOffset(&builder, kernel_.getDataLayout(), element, /*NoAssumptions=*/true));
  }
  return known_[pointer] = bounds;
}

Bounds PointerBounds::followPhi(PHINode& phi) {
  IRBuilder<> builder(&phi);
  Bounds bounds;
  for (const auto field : allFields)
    bounds.*field =
        builder.CreatePHI(field == &Bounds::name ? static_cast<Type*>(builder.getPtrTy()) : builder.getInt64Ty(),
                          phi.getNumIncomingValues());
  known_[&phi] = bounds;
  for (const Use& incoming : phi.incoming_values()) {
    const Bounds brought = follow(incoming);
    for (const auto field : allFields)
      cast<PHINode>(bounds.*field)->addIncoming(brought.*field, phi.getIncomingBlock(incoming));
  }
  return bounds;
}

Bounds PointerBounds::ofObject(Value& object) {
  if (auto* parameter = dyn_cast<Argument>(&object)) return ofArgument(*parameter);
  IRBuilder<> builder(&kernel_.getEntryBlock().front());
  uint64_t size = 0;
  if (const auto* variable = dyn_cast<AllocaInst>(&object))
    size = variable->getAllocationSize(kernel_.getDataLayout()).value_or(TypeSize::getFixed(0));
  if (const auto* variable = dyn_cast<GlobalVariable>(&object))
    size = kernel_.getDataLayout().getTypeAllocSize(variable->getValueType());
  const Argument* original = parameterCopiedTo(object);
  const bool isWritable = isa<AllocaInst>(object) || spaceOf(&object) == address_space::Local;
  return {builder.getInt64(0), builder.getInt64(size), builder.getInt64(isWritable ? size : 0),
          createText(builder, original != nullptr ? describe(info_, original->getArgNo()) : describe(object))};
}

Bounds PointerBounds::ofArgument(Argument& parameter) {
  IRBuilder<> builder(&kernel_.getEntryBlock().front());
  const unsigned index = parameter.getArgNo();
  Bounds bounds{builder.getInt64(0)};
  if (spaceOf(&parameter) == address_space::Private) {
    bounds.size = bounds.writableSize = builder.getInt64(info_.arguments[index].size);
  } else {
    const bool isLocal = spaceOf(&parameter) == address_space::Local;
    bounds =
        ofExtent(builder, index, isLocal ? bounds.offset : builder.CreatePtrToInt(&parameter, builder.getInt64Ty()));
  }
  bounds.name = createText(builder, describe(info_, index));
  return bounds;
}

/// Those whose address does not come from the driver.
ArrayRef<Value*> PointerBounds::escapedObjects() {
  if (escapedObjects_) return *escapedObjects_;
  SmallVector<Value*>& objects = escapedObjects_.emplace();
  for (Argument& parameter : kernel_.args())
    if (parameter.getType()->isPointerTy() &&
        is_contained({address_space::Private, address_space::Local}, spaceOf(&parameter)))
      objects.push_back(&parameter);
  for (GlobalVariable& variable : kernel_.getParent()->globals())
    if (spaceOf(&variable) != address_space::Private) objects.push_back(&variable);
  for (Instruction& instruction : instructions(kernel_))
    if (isa<AllocaInst>(instruction) && PointerMayBeCaptured(&instruction, true, true)) objects.push_back(&instruction);
  return objects;
}

Bounds PointerBounds::search(IRBuilderBase& builder, Value* pointer, Value* length, bool isWrite) {
  const unsigned space = spaceOf(pointer);
  const auto mayBeIn = [&](unsigned other) { return space == other || space == address_space::Generic; };
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  Value* isFound = builder.getFalse();
  for (Value* object : escapedObjects()) {
    if (!mayBeIn(spaceOf(object))) continue;
    Bounds bounds = follow(object);
    bounds.offset = builder.CreateSub(address, builder.CreatePtrToInt(object, builder.getInt64Ty()));
    isFound = builder.CreateOr(bounds.admit(builder, length, isWrite), isFound);
  }
  const auto lookIn = [&](unsigned extent) {
    isFound = builder.CreateOr(ofExtent(builder, extent, address).admit(builder, length, isWrite), isFound);
  };
  if (mayBeIn(address_space::Global) || mayBeIn(address_space::Constant)) {
    for (const auto [index, argument] : enumerate(info_.arguments))
      if (!is_contained(
              {ArgumentKind::Value, ArgumentKind::Sampler, ArgumentKind::LocalPointer, ArgumentKind::PrintfBuffer},
              argument.kind))
        lookIn(index);
    lookIn(info_.arguments.size() + (any_of(originsOf(pointer), comesFromHost) ? 1 : 0));
  }
  Value* size = builder.CreateSExt(isFound, builder.getInt64Ty());
  return {address, size, size, ConstantPointerNull::get(builder.getPtrTy())};
}

}  // namespace tuff::cpu
