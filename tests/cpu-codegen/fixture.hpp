#pragma once

#include <llvm/IR/Function.h>

#include <string>
#include <string_view>

#include "backend-cpu/abi/variant.hpp"
#include "backend-cpu/codegen/toolchain.hpp"
#include "tests/ir-support/ir.hpp"

namespace tuff::test {

/// The same processor wherever the tests run, so that they can name what it must be given.
cpu::Processor wideProcessor();

/// A function `@k`, with canonical control flow, in which `%x` and `%y` are the global ids and `%lid` is the local one.
class Ir {
 public:
  Ir(std::string_view parameters, std::string_view body, std::string_view globals = "");
  Ir(const Ir&) = delete;
  ~Ir();

  [[nodiscard]] llvm::Function& function() const { return *kernel.function; }
  [[nodiscard]] llvm::Value* value(std::string_view name) const;
  [[nodiscard]] std::string text() const { return textOf(function()); }
  /// The function after linearising and widening.
  std::string widened(const cpu::Gang& gang, unsigned leastPermutedElement = UINT_MAX);

  PreparedKernel kernel;
  cpu::Toolchain& toolchain;
};

}  // namespace tuff::test
