#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "compiler/passes/prepared_kernel.hpp"

namespace tuff {

/// The units of an executable, read back from SPIR-V into one module from which kernels are drawn.
class LinkedProgram {
 public:
  /// There must be a unit. Throws an Error that names the cause if the units do not make a whole, valid program.
  explicit LinkedProgram(std::span<const ProgramUnit> units);
  ~LinkedProgram();

  [[nodiscard]] const Reflection& reflection() const { return reflection_; }

  /// The result must not outlive this program, whose context it shares. Throws if there is no such kernel.
  PreparedKernel prepare(std::string_view kernel, BuiltinTraits traits);

 private:
  struct State;

  void add(const ProgramUnit& unit);
  void reflect();

  std::unique_ptr<State> state_;
  Reflection reflection_;
};

}  // namespace tuff
