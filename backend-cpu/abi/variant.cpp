#include "backend-cpu/abi/variant.hpp"

#include <fmt/core.h>

namespace tuff::cpu {

std::string describe(const Gang& gang) {
  return fmt::format("{} lanes x {} vectors along dimension {}, {} rows{}{}", gang.lanes, gang.vectors,
                     gang.laneDimension, gang.rows, gang.isWholeGroup ? ", the whole group" : "",
                     gang.hasSerialLoops ? ", serial loops" : "");
}

}  // namespace tuff::cpu
