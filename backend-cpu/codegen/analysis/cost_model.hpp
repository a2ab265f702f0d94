#pragma once

#include <llvm/IR/PassManager.h>

#include <array>
#include <vector>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// An amount of something, by how often a gang needs it: once, for each vector of a row, for each row, or for each
/// part.
class PerGang {
 public:
  void add(double amount, bool variesByVector, bool variesByRow) {
    amounts_[(variesByVector ? 1 : 0) + (variesByRow ? 2 : 0)] += amount;
  }
  void add(const PerGang& other, double factor) {
    for (size_t index = 0; index < amounts_.size(); ++index) amounts_[index] += factor * other.amounts_[index];
  }
  [[nodiscard]] double of(const Gang& gang) const {
    return amounts_[0] + amounts_[1] * gang.vectors + amounts_[2] * gang.rows + amounts_[3] * gang.parts();
  }

 private:
  std::array<double, 4> amounts_{};
};

/// Estimates how long a kernel takes, in cycles of a wide out-of-order core, for all gangs that have the lanes and the
/// dimensions of a given one. It need only rank gangs sensibly: real launches decide among the best.
class CostModel {
 public:
  /// The control flow must be canonical. If `family` has one part, so must the gangs that are asked about.
  CostModel(llvm::Function& kernel, const Gang& family, uint32_t vectorBytes, unsigned leastPermutedElement,
            llvm::FunctionAnalysisManager& analyses);

  [[nodiscard]] double cyclesPerItem(const Gang& gang) const;
  [[nodiscard]] double instructionCount(const Gang& gang) const { return instructions_.of(gang); }

  bool hasLoops = false;
  bool hasDivergentLoops = false;
  bool hasBorders = false;  ///< Gangs at the ends of a row probably take a slower path.
  /// The work-items after which a quotient of their ids changes, and a gang takes a slower path.
  double period = std::numeric_limits<double>::infinity();
  bool reusesColumns = false;  ///< Work-items of different rows share cache lines that take long to fetch.

  /// One turn of a loop without its inner loops, or the code outside all loops.
  struct Level {
    double turns = 1;
    bool isDivergent = false;
    bool isShort = false;
    PerGang throughput;
    PerGang registers;
    PerGang streams;     ///< Separate rows of global memory that are walked along at once.
    double latency = 0;  ///< Of the chain that the next turn must wait for.
    double barriers = 0;
    PerGang carried;  ///< The registers that are live at those barriers.
  };

 private:
  friend class CostSurvey;

  std::vector<Level> levels_;
  PerGang instructions_;
  double registerCount_;
  unsigned packedRows_;
};

}  // namespace tuff::cpu
