#pragma once

namespace llvm {
class Module;
}

namespace tuff::cpu {

/// Replaces calls of `__tuff_elementwise_NAME_*`, scalar or of any vector length, with AVX-512 instructions. The maths
/// library makes such calls only if BuiltinTraits::exponentInstructions is set. Every length gives the same results.
///
/// | NAME | Result | Special values |
/// |---|---|---|
/// | scale(x, n) | x * 2^floor(n), rounded once | |
/// | exponent(x) | floor(log2(abs(x))) | minus infinity for zero; infinity for infinity |
/// | mantissa(x) | x / 2^exponent(x) | 1 for zero and infinity; NaN below zero |
/// | rsqrt(x) | 1 / sqrt(x) to 14 bits | exact for zero, infinity and powers of 4 |
/// | sixteenths(x) | 2^(i / 16), where i is the last four bits of the double x | |
void lowerElementwise(llvm::Module& module);

}  // namespace tuff::cpu
