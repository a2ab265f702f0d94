#pragma once

#include "compiler/passes/prepared_kernel.hpp"
#include "support/bytes.hpp"

namespace tuff::vulkan {

/// How the kernel must be prepared for this serialised Variant.
BuiltinTraits builtinTraits(ByteView variant);

/// Compiles one variant of a kernel to a serialised Shader. Throws an Error that names the cause on failure.
Bytes generate(PreparedKernel kernel, ByteView variant);

}  // namespace tuff::vulkan
