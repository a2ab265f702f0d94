#pragma once

#include "compiler/passes/prepared_kernel.hpp"
#include "support/bytes.hpp"

namespace tuff::cpu {

/// How the kernel must be prepared for this variant.
BuiltinTraits builtinTraits(ByteView variant);

/// Compiles one variant of a kernel to what the driver loads. Throws an Error that names the cause on failure.
Bytes generate(PreparedKernel kernel, ByteView variant);

}  // namespace tuff::cpu
