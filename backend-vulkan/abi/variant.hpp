// What the driver asks of the code generator.
#pragma once

#include <cstdint>

namespace tuff::vulkan {

/// What a device promises for one floating-point type, when a shader asks for it.
struct FloatControls {
  bool preservesSpecialValues = false;  ///< Signed zeros, infinities and NaNs.
  bool preservesDenormals = false;
  bool roundsToNearest = false;
};

/// The device to generate code for.
struct Target {
  FloatControls halfControls;
  FloatControls singleControls;
  FloatControls doubleControls;
  bool hasDouble = false;
  bool fusedMultiplyAdd = false;
  bool exactDivision = false;  ///< Division and square root of floats are correctly rounded.
  /// Reciprocal square roots, exponentials, logarithms and sines are single instructions, with IEEE special cases.
  bool hasTranscendentalUnit = false;
  /// No store after a barrier can overtake a load before it, even if the barrier orders only local memory.
  bool barrierCompletesLoads = false;
  /// A load from a uniform address happens even in a branch that no invocation takes.
  bool loadsWhenInactive = false;
  /// A sub-group runs in lockstep, and the driver would take its barrier for one of the whole work-group.
  bool lacksSubGroupBarriers = false;
  /// The instructions that round doubles to integers may be right only within the range of floats.
  bool roundsDoublesAsFloats = false;
  uint32_t subGroupSize = 32;
  uint32_t pushConstantSize = 128;
  uint32_t maxPrivateArraySize = 32 << 10;  ///< In bytes. Larger arrays go to scratch memory.
};

/// A range is narrow if no global id or size reaches this, so that 32-bit arithmetic serves.
constexpr uint64_t narrowRangeLimit = uint64_t{1} << 31;

constexpr uint64_t bufferAlignment = 128;
constexpr uint32_t maxWorkGroupSize = 1024;
constexpr uint32_t maxPushConstantSize = 256;

struct Variant {
  Target target;
  bool hasNarrowRange = false;
  bool hasDistinctArguments = false;  ///< No two pointer arguments overlap.
  bool hasAlignedArguments = false;   ///< No pointer argument breaks `bufferAlignment`, as one into a buffer can.
};

}  // namespace tuff::vulkan
