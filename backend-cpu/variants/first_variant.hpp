#pragma once

#include "backend-cpu/variants/variant_store.hpp"

namespace tuff::cpu {

/// Whether TUFF_CPU_VARIANT holds all kernels to one kind of variant, and so rules out tuning.
bool isVariantForced();

/// By the cost model, on one thread.
double estimateNanoseconds(const KernelProfile& profile, uint64_t itemCount);

/// A variant to run a launch with until tuning finds a better one. It waits for the compiler if none will do. `ideal`
/// asks for the best that there could be for launches of this kind.
const Variant& chooseFirstVariant(VariantStore& store, const VariantRequest& ideal, const Launch& launch,
                                  const Assumptions& facts);

}  // namespace tuff::cpu
