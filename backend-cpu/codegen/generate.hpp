#pragma once

#include <string>

#include "backend-cpu/abi/variant.hpp"
#include "compiler/passes/prepared_kernel.hpp"
#include "support/bytes.hpp"

namespace tuff::cpu {

/// How the kernel must be prepared for a serialised VariantRequest.
BuiltinTraits builtinTraits(ByteView variant);

/// Answers a serialised VariantRequest with a serialised VariantCode. Throws an Error that names the cause on failure.
Bytes generate(PreparedKernel kernel, ByteView variant);

enum class Listing : uint8_t { Llvm, Assembly, Report };

/// The same code for people to read, under a comment that gives the gang.
std::string generateListing(PreparedKernel kernel, const VariantRequest& request, Listing listing);

}  // namespace tuff::cpu
