#include "backend-vulkan/codegen/emit/spirv_writer.hpp"

#include <string_view>

#include "backend-vulkan/abi/shader.hpp"

namespace tuff::vulkan {

using spv::Op;

namespace {

constexpr uint32_t version15 = 0x00010500;

std::vector<Word> literal(std::string_view text) {
  std::vector<Word> words(text.size() / 4 + 1, 0);
  for (size_t index = 0; index < text.size(); ++index)
    words[index / 4].value |= uint32_t(text[index]) << (8 * (index % 4));
  return words;
}

}  // namespace

void SpirvWriter::append(Section& section, Op operation, Operands first, Operands rest) {
  section.push_back(uint32_t(1 + first.size() + rest.size()) << spv::WordCountShift | uint32_t(operation));
  for (const Operands operands : {first, rest})
    for (const Word word : operands) section.push_back(word.value);
}

void SpirvWriter::addExecutionMode(spv::ExecutionMode mode, uint32_t operand) {
  append(executionModes_, Op::OpExecutionMode, {entryPoint_, mode, operand});
}

void SpirvWriter::decorate(Id target, spv::Decoration decoration, Operands operands) {
  append(decorations_, Op::OpDecorate, {target, decoration}, operands);
}

void SpirvWriter::decorateMember(Id structure, uint32_t member, spv::Decoration decoration, Operands operands) {
  append(decorations_, Op::OpMemberDecorate, {structure, member, decoration}, operands);
}

Id SpirvWriter::declareOnce(Op kind, Operands beforeId, Operands afterId) {
  Section key;
  append(key, kind, beforeId, afterId);
  Id& id = declared_[key];
  if (id == 0) {
    id = newId();
    std::vector<Word> start(beforeId.begin(), beforeId.end());
    start.emplace_back(id);
    append(declarations_, kind, start, afterId);
  }
  return id;
}

Id SpirvWriter::type(Op kind, Operands operands) { return declareOnce(kind, {}, operands); }

Id SpirvWriter::constant(Op kind, Id type, Operands operands) { return declareOnce(kind, {type}, operands); }

Id SpirvWriter::structure(Operands members) {
  const Id id = newId();
  append(declarations_, Op::OpTypeStruct, {id}, members);
  return id;
}

Id SpirvWriter::specializationConstant(Id type, uint32_t specializationId) {
  Id& id = declared_[{uint32_t(Op::OpSpecConstant), specializationId}];
  if (id == 0) {
    id = newId();
    append(declarations_, Op::OpSpecConstant, {type, id, 1});
    decorate(id, spv::Decoration::SpecId, {specializationId});
  }
  return id;
}

Id SpirvWriter::variable(spv::StorageClass storage, Id pointee) {
  const Id pointer = pointerType(storage, pointee);
  const Id id = newId();
  const bool isOfFunction = storage == spv::StorageClass::Function;
  append(isOfFunction ? functionVariables_ : declarations_, Op::OpVariable, {pointer, id, storage});
  if (!isOfFunction) interface_.emplace_back(id);
  return id;
}

Id SpirvWriter::compute(Op operation, Id type, Operands operands) {
  const Id id = newId();
  append(body_, operation, {type, id}, operands);
  return id;
}

Id SpirvWriter::computeExtended(uint32_t operation, Id type, Operands operands) {
  const Id id = newId();
  append(body_, Op::OpExtInst, {type, id, instructionSet_, operation}, operands);
  return id;
}

void SpirvWriter::execute(Op operation, Operands operands) { append(body_, operation, operands); }

std::vector<uint32_t> SpirvWriter::finish() {
  const Id voidType = type(Op::OpTypeVoid);
  const Id functionType = type(Op::OpTypeFunction, {voidType});
  const Id prologue = newId();
  const Id firstBlock = body_[1];

  Section module{spv::MagicNumber, version15, 0, bound_, 0};
  const auto add = [&](const Section& section) { module.insert(module.end(), section.begin(), section.end()); };
  for (const spv::Capability capability : capabilities_) append(module, Op::OpCapability, {capability});
  append(module, Op::OpExtInstImport, {instructionSet_}, literal("GLSL.std.450"));
  append(module, Op::OpMemoryModel, {spv::AddressingModel::PhysicalStorageBuffer64, spv::MemoryModel::Vulkan});
  std::vector<Word> nameAndInterface = literal(entryName);
  nameAndInterface.insert(nameAndInterface.end(), interface_.begin(), interface_.end());
  append(module, Op::OpEntryPoint, {spv::ExecutionModel::GLCompute, entryPoint_}, nameAndInterface);
  add(executionModes_);
  add(decorations_);
  add(declarations_);
  append(module, Op::OpFunction, {voidType, entryPoint_, spv::FunctionControlMask::MaskNone, functionType});
  append(module, Op::OpLabel, {prologue});
  add(functionVariables_);
  append(module, Op::OpBranch, {firstBlock});
  add(body_);
  append(module, Op::OpFunctionEnd, {});
  return module;
}

}  // namespace tuff::vulkan
