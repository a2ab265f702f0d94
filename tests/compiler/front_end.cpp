// What a build accepts, refuses and reports.
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>
#include <thread>

#include "common.hpp"
#include "runtime/platform/features.hpp"
#include "support/serialize.hpp"

namespace tuff::test {
namespace {

uint64_t valueOfHeader(const std::string& options) {
  return sizeIn(build("#include \"value.h\"\n" + kernelOfSize("VALUE"), options));
}

SharedBinary object(std::string_view source) { return built(build(source, "-cl-std=CL3.0", BuildGoal::Object)); }

BuildResult link(const std::vector<SharedBinary>& inputs, std::string_view options = "") {
  return linkBinaries(inputs, options);
}

ProgramVariables variablesOf(const std::string& declarations) {
  const std::string user = "kernel void k(global long* out, int i) { *out = (long)p[i]; }";
  return built(build(declarations + user, "-cl-std=CL3.0"))->reflection.variables;
}

/// The int that the address in the variables' only relocated word points to.
int pointedAt(const ProgramVariables& variables) {
  REQUIRE(variables.relocations.size() == 1);
  const ByteView bytes = variables.initialValue;
  return deserialize<int>(bytes.subspan(deserialize<uint64_t>(bytes.subspan(variables.relocations[0]))));
}

}  // namespace

TEST_CASE("an error shows its source line and names no file") {
  const std::string log = failure(build("kernel void k() {\n  int x = missing;\n}"));
  CHECK(log.starts_with("<source>:2:11: error: use of undeclared identifier 'missing'"));
  CHECK(contains(log, "int x = missing;"));
}

TEST_CASE("sloppy C is a warning, which options silence or make an error") {
  const std::string source = "void f(float* p) {} __attribute__((odd)) kernel void k() { int i; f(&i); }";
  for (int time = 0; time < 2; ++time) {
    const BuildResult result = build(source);
    CHECK(result.binary != nullptr);
    CHECK(contains(result.log, "warning: incompatible pointer types"));
  }
  built(build(source, "-w"));
  CHECK(contains(failure(build(source, "-Werror")), "error: incompatible pointer types"));
}

TEST_CASE("enabling an extension warns only if the device lacks it") {
  const std::string supported = "#pragma OPENCL EXTENSION cl_khr_extended_bit_ops : enable\n";
  built(build(supported + "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", "-Werror"));
  CHECK(contains(failure(build(supported + "#pragma OPENCL EXTENSION made_up : enable\n", "-Werror")), "made_up"));
}

TEST_CASE("sources may have a byte order mark, CRLF and any encoding in comments") {
  CHECK(sizeIn(build("\xEF\xBB\xBF#define A 1 + \\\r\n 2\r\n/* caf\xE9 */" + kernelOfSize("A") + "// end")) == 3);
}

TEST_CASE("macros follow the device's language and nothing else") {
  const std::string standard = GENERATE("-cl-std=CL3.0", "-cl-std=CLC++2021");
  const LanguageSupport language{{"cl_khr_extended_bit_ops"}, {"__opencl_c_atomic_scope_device"}};
  const std::string source = R"(
    #if defined cl_khr_fp64 || defined __IMAGE_SUPPORT__ || defined cl_khr_subgroup_ballot || \
        defined __opencl_c_atomic_order_seq_cst || defined __FAST_RELAXED_MATH__
    #error
    #endif
  )" + kernelOfSize("__OPENCL_VERSION__ + cl_khr_extended_bit_ops + __opencl_c_atomic_scope_device");
  CHECK(sizeIn(buildSource(source, {}, standard, language, BuildGoal::Executable)) == 302);
  CHECK(sizeIn(build(kernelOfSize("__FAST_RELAXED_MATH__ + __OPENCL_C_VERSION__"), "-cl-fast-relaxed-math")) == 121);
}

TEST_CASE("the cache never hides a changed, shadowing or removed header") {
  const std::string folder = scratchFolder() + "/caf\xC3\xA9 $x";
  const std::string options = "-I \"" + folder + "/first\" -I\"" + folder + "/second\"";
  for (const uint64_t value : {11, 22, 11}) {
    writeFile(folder + "/second/value.h", "#define VALUE " + std::to_string(value));
    CHECK(valueOfHeader(options) == value);
  }
  for (int time = 0; time < 2; ++time) {  // The folder is new only the first time.
    writeFile(folder + "/first/value.h", "#define VALUE 33");
    CHECK(valueOfHeader(options) == 33);
    std::filesystem::remove(folder + "/first/value.h");
    CHECK(valueOfHeader(options) == 11);
  }
}

TEST_CASE("the cache notices a header in a folder that was the same as another, or in place of a folder") {
  const std::string folder = scratchFolder();
  const std::string options = "-I " + folder + "/first -I " + folder + "/link -I " + folder + "/last";
  writeFile(folder + "/first/unrelated.h", "");
  writeFile(folder + "/other/value.h", "#define VALUE 2");
  writeFile(folder + "/last/value.h", "#define VALUE 1");
  std::filesystem::create_directory_symlink("first", folder + "/link");
  CHECK(valueOfHeader(options) == 1);
  std::filesystem::remove(folder + "/link");
  std::filesystem::create_directory_symlink("other", folder + "/link");
  std::filesystem::create_directory(folder + "/first/value.h");
  CHECK(valueOfHeader(options) == 2);
  std::filesystem::remove(folder + "/first/value.h");
  writeFile(folder + "/first/value.h", "#define VALUE 3");
  CHECK(valueOfHeader(options) == 3);
}

TEST_CASE("a build does not share the result of one that read an older header") {
  const std::string folder = scratchFolder();
  const std::string source =
      "#include \"value.h\"\n#if A(A(A(A(A(A(A(A(A(A(A(A(A(A(A(A(1))))))))))))))))\n#endif\n" + kernelOfSize("VALUE");
  for (uint64_t value = 1; value < 20; value += 2) {
    const auto write = [&](uint64_t written) {
      writeFile(folder + "/new.h", "#define A(x) x + x\n#define VALUE " + std::to_string(written));
      std::filesystem::rename(folder + "/new.h", folder + "/value.h");
    };
    write(value);
    const std::jthread earlier([&] { build(source, "-I " + folder); });
    std::this_thread::sleep_for(std::chrono::milliseconds(value));
    write(value + 1);
    CHECK(sizeIn(build(source, "-I " + folder)) == value + 1);
  }
}

TEST_CASE("relative includes follow the application's working directory") {
  const std::filesystem::path before = std::filesystem::current_path();
  for (const uint64_t value : {4, 5}) {
    std::filesystem::current_path(scratchFolder());
    writeFile("./value.h", "#define VALUE " + std::to_string(value));
    CHECK(valueOfHeader("") == value);
  }
  std::filesystem::current_path(before);
}

TEST_CASE("embedded headers come before the disk, and the first of a name counts") {
  const std::string folder = scratchFolder();
  writeFile(folder + "/a/b.h", "#error");
  const std::vector<EmbeddedHeader> headers{
      {"a/b.h", "#include \"c.h\""}, {"a/c.h", "#define VALUE 6"}, {"a/c.h", "#error"}};
  const std::string source = "#include <a/b.h>\n" + kernelOfSize("VALUE");
  CHECK(sizeIn(buildSource(source, headers, "-I" + folder, fullLanguage(), BuildGoal::Executable)) == 6);
}

TEST_CASE("a program that cannot run fails its build, which names the cause") {
  const auto [source, cause] = GENERATE(table<std::string, std::string>({
      {"int getpid(void); kernel void k() { getpid(); }", "'getpid' is used but never defined"},
      {"extern constant int v; kernel void k(global int* p) { *p = v; }", "'v' is used but never defined"},
      {"int f(int n) { return n ? f(n - 1) : 0; } kernel void k() { f(2); }", "'f' is recursive"},
      {"kernel void k() { __asm__(\"nop\"); }", "inline assembly"},
      {"global char big[1L << 31]; kernel void k() { big[1] = 1; }", "program-scope variables take more"},
      {"#include \"/dev/zero\"", "/dev/zero"},
  }));
  CHECK(contains(failure(build(source, "-cl-std=CL3.0")), cause));
}

TEST_CASE("calls that would inline without end are refused at once") {
  std::string source = "void f0(global int* p) { ++*p; }\n";
  for (int level = 1; level <= 60; ++level) {
    const std::string call = "f" + std::to_string(level - 1) + "(p);";
    source.append("void f" + std::to_string(level) + "(global int* p) {").append(call).append(call).append("}\n");
  }
  CHECK(contains(failure(build(source + "kernel void k(global int* p) { f60(p); }")), "once its calls are inlined"));
}

TEST_CASE("objects and libraries link, overloads and variables included") {
  const std::string overload = "__attribute__((overloadable)) int twice(int x)";
  const SharedBinary library =
      built(link({object(overload + "{ return 2 * x; }"), object("global int g = 9;")}, "-create-library"));
  CHECK(library->type == CL_PROGRAM_BINARY_TYPE_LIBRARY);
  const SharedBinary user = object(overload + "; extern global int g; kernel void k(uint n) { g = twice(n); }");
  const SharedBinary program = built(link({user, library}));
  CHECK(program->reflection.kernels.at(0).arguments.at(0).typeName == "uint");
  CHECK(deserialize<int>(program->reflection.variables.initialValue) == 9);

  CHECK(contains(failure(link({user})), "'twice(int)' is used but never defined"));
  CHECK(contains(failure(link({user, library, library})), "defined more than once"));
  CHECK(contains(failure(link({object("int f(int); kernel void k() { f(1); }"), object("void f(float x) {}")})),
                 "signature"));
}

TEST_CASE("an executable leaves out what its kernels do not reach") {
  const SharedBinary program = built(link({object(R"(
    int undefined(void);
    constant int unusedTable[] = {1, 2};
    int unusedFunction(int i) { return unusedTable[i] + undefined(); }
    kernel void k() {})")}));
  CHECK_FALSE(contains(asText(program->units.at(0).spirv), "unusedFunction"));
}

TEST_CASE("reflection lays out arguments as OpenCL C does, and describes them as the source does") {
  const SharedBinary program = built(build(R"(
    typedef struct { char c; short s[3]; } __attribute__((aligned(32))) Odd;
    __attribute__((vec_type_hint(uint4))) kernel void k(uchar a, float3 b, Odd c, const volatile global Odd* d,
        constant int* e, local int* f, write_only image2d_t g, sampler_t h) { printf("x"); })"));
  const KernelInfo& kernel = program->reflection.kernels.at(0);
  using enum ArgumentKind;
  using Layout = std::vector<std::tuple<ArgumentKind, uint32_t, uint32_t>>;
  Layout layout;
  for (const ArgumentInfo& argument : kernel.arguments)
    layout.emplace_back(argument.kind, argument.offset, argument.size);
  CHECK(layout == Layout{{Value, 0, 1},
                         {Value, 16, 16},
                         {Value, 32, 32},
                         {GlobalPointer, 64, 8},
                         {ConstantPointer, 72, 8},
                         {LocalPointer, 80, 8},
                         {Image, 88, 48},
                         {Sampler, 136, 4},
                         {PrintfBuffer, 144, 8}});
  CHECK(kernel.declaredArgumentCount == 8);
  CHECK(kernel.attributes == "vec_type_hint(uint4)");
  CHECK(kernel.arguments[3].name == "d");
  CHECK(kernel.arguments[3].typeName == "Odd*");
  CHECK(kernel.arguments[3].typeQualifiers == (CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE));
  CHECK(kernel.arguments[6].access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

TEST_CASE("reflection tells what each kernel reaches") {
  const std::string source = R"(
    void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
    kernel void plain(global int* p) { int own[100]; own[*p] = get_global_id(0); *p = own[1]; }
    kernel void waiting() { wait(); }
    kernel void tiled(global int* p) { local int tile[50]; *p = tile[*p]; }
    kernel void grouped(global int* p) { *p = get_num_groups(0); })";
  const std::vector<KernelInfo> kernels = built(build(source))->reflection.kernels;
  for (const KernelInfo& kernel : kernels) {
    CHECK(kernel.observesWorkGroups == (kernel.name != "plain"));
    CHECK(kernel.localMemorySize == (kernel.name == "tiled" ? 200 : 0));
    CHECK(kernel.privateMemorySize == (kernel.name == "plain" ? 400 : 0));
    CHECK(kernel.needsUniformWorkGroups);
  }
  CHECK(kernels.size() == 4);
  CHECK_FALSE(built(build(source, "-cl-std=CL2.0"))->reflection.kernels[0].needsUniformWorkGroups);
}

TEST_CASE("reflection tells sub-group operations from those of the work-group") {
  const LanguageSupport language{{"cl_khr_subgroups", "cl_khr_subgroup_ballot"},
                                 {"__opencl_c_work_group_collective_functions"}};
  const std::string source = R"(
    kernel void group(global int* p) { *p = work_group_reduce_add(*p); }
    kernel void id(global int* p) { *p = get_sub_group_local_id(); }
    kernel void wait() { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }
    __attribute__((intel_reqd_sub_group_size(8))) kernel void sized(global int* p) {
      *p = sub_group_non_uniform_broadcast(p[1], p[2]);
    })";
  const SharedBinary program = built(buildSource(source, {}, "-cl-std=CL2.0", language, BuildGoal::Executable));
  for (const KernelInfo& kernel : program->reflection.kernels) {
    CHECK(kernel.observesWorkGroups);
    CHECK(kernel.localMemorySize == (kernel.name == "group" ? 2048 : 0));
    CHECK(kernel.usesSubGroups == (kernel.name != "group"));
    CHECK(kernel.requiredSubGroupSize == (kernel.name == "sized" ? 8 : 0));
  }
}

TEST_CASE("an address in an initialiser survives the round trip") {
  CHECK(pointedAt(variablesOf("global int g[] = {1, 2, 3, 4}; global int* p[] = {&g[2]};")) == 3);
  CHECK(pointedAt(variablesOf("global int g[] = {1, 2, 3, 4}; int* global p[] = {0, g + 3};")) == 4);
  CHECK(pointedAt(variablesOf("constant int g[] = {1, 2, 3}; constant int* constant p[] = {g + 1};")) == 2);
  CHECK(pointedAt(variablesOf("global long g = 5L << 32; global int* p[] = {(global int*)&g + 1};")) == 5);
  CHECK(pointedAt(variablesOf(
            "struct S { global int* p; int n; }; global struct S s = {&s.n, 6};\n#define p (&s.p)\n")) == 6);
}

TEST_CASE("a table may be longer than one SPIR-V instruction") {
  std::string numbers;
  for (int index = 0; index < 65'536; ++index) numbers += std::to_string(index) + ",";
  CHECK(pointedAt(variablesOf("constant int g[] = {" + numbers + "}; constant int* constant p[] = {g + 65535};")) ==
        65'535);
  CHECK(pointedAt(variablesOf("global struct { char c; int n[65536]; } g[2] = {{0}, {1, {" + numbers +
                              "}}}; global int* p[] = {&g[1].n[50000]};")) == 50'000);
}

TEST_CASE("simple constructors of program-scope objects run in the compiler") {
  const std::string kernel = "global A a(4); kernel void k(global int* p) { *p = a.x; }";
  const SharedBinary program = built(build("struct A { A(int y) : x(y * 2) {} int x; };" + kernel, "-cl-std=CLC++"));
  CHECK(deserialize<int>(program->reflection.variables.initialValue) == 8);
  CHECK(program->reflection.kernels.size() == 1);
}

}  // namespace tuff::test
