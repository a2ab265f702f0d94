// Compares each device with the host compiler, on the kernels of this folder and on random ones.
#include <fstream>
#include <iterator>

#include "conformance/fuzzer/library/device_program.hpp"
#include "conformance/fuzzer/library/generator.hpp"
#include "conformance/fuzzer/library/reference.hpp"
#include "tests/support/test_device.hpp"

namespace tuff::differential {
namespace {

using test::everyDevice;
using test::TestDevice;

std::string readSource(const std::string& name) {
  std::ifstream file(TUFF_KERNEL_FOLDER "/" + name);
  REQUIRE(file);
  return {std::istreambuf_iterator(file), {}};
}

const std::vector<Shape> shapes{
    {1, {256, 1, 1}, {128, 1, 1}},
    {1, {150, 1, 1}, {37, 1, 1}, {3, 0, 0}},
    {2, {48, 10, 1}, {16, 5, 1}, {0, 2, 0}},
    {3, {7, 5, 6}, {3, 2, 4}, {9, 1, 5}},
};

void compare(const DeviceProgram& program, const Reference& reference, const Trial& trial) {
  if (!program.accepts(trial.shape)) return;
  const std::string wrong = program.check(trial, reference.run(trial));
  INFO(describe(trial) << ": " << wrong);
  CHECK(wrong.empty());
}

void checkKernelsOf(const std::string& file, const TestDevice& device) {
  const std::string source = readSource("common.cl") + readSource(file);
  const Reference reference(source);
  const DeviceProgram program(device.id(), source, "-cl-std=CL3.0");
  const std::vector<std::string> kernels = program.kernelNames();
  REQUIRE_FALSE(kernels.empty());
  for (const std::string& kernel : kernels) {
    for (const Shape& shape : shapes) compare(program, reference, {kernel, shape, 5, 0U - 11});
  }
}

TEST_CASE("barriers work in every legal place") { checkKernelsOf("barriers.cl", GENERATE(everyDevice())); }
TEST_CASE("work-items take paths of their own") { checkKernelsOf("divergence.cl", GENERATE(everyDevice())); }
TEST_CASE("ids and indices are exact") { checkKernelsOf("indexing.cl", GENERATE(everyDevice())); }
TEST_CASE("scattered accesses find their elements") { checkKernelsOf("scattered.cl", GENERATE(everyDevice())); }
TEST_CASE("private memory is private") { checkKernelsOf("private_memory.cl", GENERATE(everyDevice())); }
TEST_CASE("vector types keep their components") { checkKernelsOf("vector_types.cl", GENERATE(everyDevice())); }

TEST_CASE("generic pointers find their address space") {
  const TestDevice device = GENERATE(everyDevice());
  if (!device.has("__opencl_c_generic_address_space")) SKIP("no generic address space");
  checkKernelsOf("generic_pointers.cl", device);
}

TEST_CASE("random kernels agree with the host compiler") {
  const TestDevice device = GENERATE(everyDevice());
  std::vector<RandomKernel> kernels;
  std::string sources;
  for (uint32_t seed = 0; seed < (device.isCpu() ? 40 : 15); ++seed)
    sources += kernels.emplace_back(generateKernel(seed)).source;
  // In work-groups of one, it has a wild load in a branch that nobody takes, which lavapipe 26 is apt to run.
  sources += kernels.emplace_back(generateKernel(4122)).source;
  const Reference reference(sources);
  for (const RandomKernel& kernel : kernels) {
    INFO(kernel.trial.kernel);
    if (!allowsSubGroupSize(device.id(), kernel.subGroupSize)) continue;
    const DeviceProgram program(device.id(), kernel.source, kernel.options);
    compare(program, reference, kernel.trial);
  }
}

TEST_CASE("the reference refuses kernels that have no defined result") {
  const Reference reference(readSource("common.cl") + R"(
    CASE(race) { out[0] = ID; }
    CASE(divergent_barrier) { if (ID == 1) BARRIER; }
    CASE(defined) { out[ID] = ID + a; })");
  CHECK_THROWS(reference.run({"race", shapes[0]}));
  CHECK_THROWS(reference.run({"divergent_barrier", shapes[0]}));
  CHECK(reference.run({"defined", shapes[0], 5}).out[200] == 205);
}

}  // namespace
}  // namespace tuff::differential
