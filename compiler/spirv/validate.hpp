#pragma once

#include "compiler/client/compiler.hpp"

namespace tuff {

/// Checks a module from outside before the translator sees it, and returns it in the host's byte order. Throws an
/// Error that names the fault if it is not valid SPIR-V, or not a module that a device with this language can run.
Bytes validatedSpirv(ByteView spirv, const LanguageSupport& language);

}  // namespace tuff
