#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "backend-cpu/abi/variant.hpp"

namespace tuff::cpu {

/// The three directions in which a gang extends.
enum Axis : uint8_t { Lanes, Vectors, Rows };
constexpr std::array<Axis, 3> allAxes{Lanes, Vectors, Rows};

/// How a value changes from one work-item to the next along an axis, in wrapping arithmetic: not at all (0), by a
/// constant, or in no known way.
using Stride = std::optional<int64_t>;
constexpr Stride varying = std::nullopt;

struct Shape {
  std::array<Stride, 3> strides{0, 0, 0};

  Stride& operator[](Axis axis) { return strides[axis]; }
  const Stride& operator[](Axis axis) const { return strides[axis]; }
  bool operator==(const Shape&) const = default;

  [[nodiscard]] bool isUniform() const { return *this == Shape{}; }
  [[nodiscard]] bool isUniform(Axis axis) const { return strides[axis] == 0; }

  /// Such as "1,16,*".
  [[nodiscard]] std::string toString() const {
    std::string text;
    for (const Stride& stride : strides) text += (text.empty() ? "" : ",") + (stride ? std::to_string(*stride) : "*");
    return text;
  }
};

constexpr Shape allVarying{{varying, varying, varying}};

/// The work-items that an analysis compares.
struct Lattice {
  std::array<uint64_t, 3> extents{};  ///< By axis.
  std::array<Shape, 3> idShapes{};    ///< By dimension.
  bool isGang = false;                ///< If not, the axes are the dimensions of a work-group.
  bool takesTurns = false;            ///< Work-items may change memory between each other's plain loads, under a lock.
  bool ignoresWrapping = false;       ///< Good for estimates only.

  static Lattice ofGang(const Gang& gang) {
    Lattice lattice{{gang.lanes, gang.vectors, gang.rows}, {}, true};
    lattice.idShapes[gang.laneDimension] = {{1, gang.lanes, 0}};
    lattice.idShapes[gang.rowDimension] = {{0, 0, 1}};
    return lattice;
  }

  /// A size of 0 is unknown.
  static Lattice ofGroup(const Extent& localSize) {
    return {localSize, {Shape{{1, 0, 0}}, Shape{{0, 1, 0}}, Shape{{0, 0, 1}}}, false};
  }
};

}  // namespace tuff::cpu
