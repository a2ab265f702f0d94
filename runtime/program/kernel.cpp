#include "runtime/program/kernel.hpp"

#include <algorithm>

#include "builtins/include/image_descriptor.h"
#include "runtime/memory/sampler.hpp"
#include "runtime/program/executable.hpp"
#include "support/error.hpp"

namespace tuff {
namespace {

uint32_t bitsOf(const Sampler::Description& sampler) {
  const uint32_t addressing = [&] {
    switch (sampler.addressing) {
      case CL_ADDRESS_CLAMP_TO_EDGE:   return AddressClampToEdge;
      case CL_ADDRESS_CLAMP:           return AddressClamp;
      case CL_ADDRESS_REPEAT:          return AddressRepeat;
      case CL_ADDRESS_MIRRORED_REPEAT: return AddressMirroredRepeat;
      default:                         return AddressNone;
    }
  }();
  return addressing | (sampler.normalizedCoordinates ? uint32_t{NormalizedCoordinates} : 0) |
         (sampler.filter == CL_FILTER_LINEAR ? FilterLinear : FilterNearest);
}

}  // namespace

Kernel::Kernel(Program& program, std::string_view name, std::optional<Slot> onlyOn) : program_(program) {
  bool isMissingSomewhere = false;
  for (std::shared_ptr<Executable>& executable : program.executables()) {
    Code& code = code_.emplace_back();
    if (!executable || (onlyOn && *onlyOn != code_.size() - 1)) continue;
    code.info = executable->findKernel(name);
    isMissingSomewhere |= code.info == nullptr;
    if (!code.info) continue;
    if (!info_) info_ = code.info;
    require(haveSameSignature(*info_, *code.info), CL_INVALID_KERNEL_DEFINITION,
            "kernel {} has different arguments on different devices", name);
    code.loaded = &executable->load(*code.info);
    code.executable = std::move(executable);
  }
  require(info_ != nullptr, CL_INVALID_KERNEL_NAME, "the program has no kernel named {}", name);
  require(!isMissingSomewhere, CL_INVALID_KERNEL_DEFINITION, "kernel {} exists on only some of the devices", name);

  const std::span<const ArgumentInfo> declared = declaredArguments(*info_);
  bindings_.resize(declared.size());
  for (const ArgumentInfo& argument : declared) {
    block_.resize(std::max<size_t>(block_.size(), argument.offset + argument.size));
  }
  program_->attachKernel();
}

Kernel::Kernel(const Kernel& original)
    : Object(),
      program_(original.program_),
      code_(original.code_),
      info_(original.info_),
      block_(original.block_),
      bindings_(original.bindings_),
      indirectAddresses_(original.indirectAddresses_),
      hasIndirectAccess_(original.hasIndirectAccess_) {
  program_->attachKernel();
}

Kernel::~Kernel() { program_->detachKernel(); }

const Kernel::Code& Kernel::codeOn(Slot slot) const {
  require(isBuiltFor(slot), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for the device");
  return code_[slot];
}

const Reflection& Kernel::reflectionOn(Slot slot) const { return codeOn(slot).executable->reflection(); }

bool Kernel::enqueuesOn(Slot slot) const {
  const std::vector<ArgumentInfo>& arguments = infoOn(slot).arguments;
  return std::ranges::count(std::span(arguments).subspan(bindings_.size()), ArgumentKind::EnqueueArea,
                            &ArgumentInfo::kind) > 0;
}

bool Kernel::isHidden() const {
  return std::ranges::any_of(code_,
                             [&](const Code& code) { return code.info && code.executable->isHidden(info_->name); });
}

void Kernel::setValue(uint32_t index, const void* value) {
  const ArgumentInfo& argument = info_->arguments[index];
  std::copy_n(static_cast<const std::byte*>(value), argument.size, block_.begin() + argument.offset);
  bindings_[index] = {Binding::Kind::Bytes};
}

void Kernel::setSampler(uint32_t index, const Sampler& sampler) {
  const uint32_t bits = bitsOf(sampler.description());
  setValue(index, &bits);
}

void Kernel::setLocal(uint32_t index, uint64_t size) { bindings_[index] = {Binding::Kind::Local, size}; }

void Kernel::setMemory(uint32_t index, Memory* memory) {
  if (!memory) return setHostPointer(index, nullptr);
  bindings_[index] = {Binding::Kind::Memory, 0, memory->shared()};
}

void Kernel::setHostPointer(uint32_t index, const void* pointer) {
  const uint64_t address = reinterpret_cast<uintptr_t>(pointer);
  setValue(index, &address);
  if (pointer) bindings_[index].kind = Binding::Kind::HostPointer;
}

void Kernel::setDevicePointer(uint32_t index, uint64_t address) {
  setValue(index, &address);
  bindings_[index].kind = Binding::Kind::DevicePointer;
}

bool Kernel::hasAllArguments() const { return !std::ranges::contains(bindings_, Binding::Kind::Unset, &Binding::kind); }

void Kernel::requireArguments() const {
  const auto unset = std::ranges::find(bindings_, Binding::Kind::Unset, &Binding::kind);
  require(unset == bindings_.end(), CL_INVALID_KERNEL_ARGS, "argument {} of kernel {} has not been set",
          unset - bindings_.begin(), info_->name);
}

uint64_t Kernel::devicePointer(size_t index) const {
  uint64_t address = 0;
  std::memcpy(&address, &block_[info_->arguments[index].offset], sizeof address);
  return address;
}

std::vector<std::shared_ptr<Memory>> Kernel::boundMemory(Slot slot) const {
  std::vector<std::shared_ptr<Memory>> bound;
  const AddressedBuffers& addressed = context().addressedBuffers();
  for (size_t index = 0; index < bindings_.size(); ++index) {
    const Binding& binding = bindings_[index];
    bound.push_back(binding.kind == Binding::Kind::DevicePointer ? addressed.find(slot, devicePointer(index))
                                                                 : binding.memory.lock());
  }
  for (const uint64_t address : indirectAddresses_) bound.push_back(addressed.find(slot, address));
  std::erase(bound, nullptr);
  return bound;
}

}  // namespace tuff
