#include "backend-vulkan/codegen/emit/emit_spirv.hpp"

#include "backend-vulkan/codegen/emit/emit_arithmetic.hpp"
#include "backend-vulkan/codegen/emit/emit_sub_group.hpp"
#include "backend-vulkan/codegen/emit/memory_emitter.hpp"

namespace tuff::vulkan {

using namespace llvm;
using spv::Op;
using spv::StorageClass;

namespace {

class FunctionEmitter {
 public:
  FunctionEmitter(Function& function, const Constructs& constructs, std::span<const Array> arrays,
                  std::span<const InputSlot> pushed, const Target& target)
      : function_(function),
        constructs_(constructs),
        pushed_(pushed),
        target_(target),
        values_(writer_, function.getDataLayout()),
        memory_(function, arrays, writer_, values_, target) {}

  std::vector<uint32_t> run() {
    declareLocalSize();
    if (!pushed_.empty()) declarePushConstants();
    for (BasicBlock& block : function_) {
      writer_.execute(Op::OpLabel, {values_.idOf(&block)});
      for (Instruction& instruction : block) values_.define(instruction, emit(instruction));
    }
    for (const auto [phi, position] : phis_) connect(*phi, position);
    requestFloatControls();
    return writer_.finish();
  }

 private:
  Id wordType() { return values_.integerType(32); }
  Id tripleType() { return writer_.type(Op::OpTypeVector, {wordType(), 3}); }

  void declareLocalSize() {
    SmallVector<Word> sizes;
    for (uint32_t dimension = 0; dimension < 3; ++dimension)
      sizes.push_back(values_.specialization(specialization::LocalSize + dimension));
    writer_.decorate(writer_.constant(Op::OpSpecConstantComposite, tripleType(), sizes), spv::Decoration::BuiltIn,
                     {spv::BuiltIn::WorkgroupSize});
  }

  void declarePushConstants() {
    SmallVector<Word> members;
    for (const InputSlot& slot : pushed_) members.push_back(values_.integerType(8 * roomFor(slot)));
    const Id block = writer_.structure(members);
    writer_.decorate(block, spv::Decoration::Block);
    for (const auto [member, slot] : enumerate(pushed_))
      writer_.decorateMember(block, member, spv::Decoration::Offset, {slot.target});
    pushConstants_ = writer_.variable(StorageClass::PushConstant, block);
  }

  /// Without these a shader's arithmetic is like that of -cl-fast-relaxed-math.
  void requestFloatControls() {
    for (const unsigned width : values_.floatWidths()) {
      const FloatControls& controls = width == 16   ? target_.halfControls
                                      : width == 32 ? target_.singleControls
                                                    : target_.doubleControls;
      const auto request = [&](bool isSupported, spv::Capability capability, spv::ExecutionMode mode) {
        if (!isSupported) return;
        writer_.require(capability);
        writer_.addExecutionMode(mode, width);
      };
      request(controls.preservesSpecialValues, spv::Capability::SignedZeroInfNanPreserve,
              spv::ExecutionMode::SignedZeroInfNanPreserve);
      request(controls.preservesDenormals, spv::Capability::DenormPreserve, spv::ExecutionMode::DenormPreserve);
      request(controls.roundsToNearest, spv::Capability::RoundingModeRTE, spv::ExecutionMode::RoundingModeRTE);
    }
  }

  /// Returns zero if there is no result.
  Id emit(Instruction& instruction) {
    if (const std::optional<Operation> operation = operationOf(&instruction))
      return emitOperation(*operation, instruction);
    if (pointerUseOf(instruction)) return memory_.access(instruction);
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) return emitPhi(*phi);
    if (const auto* part = dyn_cast<ExtractValueInst>(&instruction)) return partOfExchange(*part);
    if (!instruction.getType()->isVoidTy()) {
      const Id exchanged = emitSubGroup(instruction, writer_, values_);
      return exchanged != 0 ? exchanged : emitArithmetic(instruction, writer_, values_, target_);
    }

    if (const auto* branch = dyn_cast<BranchInst>(&instruction))
      emitBranch(*branch);
    else if (const auto* fence = dyn_cast<FenceInst>(&instruction))
      memory_.fence(*fence);
    else if (isBarrier(instruction))
      memory_.barrier(calleeName(&instruction).contains("sub_group") ? spv::Scope::Subgroup : spv::Scope::Workgroup);
    else if (isa<ReturnInst, UnreachableInst>(instruction))
      writer_.execute(isa<ReturnInst>(instruction) ? Op::OpReturn : Op::OpUnreachable);
    else
      unsupported(instruction);
    return 0;
  }

  Id emitOperation(Operation operation, const Instruction& call) {
    const uint64_t first = constantOperand(&call, 0);
    switch (operation) {
      case Operation::Input:          return loadInput(first, call.getType());
      case Operation::BuiltIn:        return loadBuiltIn(spv::BuiltIn(first), constantOperand(&call, 1));
      case Operation::Specialization: return values_.specialization(first);
      case Operation::Address:        return values_.integer(first, 64);
      case Operation::Element:        break;  // It is part of its access.
    }
    return 0;
  }

  Id loadMember(Id variable, StorageClass storage, Id type, uint64_t member) {
    const Id pointer =
        writer_.compute(Op::OpAccessChain, writer_.pointerType(storage, type), {variable, values_.integer(member)});
    return writer_.compute(Op::OpLoad, type, {pointer});
  }

  Id loadInput(uint64_t source, const Type* type) {
    const uint32_t size = type->getIntegerBitWidth() / 8;
    const auto slot =
        find_if(pushed_, [&](const InputSlot& slot) { return slot.source == source && slot.size == size; });
    const Id value = loadMember(pushConstants_, StorageClass::PushConstant, values_.integerType(8 * roomFor(*slot)),
                                slot - pushed_.begin());
    return size == roomFor(*slot) ? value : writer_.compute(Op::OpUConvert, values_.typeOf(type), {value});
  }

  Id loadBuiltIn(spv::BuiltIn builtIn, uint64_t dimension) {
    const bool isOfSubGroup = builtIn == spv::BuiltIn::SubgroupId || builtIn == spv::BuiltIn::SubgroupLocalInvocationId;
    if (isOfSubGroup) writer_.require(spv::Capability::GroupNonUniform);
    Id& variable = builtIns_[builtIn];
    if (variable == 0) {
      variable = writer_.variable(StorageClass::Input, isOfSubGroup ? wordType() : tripleType());
      writer_.decorate(variable, spv::Decoration::BuiltIn, {builtIn});
    }
    if (isOfSubGroup) return writer_.compute(Op::OpLoad, wordType(), {variable});
    return loadMember(variable, StorageClass::Input, wordType(), dimension);
  }

  Id partOfExchange(const ExtractValueInst& part) {
    const auto& exchange = *cast<AtomicCmpXchgInst>(part.getAggregateOperand());
    const Id old = values_.idOf(&exchange);
    if (part.getIndices()[0] == 0) return old;
    return writer_.compute(Op::OpIEqual, values_.booleanType(), {old, values_.idOf(exchange.getCompareOperand())});
  }

  Id emitPhi(const PHINode& phi) {
    const std::vector<Word> placeholders(2 * size_t{phi.getNumIncomingValues()}, 0);
    const Id id = writer_.compute(Op::OpPhi, values_.typeOf(phi.getType()), placeholders);
    phis_.emplace_back(&phi, writer_.body().size() - placeholders.size());
    return id;
  }

  void connect(const PHINode& phi, size_t position) {
    for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
      writer_.body()[position++] =
          isa<UndefValue>(value) ? writer_.constant(Op::OpUndef, values_.typeOf(phi.getType())) : values_.idOf(value);
      writer_.body()[position++] = values_.idOf(block);
    }
  }

  void emitBranch(const BranchInst& branch) {
    const Construct construct = constructs_.lookup(branch.getParent());
    if (construct.continueTarget)
      writer_.execute(Op::OpLoopMerge, {values_.idOf(construct.merge), values_.idOf(construct.continueTarget),
                                        spv::LoopControlMask::MaskNone});
    else if (construct.merge)
      writer_.execute(Op::OpSelectionMerge, {values_.idOf(construct.merge), spv::SelectionControlMask::MaskNone});

    const auto successor = [&](unsigned index) { return values_.idOf(branch.getSuccessor(index)); };
    if (branch.isConditional())
      writer_.execute(Op::OpBranchConditional, {values_.idOf(branch.getCondition()), successor(0), successor(1)});
    else
      writer_.execute(Op::OpBranch, {successor(0)});
  }

  Function& function_;
  const Constructs& constructs_;
  std::span<const InputSlot> pushed_;
  const Target& target_;
  SpirvWriter writer_;
  ValueTable values_;
  MemoryEmitter memory_;
  Id pushConstants_ = 0;
  std::map<spv::BuiltIn, Id> builtIns_;
  std::vector<std::pair<const PHINode*, size_t>> phis_;  ///< With the position of their operands.
};

}  // namespace

std::vector<uint32_t> emitSpirv(Function& function, const Constructs& constructs, std::span<const Array> arrays,
                                std::span<const InputSlot> pushed, const Target& target) {
  return FunctionEmitter(function, constructs, arrays, pushed, target).run();
}

}  // namespace tuff::vulkan
