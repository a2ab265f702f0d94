#include "bench/harness/session.hpp"

#include <stdexcept>

namespace bench {

cl::Device firstDevice() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  if (devices.empty()) throw std::runtime_error("the first platform has no device");
  return devices.front();
}

const cl::Program& Session::program(const std::string& source, const std::string& options) {
  const auto found = programs_.find({source, options});
  if (found != programs_.end()) return found->second;
  const cl::Program program(context, source);
  try {
    program.build(options.c_str());
  } catch (const cl::BuildError&) {
    throw std::runtime_error("the build failed:\n" + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return programs_[{source, options}] = program;
}

}  // namespace bench
