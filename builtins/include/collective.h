// The parameters of reductions and scans. The compiler, the back ends and the library include this file.
#pragma once

namespace tuff {

/// What a reduction or scan computes. Minimum and Maximum are for signed integers and for floating point.
enum class Combination : unsigned { Add, Minimum, Maximum, UnsignedMinimum, UnsignedMaximum, Multiply, And, Or, Xor };

/// Which values go into a work-item's result: all, those up to its own, or those before its own. Numbered as
/// SPIR-V's GroupOperation.
enum class CombinationKind : unsigned { Reduce, InclusiveScan, ExclusiveScan };

/// The 64-bit words of local memory that the work-group collectives use. Larger groups take turns.
enum : unsigned { CollectiveSlots = 256 };

}  // namespace tuff
