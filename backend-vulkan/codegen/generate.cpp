// The pipeline from a prepared kernel to Vulkan SPIR-V.
#include "backend-vulkan/codegen/generate.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include "backend-vulkan/abi/shader.hpp"
#include "backend-vulkan/abi/variant.hpp"
#include "backend-vulkan/codegen/emit/emit_spirv.hpp"
#include "backend-vulkan/codegen/emit/inspect_spirv.hpp"
#include "backend-vulkan/codegen/passes.hpp"
#include "support/serialize.hpp"
#include "support/settings.hpp"

namespace tuff::vulkan {

namespace {

/// Whether the instruction could be part of a lock or of a wait for another work-item.
bool mayPoll(const llvm::Instruction& instruction) {
  if (const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return !update->use_empty() && update->getOperation() != llvm::AtomicRMWInst::Add;
  return instruction.mayReadFromMemory() && (instruction.isAtomic() || instruction.isVolatile());
}

}  // namespace

BuiltinTraits builtinTraits(ByteView variant) {
  const Target target = deserialize<Variant>(variant).target;
  return {.fusedMultiplyAdd = target.fusedMultiplyAdd,
          .doublePrecision = target.hasDouble,
          .transcendentalInstructions = target.hasTranscendentalUnit};
}

Bytes generate(PreparedKernel kernel, ByteView serializedVariant) {
  const auto variant = deserialize<Variant>(serializedVariant);
  llvm::Function& function = *kernel.function;
  Shader shader{.mayRegroup = !kernel.info.observesWorkGroups && none_of(instructions(function), mayPoll)};

  llvm::StripDebugInfo(*kernel.module);
  lowerWorkItemQueries(function, kernel.info, variant);  // First, so that LLVM knows how small the ids are.
  describeMemory(function, kernel.info, variant);
  optimize(function);  // While the arguments still carry their attributes.
  lowerArguments(function, kernel.info, shader);
  expandMemoryIntrinsics(function);  // After the optimiser, which understands them whole.
  cleanUp(function);                 // The last use of InstCombine, which would undo what follows.

  packConstants(function, shader);
  resolveGenericAccesses(function);
  lowerAtomics(function);   // Needs to know which memory is private.
  splitAccesses(function);  // Arrays take their element type from the pieces.
  const ArrayLayout arrays = lowerArrays(function, kernel.info, variant.target);
  shader.scratchSize = arrays.scratchSize;

  boundDivision(function, variant.target);
  expandIntrinsics(function);  // Before those that follow, since expansions have the types of their intrinsics.
  scalarize(function);
  if (variant.target.roundsDoublesAsFloats) expandRoundingOfDoubles(function);
  simplifyControlFlow(function);  // Removes switches, which may have any integer type.
  legalizeIntegers(function);
  hideIdentities(function);
  if (variant.target.loadsWhenInactive) hideUniformAddresses(function);
  removeRedundancy(function);

  placeInputs(function, variant.target, shader);  // Late, so that only inputs in use take room.
  const Constructs constructs = structurize(function);
  shader.spirv = emitSpirv(function, constructs, arrays.arrays, shader.pushed, variant.target);
  if (isSwitchedOn("TUFF_VULKAN_VALIDATE")) validate(shader.spirv);
  return serialize(shader);
}

Bytes typicalVariant() {
  constexpr FloatControls controls{.preservesSpecialValues = true, .roundsToNearest = true};
  return serialize(Variant{.target = {.halfControls = controls,
                                      .singleControls = controls,
                                      .doubleControls = controls,
                                      .hasDouble = true,
                                      .fusedMultiplyAdd = true,
                                      .hasTranscendentalUnit = true,
                                      .barrierCompletesLoads = true},
                           .hasNarrowRange = true,
                           .hasAlignedArguments = true});
}

std::string listing(ByteView shader) { return disassemble(deserialize<Shader>(shader).spirv); }

}  // namespace tuff::vulkan
