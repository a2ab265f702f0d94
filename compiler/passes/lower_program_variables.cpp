#include "compiler/passes/lower_program_variables.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

#include <functional>

#include "compiler/passes/hidden_arguments.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "compiler/passes/references.hpp"
#include "compiler/passes/write_constant.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

using namespace llvm;

using Offsets = DenseMap<const GlobalVariable*, uint64_t>;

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

  void write(const Constant& value, uint64_t offset) {
    writeConstant(value, layout_, storage_.initialValue, offset, std::bind_front(&InitialValueWriter::bitsOf, this));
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

  uint64_t bitsOf(const Constant& value, uint64_t offset) {
    const uint64_t size = layout_.getTypeStoreSize(value.getType());
    requireConstant(size <= sizeof(uint64_t));
    const Scalar scalar = evaluate(&value);
    requireConstant(scalar.bases == 0 || (scalar.bases == 1 && size == sizeof(uint64_t)));
    if (scalar.bases == 1) storage_.relocations.push_back(offset);
    return scalar.bits;
  }

  Scalar evaluate(const Value* value) const {
    if (isa<ConstantPointerNull>(value)) return {};
    if (const auto* integer = dyn_cast<ConstantInt>(value)) return {integer->getZExtValue()};
    if (const auto* real = dyn_cast<ConstantFP>(value)) return {real->getValueAPF().bitcastToAPInt().getZExtValue()};
    if (const auto* variable = dyn_cast<GlobalVariable>(value)) return {offsets_.lookup(variable), 1};

    const auto* expression = dyn_cast<ConstantExpr>(value);
    requireConstant(expression != nullptr);
    const Scalar first = evaluate(expression->getOperand(0));
    if (expression->isCast()) return first;
    if (const auto* element = dyn_cast<GEPOperator>(expression)) {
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
  std::vector<GlobalVariable*> variables;
  uint64_t size = 0;
  Align alignment;
  for (GlobalValue* value : variablesToStore(module)) {
    auto* variable = dyn_cast<GlobalVariable>(value);
    require(variable != nullptr && variable->getAddressSpace() != address_space::Local, CL_BUILD_PROGRAM_FAILURE,
            "a program-scope variable cannot hold the address of '{}'", value->getName().str());
    alignment = std::max(alignment, layout.getPreferredAlign(variable));
    size = alignTo(size, layout.getPreferredAlign(variable));
    offsets[variable] = size;
    variables.push_back(variable);
    size += layout.getTypeAllocSize(variable->getValueType());
    require(size <= programVariablesLimit, CL_BUILD_PROGRAM_FAILURE,
            "the program-scope variables take more than {} bytes", programVariablesLimit);
  }

  ProgramVariables storage{.initialValue = Bytes(size), .alignment = alignment.value()};
  InitialValueWriter writer(layout, offsets, storage);
  for (GlobalVariable* variable : variables) {
    if (variable->hasInitializer()) writer.write(*variable->getInitializer(), offsets[variable]);
    variable->setInitializer(nullptr);
    if (Use* target = constructingStore(*variable))
      target->set(
          ConstantExpr::getAddrSpaceCast(variable, PointerType::get(module.getContext(), address_space::Global)));
  }
  for (GlobalVariable* variable : variables)
    replaceVariable(*variable, [&](IRBuilderBase& builder) {
      Value* start = hiddenArgument(builder, ArgumentKind::ProgramVariables);
      return builder.CreateAddrSpaceCast(builder.CreateInBoundsPtrAdd(start, builder.getInt64(offsets[variable])),
                                         variable->getType());
    });
  return storage;
}

}  // namespace tuff
