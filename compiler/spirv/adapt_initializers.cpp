#include "compiler/spirv/adapt_initializers.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

#include "compiler/builtins/address_space.hpp"
#include "compiler/passes/references.hpp"

namespace tuff {
namespace {

using namespace llvm;

/// `offset` bytes past `base`, as a path through its type or else as arithmetic on an integer.
Constant* addressAt(Constant* base, const APInt& offset, const DataLayout& layout) {
  LLVMContext& context = base->getContext();
  if (auto* variable = dyn_cast<GlobalVariable>(base->stripPointerCasts())) {
    Type* type = variable->getValueType();
    APInt rest = offset;
    SmallVector<Constant*> indices;
    for (const APInt& index : layout.getGEPIndicesForOffset(type, rest))
      indices.push_back(ConstantInt::get(context, index));
    if (rest.isZero())
      return ConstantExpr::getPointerCast(ConstantExpr::getGetElementPtr(variable->getValueType(), variable, indices),
                                          base->getType());
  }
  Constant* step = ConstantInt::get(context, offset);
  return ConstantExpr::getIntToPtr(ConstantExpr::getAdd(ConstantExpr::getPtrToInt(base, step->getType()), step),
                                   base->getType());
}

/// The translator scales the byte offset of an address in an initialiser by the size of the variable it points into.
Constant* withoutByteOffsets(Constant* constant, const DataLayout& layout) {
  if (auto* element = dyn_cast<GEPOperator>(constant)) {
    APInt offset(64, 0);
    if (!element->accumulateConstantOffset(layout, offset)) return constant;
    return addressAt(withoutByteOffsets(cast<Constant>(element->getPointerOperand()), layout), offset, layout);
  }
  if (!isa<ConstantExpr, ConstantArray, ConstantStruct>(constant)) return constant;
  SmallVector<Constant*> operands;
  for (Value* operand : constant->operand_values())
    operands.push_back(withoutByteOffsets(cast<Constant>(operand), layout));
  if (auto* array = dyn_cast<ConstantArray>(constant)) return ConstantArray::get(array->getType(), operands);
  if (auto* record = dyn_cast<ConstantStruct>(constant)) return ConstantStruct::get(record->getType(), operands);
  return cast<ConstantExpr>(constant)->getWithOperands(operands);
}

/// One instruction cannot list a long array, so that becomes a structure of shorter ones, with the same layout.
Constant* withShortArrays(Constant* constant) {
  constexpr size_t longestArray = 65'000;
  constexpr size_t pieceLength = 16'000;  // A piece may be a structure, and those have at most 16,383 members.
  Type* type = constant->getType();
  const bool isLong = type->isArrayTy() && type->getArrayNumElements() > longestArray;
  if (!isa<ConstantArray, ConstantStruct>(constant) && !(isLong && isa<ConstantDataArray>(constant))) return constant;

  SmallVector<Constant*> elements;
  bool hasChanged = false;
  while (Constant* element = constant->getAggregateElement(elements.size()))
    hasChanged = elements.emplace_back(withShortArrays(element)) != element || hasChanged;
  if (!isLong && !hasChanged) return constant;
  if (auto* record = dyn_cast<StructType>(type)) return ConstantStruct::getAnon(elements, record->isPacked());

  SmallVector<Constant*> pieces;
  for (ArrayRef<Constant*> rest = elements; !rest.empty();) {
    const ArrayRef<Constant*> piece = rest.take_front(pieceLength);
    pieces.push_back(hasChanged ? ConstantStruct::getAnon(piece)
                                : ConstantArray::get(ArrayType::get(piece[0]->getType(), piece.size()), piece));
    rest = rest.drop_front(piece.size());
  }
  return ConstantStruct::getAnon(pieces);
}

void splitLongArrays(GlobalVariable& variable) {
  Constant* value = withShortArrays(variable.getInitializer());
  if (value == variable.getInitializer()) return;
  auto* split =
      new GlobalVariable(*variable.getParent(), value->getType(), variable.isConstant(), variable.getLinkage(), value,
                         "", &variable, GlobalValue::NotThreadLocal, variable.getAddressSpace());
  split->copyAttributesFrom(&variable);
  split->takeName(&variable);
  variable.replaceAllUsesWith(split);
  variable.eraseFromParent();
}

/// Enough variables to break every cycle among the initialisers.
SmallVector<GlobalVariable*> variablesThatReferAhead(Module& module) {
  References references;
  const SmallVector<GlobalValue*> variables(make_pointer_range(module.globals()));
  DenseSet<GlobalValue*> earlier;
  SmallVector<GlobalVariable*> found;
  for (GlobalValue* value : references.reachedFrom(variables)) {
    if (isa<GlobalVariable>(value) &&
        !all_of(references.from(*value), [&](GlobalValue* target) { return earlier.contains(target); }))
      found.push_back(cast<GlobalVariable>(value));
    earlier.insert(value);
  }
  return found;
}

/// Removes the list of constructors, and returns them in their order.
SmallVector<Function*> takeConstructors(Module& module) {
  GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr) return {};
  std::multimap<uint64_t, Function*> byPriority;
  for (const Value* value : list->getInitializer()->operand_values()) {
    const auto* entry = cast<Constant>(value);
    byPriority.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
                       cast<Function>(entry->getAggregateElement(1)->stripPointerCasts()));
  }
  list->eraseFromParent();
  for (const GlobalValue& value : module.global_values()) value.removeDeadConstantUsers();

  return to_vector(make_second_range(byPriority));
}

/// SPIR-V keeps only constructors that are kernels, and not their order, so one calls them all. It first stores the
/// initialisers that name later variables, as those of a circular list do, which SPIR-V cannot express.
void mergeConstructors(Module& module) {
  const SmallVector<Function*> constructors = takeConstructors(module);
  const SmallVector<GlobalVariable*> variables = variablesThatReferAhead(module);
  if (constructors.empty() && variables.empty()) return;
  IRBuilder<> builder(module.getContext());
  Function* merged = Function::Create(FunctionType::get(builder.getVoidTy(), false), GlobalValue::InternalLinkage,
                                      "tuff.initializers", module);
  merged->setCallingConv(CallingConv::SPIR_KERNEL);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", merged));
  for (GlobalVariable* variable : variables) {
    builder.CreateStore(variable->getInitializer(), variable);
    variable->setInitializer(Constant::getNullValue(variable->getValueType()));
    if (variable->getAddressSpace() == address_space::Global) variable->setConstant(false);
  }
  for (Function* constructor : constructors) {
    constructor->setCallingConv(CallingConv::SPIR_FUNC);
    builder.CreateCall(constructor)->setCallingConv(CallingConv::SPIR_FUNC);
  }
  builder.CreateRetVoid();
  appendToGlobalCtors(module, merged, 0);
}

}  // namespace

void adaptInitializers(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.hasInitializer()) splitLongArrays(variable);
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer())
      variable.setInitializer(withoutByteOffsets(variable.getInitializer(), module.getDataLayout()));
  mergeConstructors(module);
}

}  // namespace tuff
