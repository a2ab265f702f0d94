// The SPIR-V that a device accepts, as it follows from the OpenCL C that it accepts.
#pragma once

#include <vector>

#include "compiler/client/compiler.hpp"

namespace tuff {

constexpr unsigned newestSpirvMinorVersion = 6;

struct SpirvSupport {
  std::vector<const char*> instructionSets;
  std::vector<const char*> extensions;
  std::vector<uint32_t> capabilities;
};

/// The strings last as long as the process.
SpirvSupport spirvSupport(const LanguageSupport& language);

/// The extension or feature that a module with this capability needs and `language` lacks, if there is one.
std::optional<std::string_view> missingFor(uint32_t capability, const LanguageSupport& language);

}  // namespace tuff
