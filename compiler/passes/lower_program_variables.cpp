#include "compiler/passes/lower_program_variables.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

#include <cstring>

#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "compiler/passes/references.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

using Offsets = MapVector<GlobalVariable*, uint64_t>;

/// A constant that refers to itself gets its value from a constructor. Returns the address of that store, or null.
Use* constructingStore(GlobalVariable& variable) {
  if (variable.getAddressSpace() != address_space::Constant) return nullptr;
  const auto target = find_if(variable.uses(), [](const Use& use) {
    return isa<StoreInst>(use.getUser()) && use.getOperandNo() == StoreInst::getPointerOperandIndex();
  });
  return target != variable.use_end() ? &*target : nullptr;
}

std::vector<GlobalValue*> variablesToStore(Module& module) {
  References references;
  SmallVector<GlobalValue*> roots;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == address_space::Global || !references.from(variable).empty() ||
        constructingStore(variable) != nullptr)
      roots.push_back(&variable);
  return references.reachedFrom(roots);
}

/// Writes initialisers as the bytes that the device will see.
class InitialValueWriter {
 public:
  InitialValueWriter(const DataLayout& layout, const Offsets& offsets, ProgramVariables& storage)
      : layout_(layout), offsets_(offsets), storage_(storage) {}

  void write(Constant* value, uint64_t offset) {
    Type* type = value->getType();
    if (value->isNullValue() || isa<UndefValue>(value)) return;
    if (auto* sequence = dyn_cast<ConstantDataSequential>(value)) {
      copy(sequence->getRawDataValues().data(), sequence->getRawDataValues().size(), offset);
    } else if (isa<ConstantAggregate>(value)) {
      for (unsigned index = 0; index < value->getNumOperands(); ++index) {
        Constant* element = value->getAggregateElement(index);
        write(element,
              offset + (type->isStructTy() ? layout_.getStructLayout(cast<StructType>(type))->getElementOffset(index)
                                           : index * layout_.getTypeAllocSize(element->getType())));
      }
    } else {
      const Scalar scalar = evaluate(value);
      requireConstant(scalar.bases == 0 || (scalar.bases == 1 && layout_.getTypeStoreSize(type) == 8));
      copy(&scalar.bits, layout_.getTypeStoreSize(type), offset);
      if (scalar.bases == 1) storage_.relocations.push_back(offset);
    }
  }

 private:
  /// Stands for `bits + bases * (the address of the storage)`.
  struct Scalar {
    uint64_t bits = 0;
    int bases = 0;
  };

  static void requireConstant(bool condition) {
    require(condition, CL_BUILD_PROGRAM_FAILURE,
            "the initialiser of a program-scope variable is neither a number nor an address");
  }

  void copy(const void* data, size_t size, uint64_t offset) { std::memcpy(&storage_.initialValue[offset], data, size); }

  Scalar evaluate(Value* value) const {
    if (isa<ConstantPointerNull>(value)) return {};
    if (auto* integer = dyn_cast<ConstantInt>(value)) return {integer->getZExtValue()};
    if (auto* real = dyn_cast<ConstantFP>(value)) return {real->getValueAPF().bitcastToAPInt().getZExtValue()};
    if (auto* variable = dyn_cast<GlobalVariable>(value)) return {offsets_.lookup(variable), 1};

    auto* expression = dyn_cast<ConstantExpr>(value);
    requireConstant(expression != nullptr);
    const Scalar first = evaluate(expression->getOperand(0));
    if (expression->isCast()) return first;
    if (auto* element = dyn_cast<GEPOperator>(expression)) {
      APInt offset(64, 0);
      requireConstant(element->accumulateConstantOffset(layout_, offset));
      return {first.bits + offset.getZExtValue(), first.bases};
    }
    const Scalar second = evaluate(expression->getOperand(1));
    if (expression->getOpcode() == Instruction::Add) return {first.bits + second.bits, first.bases + second.bases};
    requireConstant(expression->getOpcode() == Instruction::Sub);
    return {first.bits - second.bits, first.bases - second.bases};
  }

  const DataLayout& layout_;
  const Offsets& offsets_;
  ProgramVariables& storage_;
};

}  // namespace

void replaceVariable(GlobalVariable& variable, function_ref<Value*(IRBuilderBase&)> makeAddress) {
  variable.removeDeadConstantUsers();
  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    Function* function = cast<Instruction>(use.getUser())->getFunction();
    Value*& address = addresses[function];
    if (address == nullptr) {
      IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      address = makeAddress(builder);
    }
    use.set(address);
  }
  variable.eraseFromParent();
}

ProgramVariables lowerProgramVariables(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  Offsets offsets;
  uint64_t size = 0;
  Align alignment;
  for (GlobalValue* value : variablesToStore(module)) {
    auto* variable = dyn_cast<GlobalVariable>(value);
    require(variable != nullptr && variable->getAddressSpace() != address_space::Local, CL_BUILD_PROGRAM_FAILURE,
            "a program-scope variable cannot hold the address of '{}'", value->getName().str());
    alignment = std::max(alignment, layout.getPreferredAlign(variable));
    size = alignTo(size, layout.getPreferredAlign(variable));
    offsets[variable] = size;
    size += layout.getTypeAllocSize(variable->getValueType());
    require(size <= programVariablesLimit, CL_BUILD_PROGRAM_FAILURE,
            "the program-scope variables take more than {} bytes", programVariablesLimit);
  }

  ProgramVariables storage{.initialValue = Bytes(size), .alignment = alignment.value()};
  InitialValueWriter writer(layout, offsets, storage);
  for (const auto& [variable, offset] : offsets) {
    if (variable->hasInitializer()) writer.write(variable->getInitializer(), offset);
    variable->setInitializer(nullptr);
    if (Use* target = constructingStore(*variable))
      target->set(
          ConstantExpr::getAddrSpaceCast(variable, PointerType::get(module.getContext(), address_space::Global)));
  }
  for (const auto& [variable, offset] : offsets)
    replaceVariable(*variable, [&](IRBuilderBase& builder) {
      Value* start = hiddenArgument(builder, ArgumentKind::ProgramVariables);
      return builder.CreateAddrSpaceCast(builder.CreateInBoundsPtrAdd(start, builder.getInt64(offset)),
                                         variable->getType());
    });
  return storage;
}

}  // namespace tuff
