#include <fstream>
#include <map>
#include <sstream>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

/// What the rows "| `name`, `name` | CPU | Vulkan |" say of one kind of device, by name.
std::map<std::string, std::string> documentedFeatures(bool ofCpu) {
  std::ifstream page(TUFF_FEATURES_PAGE);
  std::map<std::string, std::string> features;
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| `cl_") && !line.starts_with("| `__opencl_c_")) continue;
    std::istringstream row(line.substr(1));
    std::string names;
    std::string cpu;
    std::string vulkan;
    std::getline(std::getline(std::getline(row, names, '|'), cpu, '|'), vulkan, '|');
    std::istringstream list(names);
    for (std::string name; std::getline(std::getline(list, name, '`'), name, '`');)
      features[name] = ofCpu ? cpu : vulkan;
  }
  return features;
}

TEST_CASE("docs/features.md lists what each device has") {
  const TestDevice device = GENERATE(everyDevice());
  const auto documented = documentedFeatures(device.isCpu());
  for (const cl_device_info list : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES}) {
    for (const cl_name_version& feature : queryList<cl_name_version>(clGetDeviceInfo, device.id(), list)) {
      INFO(feature.name);
      CHECK(documented.contains(feature.name));
    }
  }
  for (const auto& [name, answer] : documented) {
    INFO(name << " is documented as" << answer);
    if (!answer.starts_with(" with ")) CHECK(answer == (device.has(name) ? " yes " : " no "));
  }
}

}  // namespace
}  // namespace tuff::test
