#pragma once

#include <atomic>

#include "backend-cpu/abi/entry.hpp"
#include "backend-cpu/abi/variant.hpp"
#include "backend-cpu/loader/loaded_object.hpp"
#include "runtime/device/device.hpp"

namespace tuff::cpu {

/// All that a variant could assume of a launch, its arguments' values aside.
Assumptions factsOf(const Launch& launch, const KernelInfo& kernel);

/// The field with the value that it has in an argument block.
ArgumentField readField(ArgumentField field, ByteView arguments);

bool holds(const Assumptions& assumed, const Assumptions& facts, ByteView arguments);

/// One compiled and loaded form of a kernel.
struct Variant {
  Variant(VariantRequest request, VariantCode code, uint64_t compileNanoseconds);

  [[nodiscard]] bool serves(const Launch& launch, const Assumptions& facts) const;

  const VariantRequest request;
  const LoadedObject object;
  const VariantCode code;  ///< Without the object file.
  const uint64_t compileNanoseconds;
  const Variant* older = nullptr;
};

/// The variants of one kernel. They stay as long as it does, and any thread may read or add to them at any time.
class VariantStore {
 public:
  VariantStore(SharedBinary program, const KernelInfo& kernel) : program_(std::move(program)), kernel_(kernel) {}
  ~VariantStore();

  [[nodiscard]] const ProgramBinary& program() const { return *program_; }
  [[nodiscard]] const KernelInfo& kernel() const { return kernel_; }
  /// If so, only a launch that no variant serves gets another.
  [[nodiscard]] bool isFull() const { return count_ >= maxVariants; }
  [[nodiscard]] const Variant* newest() const { return newest_; }

  /// Waits for the compiler unless the variant is loaded or cached.
  const Variant& compile(const VariantRequest& request);
  /// Null unless the variant is loaded or cached.
  const Variant* loadCached(const VariantRequest& request);

 private:
  static constexpr unsigned maxVariants = 32;

  [[nodiscard]] const Variant* find(const VariantRequest& request) const;
  const Variant& add(const VariantRequest& request, ByteView code, uint64_t compileNanoseconds);

  const SharedBinary program_;
  const KernelInfo& kernel_;
  std::atomic<const Variant*> newest_ = nullptr;
  std::atomic<unsigned> count_ = 0;
};

}  // namespace tuff::cpu
