#include <sys/wait.h>

#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <filesystem>

#include "common.hpp"
#include "runtime/platform/features.hpp"

namespace tuff::test {
namespace {

struct Project {
  Project() {
    writeFile(folder + "/my code/size.h", "#define SIZE (BASE + 1)\n");
    writeFile(folder + "/my code/main.cl", "#include \"size.h\"\n" + kernelOfSize("SIZE") + "kernel void other() {}");
  }

  /// Returns the exit status, and leaves all that was printed in `output`.
  int tuffc(const std::string& arguments) {
    setenv("TUFF_TEST_FOLDER", folder.c_str(), 1);
    const std::string command = R"(cd "$TUFF_TEST_FOLDER" && "$TUFF_COMPILER" )" + arguments + " >output 2>&1";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    output = readFile(folder + "/output");
    UNSCOPED_INFO(output);
    return WEXITSTATUS(status);
  }

  std::string folder = scratchFolder();
  std::string output;
};

}  // namespace

TEST_CASE_METHOD(Project, "tuffc writes binaries and SPIR-V that the driver loads") {
  REQUIRE(tuffc("'my code/main.cl' -D BASE=4") == 0);
  CHECK(output.empty());
  CHECK(sizeIn({loadBinary(asBytes(readFile(folder + "/main.bin")))}) == 5);
  REQUIRE(tuffc("'my code/main.cl' -DBASE=6 --emit=spirv -o out") == 0);
  CHECK(sizeIn(buildSpirv(asBytes(readFile(folder + "/out")), {}, "", fullLanguage(), BuildGoal::Executable)) == 7);
}

TEST_CASE_METHOD(Project, "tuffc looks for a quoted header beside the file that includes it, and then in -I") {
  const std::string kernel = "kernel void k(global int* p) { *p = VALUE; }";
  writeFile(folder + "/value.h", "#define VALUE 1\n");
  writeFile(folder + "/my code/value.h", "#define VALUE 2\n");
  writeFile(folder + "/other/value.h", "#define VALUE 3\n");
  writeFile(folder + "/library/library.h", "#include \"value.h\"\n");
  writeFile(folder + "/direct.cl", "#include \"value.h\"\n" + kernel);
  writeFile(folder + "/my code/nested.cl", "#include \"library.h\"\n" + kernel);
  REQUIRE(tuffc("direct.cl -I other --emit=llvm") == 0);
  CHECK(contains(output, "store i32 1,"));
  REQUIRE(tuffc("'my code/nested.cl' -I library -I other --emit=llvm") == 0);
  CHECK(contains(output, "store i32 3,"));
}

TEST_CASE_METHOD(Project, "tuffc -c makes an object of each file, or with -o one of all") {
  writeFile(folder + "/caller.cl", "int value(void); kernel void k(global int* p) { *p = value(); }");
  writeFile(folder + "/callee.cl", "int value(void) { return 42; }");
  CHECK(tuffc("-c caller.cl callee.cl --report") != 0);
  CHECK(contains(output, "leave out -c"));
  REQUIRE(tuffc("-c caller.cl callee.cl") == 0);
  REQUIRE(tuffc("-c caller.cl callee.cl -o both.bin") == 0);
  for (const char* objects : {"caller.bin callee.bin", "both.bin"}) {
    REQUIRE(tuffc(objects + std::string(" --emit=llvm")) == 0);
    CHECK(contains(output, "store i32 42,"));
  }
}

TEST_CASE_METHOD(Project, "tuffc writes through a link") {
  std::filesystem::create_symlink("target", folder + "/link");
  REQUIRE(tuffc("'my code/main.cl' -DBASE=4 -olink") == 0);
  CHECK(sizeIn({loadBinary(asBytes(readFile(folder + "/target")))}) == 5);
}

TEST_CASE_METHOD(Project, "tuffc's report names a file by its whole path") {
  writeFile(folder + "/my code/add.cl", "kernel void k(global float* p) { p[get_global_id(0)] += 1; }");
  REQUIRE(tuffc("'my code/add.cl' --report") == 0);
  CHECK(contains(output, "\nmy code/add.cl:1:"));
}

TEST_CASE_METHOD(Project, "tuffc links sources, objects and SPIR-V") {
  writeFile(folder + "/one.cl", "int one(void) { return 1; }");
  writeFile(folder + "/two.cl", "int two(void) { return 2; }");
  writeFile(folder + "/sum.cl", "int one(void), two(void); kernel void k(global int* p) { *p = one() + two(); }");
  REQUIRE(tuffc("-c one.cl") == 0);
  REQUIRE(tuffc("-c two.cl --emit spirv") == 0);
  REQUIRE(tuffc("- one.bin two.spv --emit=llvm <sum.cl") == 0);
  CHECK(contains(output, "store i32 3"));
}

TEST_CASE_METHOD(Project, "tuffc shows the kernel that is asked for") {
  REQUIRE(tuffc("'my code/main.cl' -DBASE=1 --emit=llvm --kernel other") == 0);
  CHECK(output.starts_with("; ModuleID = 'other'"));
}

TEST_CASE_METHOD(Project, "tuffc shows every level down to the instructions") {
  writeFile(folder + "/add.cl", "kernel void k(global float* p) { p[get_global_id(0)] += 1; }");
  const auto [options, expected] = GENERATE(table<std::string, std::string>({
      {"--emit=llvm", "fadd float"},
      {"--emit=cpu", " x float>"},
      {"--emit=vulkan", "OpFAdd %float"},
#ifdef __x86_64__
      {"--emit=asm --cpu=avx512", "zmm"},
      {"--emit=asm --cpu=avx2", "ymm"},
#endif
  }));
  REQUIRE(tuffc("add.cl " + options) == 0);
  CHECK(contains(output, expected));
}

TEST_CASE_METHOD(Project, "tuffc fails with a message that names the cause") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"", "no input file"},
      {"absent.cl", "cannot read absent.cl"},
      {"'my code/main.cl'", "my code/main.cl:2:"},
      {"'my code/main.cl' --emit=pdf", "'pdf'"},
      {"'my code/main.cl' -o", "-o lacks its value"},
      {"'my code/main.cl' -DBASE=1 -o './my code/main.cl'", "would overwrite the input"},
      {"'my code/main.cl' --report --emit=asm", "more than one output"},
      {"-c one.cl other/one.cl", "two objects would be written to one.bin"},
      {"'my code/main.cl' -fancy", "unknown option '-fancy'"},
      {"'my code/main.cl' -DBASE=1 -o absent/out", "cannot write"},
      {"'my code/main.cl' -DBASE=1 --emit=llvm --kernel=third", "no kernel 'third'"},
  }));
  CHECK(tuffc(arguments) == 1);
  CHECK(contains(output, cause));
}

}  // namespace tuff::test
