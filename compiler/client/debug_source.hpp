#pragma once

#include "compiler/client/protocol.hpp"

namespace tuff {

/// Asks for what the user's tools need of an application's source. TUFF_CHECK and TUFF_DUMP need its lines. With -g, a
/// debugger needs it as a file, which is kept in the cache's folder as source.cl.
void addDebuggingNeeds(SourceRequest& request);

}  // namespace tuff
