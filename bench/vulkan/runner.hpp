#pragma once

#include <functional>
#include <memory>

#include "bench/vulkan/workloads.hpp"

namespace bench {

class Session;

/// A workload that is ready to run in one language.
class Runner {
 public:
  virtual ~Runner() = default;
  /// Issues all the launches and waits for them.
  virtual void run() = 0;
  virtual std::vector<float> output() = 0;
};

/// Makes runners on one device.
using Language = std::function<std::unique_ptr<Runner>(const Workload&)>;

Language openCl(Session& session);
// These give nothing if they have no device of that name. `folder` holds the compiled twins.
Language glsl(const std::string& deviceName, const std::string& folder);
Language cuda(const std::string& deviceName, const std::string& folder);

}  // namespace bench
