// Both the compiler and the library include this file.
#pragma once

namespace tuff {

/// Numbered as SPIR-V's FPRoundingMode.
enum class Rounding : unsigned { NearestEven, TowardZero, Up, Down };

}  // namespace tuff
