// The files that TUFF_DUMP asks for.
#pragma once

#include <string_view>

#include "support/bytes.hpp"

namespace tuff::cpu {

bool dumpIsOn();

/// Writes KERNEL.VARIANT.EXTENSION, with a digest for the variant. Trouble goes to the log.
void writeDump(std::string_view kernel, ByteView variant, std::string_view extension, std::string_view text);

}  // namespace tuff::cpu
