#include "runtime/program/executable.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/device/launch_check.hpp"
#include "runtime/device/run_now.hpp"
#include "support/error.hpp"

namespace tuff {

std::span<const ArgumentInfo> declaredArguments(const KernelInfo& kernel) {
  return std::span(kernel.arguments).first(kernel.declaredArgumentCount);
}

bool haveSameSignature(const KernelInfo& one, const KernelInfo& other) {
  return std::ranges::equal(declaredArguments(one), declaredArguments(other), [](const auto& left, const auto& right) {
    return left.kind == right.kind && left.offset == right.offset && left.size == right.size &&
           left.typeName == right.typeName;
  });
}

Executable::Executable(Device& device, SharedBinary binary) : device_(device), binary_(std::move(binary)) {
  for (const KernelInfo& kernel : reflection().kernels) {
    checkDeviceSupports(kernel);
    kernels_.emplace(kernel.name, Entry{&kernel, nullptr});
  }
  for (const std::string& block : reflection().blocks) kernels_.at(block).isHidden = true;
  if (!reflection().variables.initialValue.empty()) createVariables();
  if (const auto found = kernels_.find(constructorsKernelName); found != kernels_.end()) {
    found->second.isHidden = true;
    runConstructors(*found->second.info);
  }
}

/// A binary may have been built for another device, and -cl-std=CL2.0 declares builtins whatever the device has.
void Executable::checkDeviceSupports(const KernelInfo& kernel) const {
  const Capabilities& device = device_.capabilities();

  require(!kernel.usesSubGroups || !device.subGroupSizes.empty(), CL_BUILD_PROGRAM_FAILURE,
          "error: kernel '{}' uses sub-groups, which the device lacks", kernel.name);
  require(kernel.requiredSubGroupSize == 0 || std::ranges::count(device.subGroupSizes, kernel.requiredSubGroupSize) > 0,
          CL_BUILD_PROGRAM_FAILURE, "error: kernel '{}' needs sub-groups of {}, which the device lacks", kernel.name,
          kernel.requiredSubGroupSize);
  require(device.usesHostAddresses || kernel.countOf(ArgumentKind::EnqueueArea) == 0, CL_BUILD_PROGRAM_FAILURE,
          "error: kernel '{}' uses device-side enqueue, which the device lacks", kernel.name);
}

void Executable::createVariables() {
  Bytes content = reflection().variables.initialValue;
  const uint64_t alignment = reflection().variables.alignment;
  require(std::has_single_bit(alignment), CL_INVALID_BINARY, "the program's variables have no valid alignment");
  variables_ = device_.allocate(content.size() + alignment);
  variablesAddress_ = roundUp(variables_->deviceAddress(), alignment);
  for (const uint64_t offset : reflection().variables.relocations) {
    uint64_t address = 0;
    require(offset < content.size() && sizeof address <= content.size() - offset, CL_INVALID_BINARY,
            "a pointer lies outside the program's variables");
    std::memcpy(&address, &content[offset], sizeof address);
    address += variablesAddress_;
    std::memcpy(&content[offset], &address, sizeof address);
  }
  upload(device_, *variables_, variablesAddress_ - variables_->deviceAddress(), content);
}

void Executable::runConstructors(const KernelInfo& kernel) {
  Bytes arguments(kernel.argumentBlockSize);
  for (const ArgumentInfo& argument : kernel.arguments) {
    require(argument.kind == ArgumentKind::ProgramVariables, CL_BUILD_PROGRAM_FAILURE,
            "error: the constructor of a program-scope variable may neither print nor enqueue kernels");
    std::memcpy(&arguments[argument.offset], &variablesAddress_, sizeof variablesAddress_);
  }
  const LaunchCheck::Extent variables{variablesAddress_, reflection().variables.initialValue.size()};
  LaunchCheck check(std::vector(kernel.arguments.size() + 1, variables));
  const Launch launch{.kernel = &load(kernel), .arguments = arguments, .info = &kernel, .check = &check};
  launch.kernel->prepare(launch);
  runNow(device_, launch);
  require(!check.hasFailed(), CL_BUILD_PROGRAM_FAILURE, "error: {}", check.fault());
}

const KernelInfo* Executable::findKernel(std::string_view name) const {
  const auto found = kernels_.find(name);
  return found == kernels_.end() ? nullptr : found->second.info;
}

bool Executable::isHidden(std::string_view name) const { return kernels_.at(name).isHidden; }

DeviceKernel& Executable::load(const KernelInfo& kernel) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<DeviceKernel>& loaded = kernels_.at(kernel.name).loaded;
  if (!loaded) loaded = device_.loadKernel(binary_, kernel);
  return *loaded;
}

}  // namespace tuff
