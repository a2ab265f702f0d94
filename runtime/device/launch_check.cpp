#include "runtime/device/launch_check.hpp"

#include "support/log.hpp"

namespace tuff {

void LaunchCheck::fail(std::string fault) {
  if (hasFailed_.exchange(true)) return;
  fault_ = std::move(fault);
  writeLog("{}", fmt::make_format_args(fault_));
}

}  // namespace tuff
