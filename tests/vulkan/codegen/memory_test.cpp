// The passes that lower arguments and memory.
#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include <catch2/catch_test_macros.hpp>
#include <cstring>

#include "backend-vulkan/codegen/passes.hpp"
#include "builtins/include/image_descriptor.h"
#include "tests/ir-support/ir.hpp"

using namespace tuff;
using namespace tuff::test;
using namespace tuff::vulkan;

namespace {

std::string after(void (*pass)(llvm::Function&), std::string_view text) {
  const auto module = parseIr(text);
  pass(*module->getFunction("k"));
  return textOf(*module->getFunction("k"));
}

struct Lowered {
  ArrayLayout layout;
  std::string text;
};

Lowered withArrays(const PreparedKernel& kernel, const Target& target = {}) {
  splitAccesses(*kernel.function);
  const ArrayLayout layout = lowerArrays(*kernel.function, kernel.info, target);
  removeRedundancy(*kernel.function);
  return {layout, textOf(*kernel.function)};
}

}  // namespace

TEST_CASE("ids of a narrow range are computed in 32 bits") {
  const auto lowered = [](bool isNarrow) {
    const PreparedKernel kernel = prepareSource("kernel void k(global ulong* out) { *out = get_global_id(1); }");
    lowerWorkItemQueries(*kernel.function, kernel.info, {.hasNarrowRange = isNarrow});
    return textOf(*kernel.function);
  };
  CHECK(hasLinesInOrder(lowered(true),
                        {"tuff.input.i32\\(i32 8\\)", "tuff.builtin.i32\\(i32 28, i32 1\\)", "add nuw nsw i32"}));
  CHECK(hasLinesInOrder(lowered(false), {"tuff.input.i64\\(i32 8\\)", "add nuw i64"}));
}

TEST_CASE("only a kernel that cannot observe work-groups lets them overhang") {
  const auto guards = [](const std::string& value) {
    const PreparedKernel kernel = prepareSource("kernel void k(global int* out) { *out = " + value + "; }");
    lowerWorkItemQueries(*kernel.function, kernel.info, {});
    return countLines(textOf(*kernel.function), "br i1 .*beyond");
  };
  CHECK(guards("get_global_id(0)") == 1);
  CHECK(guards("get_local_id(0)") == 0);
}

TEST_CASE("a buffer that is written is not noalias across a barrier") {
  const auto noAlias = [](const std::string& between) {
    const PreparedKernel kernel =
        prepareSource("kernel void k(global int* in, global int* out) { out[0] = *in; " + between + " out[1] = 2; }");
    describeMemory(*kernel.function, kernel.info, {.hasDistinctArguments = true});
    return std::pair{kernel.function->getArg(0)->hasNoAliasAttr(), kernel.function->getArg(1)->hasNoAliasAttr()};
  };
  CHECK(noAlias("") == std::pair{true, true});
  CHECK(noAlias("barrier(CLK_GLOBAL_MEM_FENCE);") == std::pair{true, false});
}

TEST_CASE("the optimiser merges neighbouring accesses and dissolves small arrays") {
  const PreparedKernel kernel = prepareSource(R"(
    kernel void k(global const float* in, global float* out) {
      float values[4];
      for (int j = 0; j < 4; j++) values[j] = in[4 * get_global_id(0) + j];
      for (int j = 0; j < 4; j++) out[4 * get_global_id(0) + j] = values[3 - j];
    })");
  describeMemory(*kernel.function, kernel.info, {.hasDistinctArguments = true, .hasAlignedArguments = true});
  optimize(*kernel.function);
  const std::string text = textOf(*kernel.function);
  CHECK(hasLinesInOrder(text, {"load <4 x .*align 16", "store <4 x .*align 16"}));
  CHECK(countLines(text, "alloca|load|store") == 2);
}

TEST_CASE("inputs that do not fit the push constants go to the overflow buffer") {
  const PreparedKernel kernel =
      prepareSource("kernel void k(global long16* out, char unused, long16 many, char last) { *out = many + last; }");
  Shader shader;
  lowerArguments(*kernel.function, kernel.info, shader);
  placeInputs(*kernel.function, {.pushConstantSize = 128}, shader);
  CHECK(shader.pushed.front().source == offsetof(DispatchInputs, overflowAddress));
  CHECK(roomFor(shader.pushed) == 128);
  REQUIRE(shader.overflow.size() == 3);
  CHECK(shader.overflow.back().source == sizeof(DispatchInputs) + kernel.info.arguments[3].offset);
  CHECK(shader.overflow.back().size == 1);
  CHECK(countLines(textOf(*kernel.function), "load .*addrspace\\(2\\)") == 3);
}

TEST_CASE("the samplers and image formats in use are specialisation constants") {
  const PreparedKernel kernel = prepareSource(R"(
    kernel void k(global float4* out, image2d_t unused, image2d_t image, sampler_t sampler) {
      *out = read_imagef(image, sampler, out->xy);
    })");
  Shader shader;
  lowerArguments(*kernel.function, kernel.info, shader);
  const uint32_t format = kernel.info.arguments[2].offset + offsetof(ImageDescriptor, channelOrder);
  CHECK(shader.specializedWords == std::vector{format, format + 4, kernel.info.arguments[3].offset});
}

TEST_CASE("a short copy is straight code, and a long one a loop") {
  const auto copy = [](int size) {
    return after(expandMemoryIntrinsics, fmt::format(R"(
      define void @k(ptr addrspace(1) %to, ptr %from) {{
        call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 16 %to, ptr align 8 %from, i64 {}, i1 false)
        ret void
      }})",
                                                     size));
  };
  CHECK(countLines(copy(24), "store <2 x i32>") == 3);
  CHECK(countLines(copy(24), "br ") == 0);
  CHECK(hasLinesInOrder(copy(4096), {"phi", "load <2 x i32>", "store <2 x i32>", "512"}));
}

TEST_CASE("constants are packed with relocations for their pointers") {
  const auto module = parseIr(R"(
    @numbers = addrspace(2) constant [3 x i16] [i16 1, i16 2, i16 3]
    @record = addrspace(2) constant {i8, ptr addrspace(2)} {i8 9, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @numbers, i64 4)}
    define i8 @k() {
      %value = load i8, ptr addrspace(2) @record
      ret i8 %value
    })");
  Shader shader;
  packConstants(*module->getFunction("k"), shader);
  CHECK(countLines(textOf(*module->getFunction("k")), "@record") == 0);
  REQUIRE(shader.relocations == std::vector<uint64_t>{8});
  CHECK(shader.constants[0] == std::byte{9});
  uint64_t target = 0;
  std::memcpy(&target, &shader.constants[8], sizeof target);
  CHECK(shader.constants.at(target) == std::byte{3});
}

TEST_CASE("a generic access tests only for the spaces that become generic") {
  const std::string text = after(resolveGenericAccesses, R"(
    define i32 @k(ptr addrspace(3) %local, ptr addrspace(4) %other, i1 %flag) {
      %cast = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
      %either = select i1 %flag, ptr addrspace(4) %cast, ptr addrspace(4) %other
      %value = load i32, ptr addrspace(4) %either
      ret i32 %value
    })");
  CHECK(hasLinesInOrder(text, {"br i1", "load i32, ptr addrspace\\(3\\)", "load i32, ptr addrspace\\(1\\)", "phi"}));
  CHECK(countLines(text, "load") == 2);
}

TEST_CASE("atomics on floats become loops, and those on private memory plain") {
  const std::string text = after(lowerAtomics, R"(
    define void @k(ptr addrspace(1) %shared, ptr %own) {
      %1 = atomicrmw xchg ptr addrspace(1) %shared, float 2.0 monotonic
      %2 = atomicrmw fadd ptr addrspace(1) %shared, float 1.0 monotonic
      %3 = atomicrmw add ptr %own, i32 1 monotonic
      ret void
    })");
  CHECK(hasLinesInOrder(text,
                        {"atomicrmw xchg .* i32", "load atomic i32", "fadd float", "cmpxchg", "br i1", "store i32"}));
  CHECK(countLines(text, "atomicrmw") == 1);
}

TEST_CASE("sequentially consistent loads and stores become updates") {
  const std::string text = after(lowerAtomics, R"(
    define void @k(ptr addrspace(1) %first, ptr addrspace(1) %second) {
      store atomic float 1.0, ptr addrspace(1) %first seq_cst, align 4
      %1 = load atomic i64, ptr addrspace(1) %second seq_cst, align 8
      store atomic i64 %1, ptr addrspace(1) %second release, align 8
      ret void
    })");
  CHECK(hasLinesInOrder(
      text, {"atomicrmw xchg .*%first, i32 .* seq_cst", "atomicrmw or .*%second, i64 0 seq_cst", "store atomic i64"}));
}

TEST_CASE("accesses are cut as their alignment allows") {
  const auto load = [](const std::string& type, int alignment) {
    return after(
        splitAccesses,
        fmt::format(
            "define {0} @k(ptr addrspace(1) %p) {{\n%v = load {0}, ptr addrspace(1) %p, align {1}\nret {0} %v\n}}",
            type, alignment));
  };
  CHECK(countLines(load("<16 x float>", 64), "load <4 x i32>") == 4);
  CHECK(countLines(load("<4 x float>", 4), "load i32") == 4);
  CHECK(countLines(load("<4 x i8>", 4), "load i32") == 1);
  CHECK(countLines(load("double", 1), "load i8") == 8);
  CHECK(hasLinesInOrder(load("<3 x double>", 32), {"load <2 x i64>", "load i64"}));
  CHECK(hasLinesInOrder(load("{i16, ptr}", 8), {"load i16", "load i64", "inttoptr"}));
}

TEST_CASE("each local variable gets an array of the type that its accesses use") {
  const Lowered lowered = withArrays(prepareSource(R"(
    kernel void k(local short* dynamic, int i) {
      local float4 quads[10];
      quads[i] = dynamic[i + 3];
    })"));
  REQUIRE(lowered.layout.arrays.size() == 2);
  const Array& quads = lowered.layout.arrays[0];
  const Array& dynamic = lowered.layout.arrays[1];
  CHECK(std::tuple{quads.unit, quads.lanes, quads.size} == std::tuple{4U, 4U, uint64_t{160}});
  CHECK(std::tuple{dynamic.unit, dynamic.lanes} == std::tuple{2U, 1U});
  CHECK(dynamic.extraSizeId == specialization::LocalArgumentSizes);
  CHECK(countLines(lowered.text, "shr|mul|shl") == 0);
}

TEST_CASE("variables that one access may reach share an array") {
  const Lowered lowered = withArrays(prepareSource(R"(
    kernel void k(global int* out, int i) {
      local int first[8], second[8], third[8];
      (i > 3 ? first : second)[i] = third[i];
    })"));
  REQUIRE(lowered.layout.arrays.size() == 2);
  CHECK(lowered.layout.arrays[0].size + lowered.layout.arrays[1].size == 96);
}

TEST_CASE("a byte stored beside local atomics is stored atomically") {
  const Lowered lowered = withArrays(
      prepareSource("kernel void k(local int* words, int i) { atomic_inc(words); ((local char*)words)[i] = 1; }"));
  CHECK(hasLinesInOrder(lowered.text, {"atomicrmw add", "cmpxchg"}));
  CHECK(countLines(lowered.text, "store") == 0);
}

TEST_CASE("a large private array moves to scratch memory") {
  const char* source = "kernel void k(global int* out, int i) { int table[1000]; table[i] = 1; *out = table[*out]; }";
  CHECK(withArrays(prepareSource(source), {.maxPrivateArraySize = 4000}).layout.scratchSize == 0);
  const Lowered lowered = withArrays(prepareSource(source), {.maxPrivateArraySize = 3999});
  CHECK(lowered.layout.scratchSize == 4000);
  CHECK(lowered.layout.arrays.empty());
}
