// Options, serialisation, printf records and the binary container.
#include <catch2/generators/catch_generators.hpp>

#include "common.hpp"
#include "compiler/client/container.hpp"
#include "compiler/client/options.hpp"
#include "compiler/client/printf_record.hpp"
#include "support/serialize.hpp"

namespace tuff::test {
namespace {

using Words = std::vector<std::string>;

Words split(std::string_view options) { return splitOptions(options, CL_INVALID_BUILD_OPTIONS); }
CompileOptions parse(std::string_view options) { return parseCompileOptions(split(options), CL_INVALID_BUILD_OPTIONS); }

struct Before {
  uint16_t number = 0;
  std::string text;
};
struct After {
  uint16_t number = 0;
  std::string text;
  std::optional<std::array<int, 2>> added = std::array{7, 8};
};

}  // namespace

TEST_CASE("options are split at spaces and quotes, with no other shell meaning") {
  CHECK(split(" \t-w\r\n-D A=1 ") == Words{"-w", "-D", "A=1"});
  CHECK(split(R"(-I"/a b" -I '/c d')") == Words{"-I/a b", "-I", "/c d"});
  CHECK(split(R"(-D XM2S(x)=#x -DX=f(a,b);$g*)") == Words{"-D", "XM2S(x)=#x", "-DX=f(a,b);$g*"});
  CHECK(split(R"(-DC='a' -DS=\"b\" -IC:\d)") == Words{"-DC='a'", "-DS=\"b\"", "-IC:\\d"});
}

TEST_CASE("options keep their order and imply what the specification says") {
  CHECK(parse("-D A -UA -I dir -w -O3").clangArguments == Words{"-DA", "-UA", "-Idir", "-w"});
  CHECK(parse("").standard == "CL1.2");
  CHECK(parse("-cl-std=clc++2021").standard == "CLC++2021");
  const CodeSettings fast = parse("-cl-fast-relaxed-math").settings;
  CHECK((fast.finiteMath && fast.unsafeMath && fast.noSignedZeros && fast.allowsContraction));
  CHECK_FALSE(parse("-cl-unsafe-math-optimizations").settings.finiteMath);
}

TEST_CASE("malformed options get the error code of their call") {
  const std::string options = GENERATE("-D", "-I \"open", "-cl-std=CL9.9", "-nonsense", "word", "-load x.so");
  CHECK(errorOf([&] { build("", options); }) == CL_INVALID_BUILD_OPTIONS);
  CHECK(errorOf([&] { build("", options, BuildGoal::Object); }) == CL_INVALID_COMPILER_OPTIONS);
  CHECK(errorOf([&] { parseLinkOptions(options); }) == CL_INVALID_LINKER_OPTIONS);
}

TEST_CASE("link options can be enabled only for a library") {
  CHECK(parseLinkOptions("-enable-link-options -create-library").createsLibrary);
  CHECK(errorOf([] { parseLinkOptions("-enable-link-options"); }) == CL_INVALID_LINKER_OPTIONS);
}

TEST_CASE("an aggregate is its size and then its members, little-endian") {
  CHECK(asText(serialize(Before{0x0102, "ab"})) == std::string_view("\10\0\0\0\2\1\2\0\0\0ab", 12));
}

TEST_CASE("members may be added at the end of a stored aggregate") {
  const auto upgraded = deserialize<std::vector<After>>(serialize(std::vector<Before>{{1, "a"}, {2, "b"}}));
  CHECK(upgraded.at(1).text == "b");
  CHECK(upgraded.at(1).added == std::array{7, 8});
  const auto downgraded = deserialize<std::vector<Before>>(serialize(std::vector<After>{{1, "a"}, {2, "b", {}}}));
  CHECK(downgraded.at(1).number == 2);
  CHECK_FALSE(deserialize<After>(serialize(After{.added = std::nullopt})).added.has_value());
}

TEST_CASE("serialised data that is cut short, or claims a huge size, is refused") {
  const Bytes whole = serialize(std::vector<After>{{1, "text"}});
  for (size_t size = 0; size < whole.size(); ++size)
    CHECK(errorOf([&] { deserialize<std::vector<After>>(ByteView(whole).first(size)); }) == CL_INVALID_BINARY);
  CHECK(errorOf([] { deserialize<std::vector<uint64_t>>(serialize(UINT32_MAX)); }) == CL_INVALID_BINARY);
}

TEST_CASE("printf records are read up to the first that is cut or makes no sense") {
  const Words strings{"%d %s"};
  std::array<uint32_t, 11> buffer{1000, 36, 28, 0x10404, 0, 0x10400, 42, 0x20103, 'h' | 'i' << 8, 0, 0};
  PrintfCall call;
  PrintfReader reader(std::as_bytes(std::span(buffer)), strings);
  REQUIRE(reader.next(call));
  CHECK(call.format == "%d %s");
  CHECK(deserialize<int>(call.arguments.at(0).data) == 42);
  CHECK(asText(call.arguments.at(1).data) == "hi");
  CHECK_FALSE(reader.next(call));

  const auto [index, damage] = GENERATE(table<size_t, uint32_t>({{1, 24}, {2, 3}, {4, 1}, {5, 0x10300}, {7, 0x90103}}));
  buffer.at(index) = damage;
  CHECK_FALSE(PrintfReader(std::as_bytes(std::span(buffer)), strings).next(call));
}

TEST_CASE("a saved binary loads as it was") {
  const BuildGoal goal = GENERATE(BuildGoal::Object, BuildGoal::Executable);
  const SharedBinary original = built(build(kernelOfSize("5"), "", goal));
  CHECK(serialize(*loadBinary(saveBinary(*original))) == serialize(*original));
}

TEST_CASE("a binary with any byte changed or missing is refused") {
  const Bytes whole = saveBinary(*built(build(kernelOfSize("5"))));
  size_t refusals = 0;
  for (size_t index = 0; index < whole.size(); ++index) {
    Bytes changed = whole;
    changed[index] ^= std::byte{4};
    for (const ByteView damaged : {ByteView(changed), ByteView(whole).first(index)})
      refusals += errorOf([&] { loadBinary(damaged); }) == CL_INVALID_BINARY;
  }
  CHECK(refusals == 2 * whole.size());
}

TEST_CASE("a binary of a later format is refused") {
  Container container = unpackContainer(saveBinary(*built(build(kernelOfSize("5")))));
  ++container.version;
  CHECK(errorOf([&] { loadBinary(packContainer(container)); }) == CL_INVALID_BINARY);
}

TEST_CASE("a binary that release 0.1 stored still loads") {
  // Made of samples/stored.cl with -cl-std=CL3.0 -cl-mad-enable. It is never to be made again.
  const SharedBinary binary = loadBinary(asBytes(readFile(TUFF_SAMPLES "/stored-0.1.bin")));
  const KernelInfo& kernel = binary->reflection.kernels.at(0);
  CHECK(kernel.name == "scale");
  CHECK(kernel.attributes == "reqd_work_group_size(8,1,1)");
  CHECK(kernel.arguments.at(0).typeName == "uint*");
  CHECK(kernel.arguments.at(0).typeQualifiers == CL_KERNEL_ARG_TYPE_RESTRICT);
  CHECK(kernel.arguments.at(1).name == "factor");
  CHECK(binary->reflection.printfStrings == Words{"scaled\n"});
  CHECK(deserialize<int>(binary->reflection.variables.initialValue) == 3);
  CHECK(binary->units.at(0).settings.allowsContraction);
  CHECK_FALSE(binary->units.at(0).settings.unsafeMath);
}

}  // namespace tuff::test
