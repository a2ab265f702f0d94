// Assembles a SPIR-V module with one compute entry point, whose parts may be added in any order.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace tuff::vulkan {

using Id = uint32_t;

/// An id, a literal, or any of SPIR-V's enumerations.
struct Word {
  template <class T>
  Word(T value) : value(uint32_t(value)) {}
  uint32_t value;
};
using Operands = llvm::ArrayRef<Word>;

class SpirvWriter {
 public:
  Id newId() { return bound_++; }
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void addExecutionMode(spv::ExecutionMode mode, uint32_t operand);
  void decorate(Id target, spv::Decoration decoration, Operands operands = {});
  void decorateMember(Id structure, uint32_t member, spv::Decoration decoration, Operands operands = {});

  /// Equal operands give the same id.
  Id type(spv::Op kind, Operands operands = {});
  Id constant(spv::Op kind, Id type, Operands operands = {});
  Id pointerType(spv::StorageClass storage, Id pointee) { return type(spv::Op::OpTypePointer, {storage, pointee}); }
  /// Always a new one, since each may be decorated in its own way.
  Id structure(Operands members);
  Id specializationConstant(Id type, uint32_t specializationId);
  Id variable(spv::StorageClass storage, Id pointee);

  /// An instruction of the function, with a result.
  Id compute(spv::Op operation, Id type, Operands operands);
  /// An instruction of GLSL.std.450.
  Id computeExtended(uint32_t operation, Id type, Operands operands);
  void execute(spv::Op operation, Operands operands = {});

  /// The function's words so far, for filling in forward references.
  std::vector<uint32_t>& body() { return body_; }

  std::vector<uint32_t> finish();

 private:
  using Section = std::vector<uint32_t>;
  static void append(Section& section, spv::Op operation, Operands first, Operands rest = {});
  Id declareOnce(spv::Op kind, Operands beforeId, Operands afterId);

  Id bound_ = 1;
  Id instructionSet_ = newId();
  Id entryPoint_ = newId();
  std::set<spv::Capability> capabilities_{spv::Capability::Shader, spv::Capability::VulkanMemoryModel,
                                          spv::Capability::PhysicalStorageBufferAddresses};
  std::map<Section, Id> declared_;
  std::vector<Word> interface_;
  Section executionModes_;
  Section decorations_;
  Section declarations_;
  Section functionVariables_;
  Section body_;
};

}  // namespace tuff::vulkan
