// Modules from outside.
#include <catch2/generators/catch_generators.hpp>
#include <random>
#include <spirv-tools/libspirv.hpp>

#include "common.hpp"
#include "compiler/client/spirv_words.hpp"
#include "runtime/platform/features.hpp"
#include "support/serialize.hpp"

namespace tuff::test {
namespace {

constexpr std::string_view specializable = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Int64
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  OpDecorate %number SpecId 7
  OpDecorate %truth SpecId 8
  %void = OpTypeVoid
  %bool = OpTypeBool
  %long = OpTypeInt 64 0
  %pointer = OpTypePointer CrossWorkgroup %long
  %signature = OpTypeFunction %void %pointer
  %number = OpSpecConstant %long 5
  %truth = OpSpecConstantTrue %bool
  %variable = OpVariable %pointer CrossWorkgroup %number
  %k = OpFunction %void None %signature
  %out = OpFunctionParameter %pointer
  %entry = OpLabel
  %value = OpLoad %long %variable
  OpStore %out %value
  OpReturn
  OpFunctionEnd)";

Bytes bytesOf(const std::vector<uint32_t>& words) { return copyOf(std::as_bytes(std::span(words))); }

Bytes assemble(std::string_view text, spv_target_env version = SPV_ENV_UNIVERSAL_1_2) {
  std::vector<uint32_t> words;
  REQUIRE(spvtools::SpirvTools(version).Assemble(text.data(), text.size(), &words));
  return bytesOf(words);
}

Bytes assembleWith(std::string_view part, std::string_view replacement) {
  std::string text(specializable);
  return assemble(text.replace(text.find(part), part.size(), replacement));
}

BuildResult buildModule(ByteView module, const std::vector<SpecializationConstant>& constants = {},
                        const LanguageSupport& language = fullLanguage()) {
  return buildSpirv(module, constants, "", language, BuildGoal::Executable);
}

uint64_t variableIn(const BuildResult& result) {
  return deserialize<uint64_t>(built(result)->reflection.variables.initialValue);
}

}  // namespace

TEST_CASE("specialisation constants are listed, and take their values") {
  const Bytes module = assemble(specializable);
  CHECK(serialize(inspectSpirv(module)) == serialize(std::vector<SpecializationConstantInfo>{{7, 8}, {8, 1}}));
  CHECK(variableIn(buildModule(module)) == 5);
  CHECK(variableIn(buildModule(module, {{7, 1ULL << 40}})) == 1ULL << 40);
}

TEST_CASE("operations on specialisation constants are evaluated, conversions included") {
  const Bytes module = assembleWith("%variable = OpVariable %pointer CrossWorkgroup %number", R"(
    %int = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %four = OpConstant %float 4
    %pairType = OpTypeStruct %float %long
    %pair = OpSpecConstantComposite %pairType %four %number
    %second = OpSpecConstantOp %long CompositeExtract %pair 1
    %narrow = OpSpecConstantOp %int UConvert %second
    %real = OpSpecConstantOp %float ConvertSToF %narrow
    %negated = OpSpecConstantOp %float FNegate %real
    %modulo = OpSpecConstantOp %float FMod %negated %four
    %chosen = OpSpecConstantOp %float Select %truth %modulo %negated
    %whole = OpSpecConstantOp %int ConvertFToS %chosen
    %wide = OpSpecConstantOp %long SConvert %whole
    %variable = OpVariable %pointer CrossWorkgroup %wide)");
  CHECK(variableIn(buildModule(module)) == 3);
  CHECK(variableIn(buildModule(module, {{7, (1ULL << 40) + 7}})) == 1);
  CHECK(variableIn(buildModule(module, {{8, 0}})) == -5ULL);
}

TEST_CASE("an offset in bytes from a pointer of another type is not scaled") {
  std::string text = "OpCapability Int8" + std::string(specializable);
  text.insert(text.find("%k = OpFunction"), R"(
    %byte = OpTypeInt 8 0
    %bytePointer = OpTypePointer CrossWorkgroup %byte
    %holderType = OpTypePointer CrossWorkgroup %bytePointer
    %three = OpConstant %long 3
    %inside = OpSpecConstantOp %bytePointer PtrAccessChain %variable %three
    %holder = OpVariable %holderType CrossWorkgroup %inside )");
  text.insert(text.find("OpReturn"), "%held = OpLoad %bytePointer %holder ");
  const ProgramVariables variables = built(buildModule(assemble(text)))->reflection.variables;
  REQUIRE(variables.relocations == std::vector<uint64_t>{8});
  CHECK(deserialize<uint64_t>(ByteView(variables.initialValue).subspan(8)) == 3);
}

TEST_CASE("a kernel can require a number of sub-groups") {
  std::string text = "OpCapability SubgroupDispatch" + std::string(specializable);
  text.insert(text.find("OpDecorate"), "OpExecutionMode %k SubgroupsPerWorkgroup 3 ");
  CHECK(built(buildModule(assemble(text)))->reflection.kernels.at(0).requiredSubGroupCount == 3);
}

TEST_CASE("instructions without meaning may come from an unknown set") {
  std::string text(specializable);
  text.insert(text.find("OpMemoryModel"),
              R"(OpExtension "SPV_KHR_non_semantic_info" %notes = OpExtInstImport "NonSemantic.Notes" )");
  text.insert(text.find("OpStore"), "%note = OpExtInst %void %notes 1 %number ");
  CHECK(variableIn(buildModule(assemble(text))) == 5);
}

TEST_CASE("the SPIR-V of a table of strings, and of a sampler without a filter, loads again") {
  const SharedBinary program = built(build(R"(
    constant char* constant names[] = {"one", "two"};
    kernel void k(global float* out, int n, image2d_t image) {
      const sampler_t sampler = CLK_ADDRESS_CLAMP;
      *out = *names[n] + read_imagef(image, sampler, (float2)(n)).x;
    })"));
  CHECK(built(buildModule(program->units.at(0).spirv))->reflection.kernels.size() == 1);
}

TEST_CASE("line information may stand before a function's first block") {
  CHECK(variableIn(buildModule(assembleWith("%entry =", "OpNoLine %entry ="))) == 5);
}

TEST_CASE("a module may have either byte order") {
  std::vector<uint32_t> words = spirvWords(assemble(specializable));
  for (uint32_t& word : words) word = std::byteswap(word);
  CHECK(variableIn(buildModule(bytesOf(words))) == 5);
}

TEST_CASE("a SPIR-V 1.4 module need not list the variables that its kernels use") {
  CHECK(variableIn(buildModule(assemble(specializable, SPV_ENV_UNIVERSAL_1_4))) == 5);
}

TEST_CASE("a module that is invalid or does not suit the device is refused with the cause") {
  CHECK(contains(failure(buildModule(assembleWith("%out %value", "%out %truth"))), "invalid SPIR-V"));
  CHECK(contains(failure(buildModule(assembleWith("Physical64", "Physical32"))), "Physical64"));
  const Bytes shortArray = assembleWith("%variable =", R"(
    %huge = OpConstant %long 9000000000
    %array = OpTypeArray %long %huge
    %elements = OpConstantComposite %array %huge
    %variable =)");
  CHECK(contains(failure(buildModule(shortArray)), "length 9000000000 has 1 elements"));
  const Bytes needsDouble = assembleWith("OpCapability Int64", "OpCapability Int64 OpCapability Float64");
  CHECK(contains(failure(buildModule(needsDouble, {}, {})), "cl_khr_fp64"));
  CHECK(errorOf([] { inspectSpirv(asBytes("kernel void k() {}  ")); }) == CL_INVALID_VALUE);
}

TEST_CASE("a module that is cut short anywhere yields no kernel") {
  const Bytes whole = assemble(specializable);
  for (size_t size = 0; size < whole.size(); size += 2) {
    const BuildResult result = buildModule(ByteView(whole).first(size));
    CHECK((result.binary == nullptr && !result.log.empty()));
  }
}

TEST_CASE("a binary's module is refused if a function is malformed, or a size is absurd") {
  const auto linkLog = [](const std::vector<uint32_t>& words) {
    const SharedBinary object = std::make_shared<ProgramBinary>(ProgramBinary{.units = {{bytesOf(words)}}});
    return failure(linkBinaries({&object, 1}, ""));
  };
  std::vector<uint32_t> words = spirvWords(assemble(specializable));
  CHECK(contains(linkLog({words.begin(), words.end() - 1}), "has no end"));
  CHECK(contains(linkLog(spirvWords(assembleWith("%entry = OpLabel", ""))), "before the first block"));
  CHECK(contains(linkLog(spirvWords(assembleWith("%pointer =", "%wide = OpTypeVector %long 99999 %pointer ="))),
                 "99999"));
  words[spirvBoundWord] = UINT32_MAX;
  CHECK(contains(linkLog(words), "bound"));
}

TEST_CASE("mutated modules build or fail with a log, and the next build works") {
  const Bytes whole = assemble(specializable);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 500; ++round) {
    Bytes mutated = whole;
    mutated[random() % mutated.size()] ^= static_cast<std::byte>(1 << random() % 8);
    const BuildResult result = buildModule(mutated);
    CHECK((result.binary != nullptr || !result.log.empty()));
  }
  CHECK(variableIn(buildModule(whole, {{7, 6}})) == 6);
}

TEST_CASE("the SPIR-V that Tuff writes is valid") {
  const SharedBinary program = built(build(R"(
    global int g[4], *p = &g[2];
    constant int table[] = {1, 2, 3};
    int lookUp(int i) { return table[i] + *p; }
    kernel void k(global int* out, int flags) {
      local int tile[4];
      for (int i = 0; i < *out; ++i) tile[i] = convert_int_sat_rte((long)lookUp(i));
      barrier(flags);
      printf("%d\n", tile[get_local_id(0)]);
    })",
                                           "-cl-std=CL3.0"));
  CHECK(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_3).Validate(spirvWords(program->units.at(0).spirv)));
}

}  // namespace tuff::test
