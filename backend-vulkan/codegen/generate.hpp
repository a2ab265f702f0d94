#pragma once

#include "compiler/passes/prepared_kernel.hpp"
#include "support/bytes.hpp"

namespace tuff::vulkan {

/// How the kernel must be prepared for this serialised Variant.
BuiltinTraits builtinTraits(ByteView variant);

/// Compiles one variant of a kernel to a serialised Shader. Throws an Error that names the cause on failure.
Bytes generate(PreparedKernel kernel, ByteView variant);

/// The variant that an ordinary launch on a discrete GPU asks for.
Bytes typicalVariant();

/// The SPIR-V in a result of `generate`, as text.
std::string listing(ByteView shader);

}  // namespace tuff::vulkan
