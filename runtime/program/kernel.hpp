#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/device/launch_check.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/program/program.hpp"

namespace tuff {

class Job;
class Sampler;

/// A kernel function with the arguments that have been set for it. The setters take arguments of the right kind.
class Kernel final : public Object<cl_kernel, ObjectKind::Kernel, CL_INVALID_KERNEL> {
 public:
  /// With `onlyOn`, the other devices need not have it.
  Kernel(Program& program, std::string_view name, std::optional<Slot> onlyOn = {});
  /// A clone.
  Kernel(const Kernel& original);
  ~Kernel() override;

  [[nodiscard]] Context& context() const { return program_->context(); }
  [[nodiscard]] Program& program() const { return *program_; }
  /// What is the same on every device: the name and the declared arguments.
  [[nodiscard]] const KernelInfo& info() const { return *info_; }
  [[nodiscard]] bool isBuiltFor(Slot slot) const { return code_[slot].info != nullptr; }
  /// Throws CL_INVALID_PROGRAM_EXECUTABLE if the program has not been built for the device.
  [[nodiscard]] const KernelInfo& infoOn(Slot slot) const { return *codeOn(slot).info; }

  [[nodiscard]] const Reflection& reflectionOn(Slot slot) const;
  /// Whether it may enqueue other kernels there.
  [[nodiscard]] bool enqueuesOn(Slot slot) const;
  /// Whether it is one that the compiler has made, which the application does not see.
  [[nodiscard]] bool isHidden() const;

  void setValue(uint32_t index, const void* value);
  void setSampler(uint32_t index, const Sampler& sampler);
  void setLocal(uint32_t index, uint64_t size);
  /// Null sets a null pointer.
  void setMemory(uint32_t index, Memory* memory);
  /// An address of the host, which only a device that uses those can take.
  void setHostPointer(uint32_t index, const void* pointer);
  /// An address of the device that the kernel will be launched on.
  void setDevicePointer(uint32_t index, uint64_t address);
  /// The kernel may reach the buffers that these addresses point into.
  void setIndirectAddresses(std::vector<uint64_t> addresses) { indirectAddresses_ = std::move(addresses); }
  /// The kernel may reach shared memory by pointers that are not among its arguments.
  void allowIndirectAccess() { hasIndirectAccess_ = true; }

  [[nodiscard]] bool hasAllArguments() const;
  /// Throws CL_INVALID_KERNEL_ARGS unless all are set.
  void requireArguments() const;
  /// Strong references to the memory objects that the arguments and the indirect addresses name.
  [[nodiscard]] std::vector<std::shared_ptr<Memory>> boundMemory(Slot slot) const;
  /// Of its own variables and its arguments.
  [[nodiscard]] uint64_t localMemorySize(Slot slot) const;
  [[nodiscard]] uint64_t subGroupSize(Slot slot) const;
  /// The local size that the kernel requires, or one with the number of sub-groups that it does; or else zeros.
  [[nodiscard]] Size3 compiledLocalSize(Slot slot) const;
  [[nodiscard]] uint64_t largestWorkGroup(Slot slot) const;
  [[nodiscard]] Size3 chooseLocalSize(Slot slot, const NDRange& range) const;
  /// Throws the specified error unless the kernel can run with the local size of the range.
  void checkLocalSize(Slot slot, const NDRange& range) const;

  /// Adds a launch with the present arguments, unless the range is empty.
  void addLaunch(Job& job, const NDRange& range) const;

 private:
  struct Code {
    std::shared_ptr<Executable> executable;
    const KernelInfo* info = nullptr;
    DeviceKernel* loaded = nullptr;
  };
  struct Binding {
    enum class Kind : uint8_t { Unset, Bytes, Local, Memory, HostPointer, DevicePointer };
    Kind kind = Kind::Unset;
    uint64_t localSize = 0;
    std::weak_ptr<Memory> memory;
  };
  class ArgumentWriter;

  [[nodiscard]] const Code& codeOn(Slot slot) const;
  [[nodiscard]] std::vector<LaunchCheck::Extent> extents(Slot slot) const;

  [[nodiscard]] uint64_t devicePointer(size_t index) const;

  Ref<Program> program_;
  std::vector<Code> code_;  ///< By slot.
  const KernelInfo* info_ = nullptr;
  Bytes block_;  ///< The declared arguments, without what depends on the device or on other arguments.
  std::vector<Binding> bindings_;
  std::vector<uint64_t> indirectAddresses_;
  bool hasIndirectAccess_ = false;
};

}  // namespace tuff
