#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "runtime/device/device.hpp"

namespace tuff {

std::span<const ArgumentInfo> declaredArguments(const KernelInfo& kernel);
bool haveSameSignature(const KernelInfo& one, const KernelInfo& other);

/// A built program on one device: its kernels, loaded on demand, and its program-scope variables.
class Executable {
 public:
  Executable(Device& device, SharedBinary binary);

  [[nodiscard]] const Reflection& reflection() const { return binary_->reflection; }
  /// Null if there is none of that name.
  [[nodiscard]] const KernelInfo* findKernel(std::string_view name) const;
  [[nodiscard]] bool isHidden(std::string_view name) const;
  /// All kernel objects of one name share it, and with it their generated code.
  DeviceKernel& load(const KernelInfo& kernel);
  [[nodiscard]] uint64_t variablesAddress() const { return variablesAddress_; }

 private:
  struct Entry {
    const KernelInfo* info;
    std::unique_ptr<DeviceKernel> loaded;
    bool isHidden = false;
  };

  void checkDeviceSupports(const KernelInfo& kernel) const;
  void createVariables();
  void runConstructors(const KernelInfo& kernel);

  Device& device_;
  SharedBinary binary_;
  std::unique_ptr<Allocation> variables_;
  uint64_t variablesAddress_ = 0;
  std::mutex mutex_;
  std::unordered_map<std::string_view, Entry> kernels_;
};

}  // namespace tuff
