#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/bytes.hpp"

namespace tuff {

/// By kernel, how many sub-groups a work-group must have. The translator drops that execution mode.
std::map<std::string, uint32_t> requiredSubGroupCounts(ByteView spirv);

}  // namespace tuff
