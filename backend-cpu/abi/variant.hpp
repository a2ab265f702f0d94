// What the driver asks of the CPU code generator, and what it gets back.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "backend-cpu/abi/processor.hpp"
#include "support/bytes.hpp"

namespace tuff::cpu {

using Extent = std::array<uint64_t, 3>;

/// All zero stays all zero.
inline Extent flattened(const Extent& size) { return size[0] == 0 ? size : Extent{size[0] * size[1] * size[2], 1, 1}; }

/// The work-items that run in lockstep: `rows` rows, each of `vectors` vectors of `lanes` neighbours.
struct Gang {
  uint32_t lanes = 1;
  uint32_t vectors = 1;
  uint32_t rows = 1;
  uint32_t laneDimension = 0;  ///< The dimension along which a row runs.
  uint32_t rowDimension = 1;
  bool isWholeGroup = false;    ///< The gang is the work-group, so a barrier has nothing to wait for.
  bool hasSerialLoops = false;  ///< Loops that lanes would leave at different times run for one lane after another.

  [[nodiscard]] uint32_t width() const { return lanes * vectors; }
  [[nodiscard]] uint32_t parts() const { return vectors * rows; }
  [[nodiscard]] uint32_t size() const { return lanes * parts(); }
  [[nodiscard]] uint32_t outerDimension() const { return 3 - laneDimension - rowDimension; }
  /// The gang that takes over where this one does not fit.
  [[nodiscard]] Gang singleVector() const { return {lanes, 1, 1, laneDimension, rowDimension, false, hasSerialLoops}; }
  bool operator==(const Gang&) const = default;
};

/// Such as "16 lanes x 4 vectors along dimension 0, 2 rows".
std::string describe(const Gang& gang);

/// Up to eight bytes of the argument block.
struct ArgumentField {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint64_t value = 0;
  bool operator==(const ArgumentField&) const = default;
};

/// Leaves an int room for an id plus an offset.
constexpr uint64_t smallIdLimit = uint64_t{1} << 30;
constexpr uint64_t smallBufferLimit = uint64_t{3} << 30;

/// What a variant may take for granted about its launches.
struct Assumptions {
  Extent localSize{};              ///< Of every group; all zero if it may be any.
  bool hasSmallIds = false;        ///< All global ids and sizes are below smallIdLimit.
  bool hasSmallBuffers = false;    ///< No buffer argument is larger than smallBufferLimit.
  uint64_t distinctArguments = 0;  ///< As in Launch.
  std::vector<ArgumentField> knownFields;
  bool operator==(const Assumptions&) const = default;
};

enum class Effort : uint8_t {
  Scalar,   ///< One work-item at a time.
  Quick,    ///< One vector at a time, which compiles fastest.
  Fitting,  ///< Quick or Full, whichever a launch of `VariantRequest::itemCount` deserves.
  Full,     ///< The gang that the cost model ranks at `VariantRequest::rank`.
};

/// What a variant does for the kernel's author, at the cost of speed.
enum class Inspection : uint8_t { None, Checks, Debugger };

/// Ranks from this one on pick among all gangs, whatever their cost, so that tests reach the rare ones.
constexpr uint32_t firstArbitraryRank = 10;

struct VariantRequest {
  Processor processor;
  Assumptions assumptions;
  Effort effort = Effort::Quick;
  uint32_t rank = 0;
  Extent typicalGroup{1024, 1, 1};  ///< Guides the choice of gang; any size still works.
  uint64_t itemCount = 1 << 20;     ///< Of a typical launch.
  bool invertsStreaming = false;    ///< Stores bypass the cache if the results would fit in it, and not otherwise.
  Inspection inspection = Inspection::None;
  Extent mergedGroup{};  ///< Unless all zero, the typical group if the kernel's own can be merged.
  bool operator==(const VariantRequest&) const = default;
};

/// Scratch memory holds the kernel's local variables, then the local arguments, then private memory. Private memory
/// is divided among slots: one for each work-item of the gang or, if it must last across barriers, of the group.
struct ScratchLayout {
  static constexpr uint64_t alignment = 128;

  uint64_t localVariableBytes = 0;
  uint64_t bytesPerSlot = 0;
  bool slotsSpanGroup = false;
  bool flattensGroup = false;  ///< The work-items form one row, of which each vector is a sub-group.

  [[nodiscard]] uint64_t size(const Gang& gang, Extent localSize, uint64_t dynamicLocalSize) const {
    if (flattensGroup) localSize = flattened(localSize);
    const uint64_t rowSlots = roundUp(localSize[gang.laneDimension], gang.lanes);
    const uint64_t groupSlots = rowSlots * localSize[gang.rowDimension] * localSize[gang.outerDimension()];
    const uint64_t slots = slotsSpanGroup ? groupSlots | gang.lanes : gang.size();
    return localVariableBytes + roundUp(dynamicLocalSize, alignment) + slots * bytesPerSlot;
  }
};

/// What the code generator has found out about a kernel, to guide the driver.
struct KernelProfile {
  double cyclesPerItem = 0;      ///< A rough estimate.
  bool hasLoops = false;         ///< If so, the estimate may be far too low.
  bool mayWait = false;          ///< It polls memory, so earlier launches say nothing of how long the next takes.
  bool reusesColumns = false;    ///< Groups should be tall rather than wide.
  uint64_t streamableBytes = 0;  ///< What a work-item writes to buffers that the kernel does not read.
  uint32_t rankCount = 1;        ///< How many gangs are worth trying.
  std::vector<ArgumentField> integerFields;  ///< Those whose values would be worth knowing.

  /// Loops mostly run for longer than the cost model assumes.
  [[nodiscard]] double likelyCycles(uint64_t itemCount) const { return cyclesPerItem * itemCount * (hasLoops ? 8 : 1); }
};

struct VariantCode {
  Bytes object;
  Effort effort = Effort::Quick;  ///< Never Fitting.
  bool streamsStores = false;
  bool mergesGroups = false;  ///< The range may be cut in any way, as if the kernel could not see its groups.
  Gang gang;
  ScratchLayout scratch;
  KernelProfile profile;
};

}  // namespace tuff::cpu
