#pragma once

#include "support/bytes.hpp"

namespace tuff {

/// Rewrites what the translator would misread or stop at in a validated module from another compiler.
Bytes repairedSpirv(ByteView spirv);

}  // namespace tuff
