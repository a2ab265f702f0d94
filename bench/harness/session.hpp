#pragma once

#include <CL/opencl.hpp>
#include <map>
#include <string>
#include <utility>

namespace bench {

/// The first device of the first platform.
cl::Device firstDevice();

/// A context and an in-order queue on the first device, with the programs built so far.
class Session {
 public:
  /// Builds `source` unless it has been built with these options. A failure carries the build log.
  const cl::Program& program(const std::string& source, const std::string& options);

  const cl::Device device = firstDevice();
  const cl::Context context{device};
  const cl::CommandQueue queue{context, device};

 private:
  std::map<std::pair<std::string, std::string>, cl::Program> programs_;
};

}  // namespace bench
