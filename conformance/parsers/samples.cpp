#include "samples.hpp"

#include "compiler/client/printf_record.hpp"
#include "compiler/client/spirv_words.hpp"

namespace tuff::samples {
namespace {

Bytes bytesOf(std::initializer_list<uint32_t> words) { return copyOf(std::as_bytes(std::span(words))); }

uint32_t instruction(spv::Op opcode, uint32_t length) {
  return length << spv::WordCountShift | static_cast<uint32_t>(opcode);
}

uint32_t item(PrintfKind kind, uint32_t elementSize, uint32_t elementCount) {
  return static_cast<uint32_t>(kind) | elementSize << 8 | elementCount << 16;
}

ProgramUnit unit() { return {spirv(), {.finiteMath = true}, {{7, 1}}, {{"k", "attributes", {{"out", "int*"}}}}}; }

}  // namespace

// clang-format off
Bytes spirv() {
  using enum spv::Op;
  constexpr auto specId = static_cast<uint32_t>(spv::Decoration::SpecId);
  return bytesOf({spv::MagicNumber, 0x10000, 0, 6, 0,
                  instruction(OpDecorate, 4), 4, specId, 7,
                  instruction(OpDecorate, 4), 5, specId, 8,
                  instruction(OpTypeInt, 4), 1, 32, 0,
                  instruction(OpTypeBool, 2), 2,
                  instruction(OpTypeFloat, 3), 3, 64,
                  instruction(OpSpecConstant, 4), 1, 4, 42,
                  instruction(OpSpecConstantTrue, 3), 2, 5});
}

Bytes printfBuffer() {
  using enum PrintfKind;
  return bytesOf({76, 76,
                  52, item(StringIndex, 4, 1), 0, item(Integer, 4, 1), 5, item(Text, 1, 2), 'a' | 'b' << 8,
                      item(Float, 2, 4), 0x3C003C00, 0x7C000001, item(Pointer, 8, 1), 1, 2,
                  24, item(Text, 1, 2), '%' | 'f' << 8, item(Float, 8, 1), 0, 0x40000000});
}
// clang-format on

Container container() { return {.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE, .units = {unit()}, .reflection = spirv()}; }

SourceRequest sourceRequest() {
  return {"name", "source", {{"header.h", "text"}}, {.clangArguments = {"-w"}}, {{"cl_khr_fp64"}, {"feature"}}};
}

CodeRequest codeRequest() { return {.kernel = "k", .variant = spirv(), .units = {unit()}}; }

BuildReply buildReply() {
  const Reflection reflection{{{.name = "k", .arguments = {{.name = "out"}}}}, {"%d"}, {spirv(), {8}}, {"block"}};
  return {ProgramBinary{.units = {unit()}, .reflection = reflection}, "log", {{"found.h", Digest{}}, {"missing.h"}}};
}

}  // namespace tuff::samples
