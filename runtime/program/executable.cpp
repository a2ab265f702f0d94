#include "runtime/program/executable.hpp"

#include <cstring>

#include "runtime/device/run_now.hpp"
#include "support/error.hpp"

namespace tuff {

Executable::Executable(Device& device, SharedBinary binary) : device_(device), binary_(std::move(binary)) {
  for (const KernelInfo& kernel : reflection().kernels) kernels_.emplace(kernel.name, Entry{&kernel, nullptr});
  if (!reflection().variables.initialValue.empty()) createVariables();
}

void Executable::createVariables() {
  Bytes content = reflection().variables.initialValue;
  variables_ = device_.allocate(content.size());
  for (const uint64_t offset : reflection().variables.relocations) {
    uint64_t address = 0;
    require(offset < content.size() && sizeof address <= content.size() - offset, CL_INVALID_BINARY,
            "a pointer lies outside the program's variables");
    std::memcpy(&address, &content[offset], sizeof address);
    address += variables_->deviceAddress();
    std::memcpy(&content[offset], &address, sizeof address);
  }
  upload(device_, *variables_, 0, content);
}

const KernelInfo* Executable::findKernel(std::string_view name) const {
  const auto found = kernels_.find(name);
  return found == kernels_.end() ? nullptr : found->second.info;
}

DeviceKernel& Executable::load(const KernelInfo& kernel) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<DeviceKernel>& loaded = kernels_.at(kernel.name).loaded;
  if (!loaded) loaded = device_.loadKernel(binary_, kernel);
  return *loaded;
}

}  // namespace tuff
