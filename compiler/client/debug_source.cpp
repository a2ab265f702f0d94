#include "compiler/client/debug_source.hpp"

#include "compiler/client/disk_cache.hpp"
#include "support/settings.hpp"

namespace tuff {

void addDebuggingNeeds(SourceRequest& request) {
  request.options.keepsLines = checkingIsOn() || setting("TUFF_DUMP") != nullptr;
  if (!request.options.settings.debugInformation) return;
  if (const std::optional<std::string> path = DiskCache::ofUser().storeAsFile("source.cl", asBytes(request.source)))
    request.options.clangArguments.push_back("-fdebug-prefix-map=" + request.name + "=" + *path);
}

}  // namespace tuff
