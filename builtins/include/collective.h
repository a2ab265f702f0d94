// Both the compiler and the library include this file.
#pragma once

namespace tuff {

/// What a work-group reduction or scan computes.
enum class Combination : unsigned { Add, Minimum, Maximum, UnsignedMinimum, UnsignedMaximum };

/// The 64-bit words of local memory that the collectives use. Larger groups take turns.
enum : unsigned { CollectiveSlots = 256 };

}  // namespace tuff
