#pragma once

#include <cstdint>
#include <string>

namespace tuff::cpu {

/// The processor to generate code for, in LLVM's terms.
struct Processor {
  std::string triple;
  std::string name;
  std::string features;  ///< Such as "+avx2,-avx512f".
  uint32_t vectorBytes = 16;
  bool fusedMultiplyAdd = false;
  bool operator==(const Processor&) const = default;
};

}  // namespace tuff::cpu
