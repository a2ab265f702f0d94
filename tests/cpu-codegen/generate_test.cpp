#include "backend-cpu/codegen/generate.hpp"

#include <llvm/IR/Module.h>
#include <catch2/generators/catch_generators.hpp>

#include <catch2/catch_test_macros.hpp>

#include "fixture.hpp"
#include "support/serialize.hpp"

using namespace tuff;
using namespace tuff::cpu;
using namespace tuff::test;

namespace {

VariantCode compile(std::string_view source, const Extent& group, bool isLocalSize = false) {
  const VariantRequest request{.processor = wideProcessor(),
                               .assumptions = {.localSize = isLocalSize ? group : Extent{},
                                               .hasSmallIds = true,
                                               .distinctArguments = UINT64_MAX},
                               .effort = Effort::Full,
                               .typicalGroup = group};
  return deserialize<VariantCode>(generate(prepareSource(source), serialize(request)));
}

std::string matrixProduct(const std::string& rowAndColumn) {
  return "kernel void k(global float* a, global float* b, global float* c, int n) {" + rowAndColumn + R"(
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + column];
    c[row * n + column] = sum;
  })";
}

}  // namespace

TEST_CASE("a loop whose loads can be shared gets a gang of several rows and vectors") {
  const Gang gang =
      compile(matrixProduct("int column = get_global_id(0), row = get_global_id(1);"), {1024, 1024, 1}).gang;
  CHECK(gang.lanes == 16);
  CHECK(gang.laneDimension == 0);
  CHECK(gang.rows > 1);
  CHECK(gang.parts() >= 8);
}

TEST_CASE("a loop that waits for a list of flags is told from one that walks along them") {
  const auto mayWait = [](const std::string& loop) {
    return compile(
               "kernel void k(global volatile int* done, global int* list, int n) { int i = get_global_id(0), j = 0;" +
                   loop + "done[i] = 1; }",
               {1024, 1, 1})
        .profile.mayWait;
  };
  CHECK(mayWait("while (j < n) if (done[list[i + j]]) ++j;"));
  CHECK(mayWait("do { j = 1; for (int t = 0; t < n; ++t) j &= done[list[i + t]]; } while (!j);"));
  CHECK_FALSE(mayWait("while (j < n && done[list[i + j]]) ++j; list[i] = j;"));
  CHECK_FALSE(mayWait("for (j = i; done[j] != j;) j = done[j]; list[i] = j;"));
}

TEST_CASE("a lone work-item's loop is vectorised only if its turns are independent") {
  const auto isVectorised = [](const std::string& body, uint64_t distinctArguments = UINT64_MAX) {
    const VariantRequest request{.processor = wideProcessor(),
                                 .assumptions = {.distinctArguments = distinctArguments},
                                 .effort = Effort::Full,
                                 .typicalGroup = {1, 1, 1}};
    const std::string source =
        "kernel void k(global float* out, global float* in, int n) { float sum = 0;"
        "for (int i = 1; i < n; ++i) {" +
        body + "} }";
    return countLines(generateListing(prepareSource(source), request, Listing::Llvm), "^define .*@turns") != 0;
  };
  CHECK(isVectorised("out[i] = sin(in[i - 1]) + out[i];"));
  CHECK(isVectorised("out[2 * i] = exp(out[2 * i + 1]);"));
  CHECK(isVectorised("sum = 0; for (int j = 0; j < n; ++j) sum += in[i + j]; out[i] = sum;"));
  CHECK_FALSE(isVectorised("out[i] = sin(in[i - 1]);", 0));
  CHECK_FALSE(isVectorised("out[i] = sin(out[i - 1]);"));
  CHECK_FALSE(isVectorised("out[2 * i] = exp(out[2 * i + 2]);"));
  CHECK_FALSE(isVectorised("out[i] = sum += sin(in[i]);"));
  CHECK_FALSE(isVectorised("out[(int)in[i]] = sin(in[i]);"));
  CHECK_FALSE(isVectorised("if (in[i] < 0) break; out[i] = sin(in[i]);"));
}

TEST_CASE("every reading of the clock waits for what comes before it") {
  const std::string text = generateListing(
      prepareSource("kernel void k(global ulong* p) { *p = clock_read_device(); p[1] = clock_read_device(); }",
                    "-cl-std=CL3.0"),
      {.processor = wideProcessor()}, Listing::Assembly);
  CHECK(hasLinesInOrder(text, {"lfence", "rdtsc", "lfence", "rdtsc"}));
  CHECK(countLines(text, "lfence") == countLines(text, "rdtsc"));
}

TEST_CASE("lanes run along the dimension in which memory is contiguous") {
  CHECK(compile(matrixProduct("int row = get_global_id(0), column = get_global_id(1);"), {1024, 1024, 1})
            .gang.laneDimension == 1);
}

TEST_CASE("a small group with barriers runs as one gang") {
  const VariantCode code = compile(R"(
    kernel void k(global float* data) {
      local float tile[64];
      int i = get_local_id(0);
      float own = tile[i] = data[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = own + tile[63 - i];
    })",
                                   {64, 1, 1}, true);
  CHECK(code.gang.isWholeGroup);
  CHECK(code.scratch.bytesPerSlot == 0);
}

TEST_CASE("a list, a queue, a maximum and a hash table are not taken for locks") {
  const std::string body = GENERATE(
      "for (int k = 0; k < i; ++k) { int slot = atomic_inc(p); if (slot < 99) p[1 + slot] = i; else atomic_dec(p); }",
      "for (int next; (next = atomic_inc(p)) < 99;) p[next + 1] = i;",
      "for (int seen = *p; seen < i;) seen = atomic_cmpxchg(p, seen, i);",
      "int h = i; while (atomic_cmpxchg(p + 2 * h, 0, i) != 0) h = (h + 1) & 63; p[2 * h + 1] = i;");
  CAPTURE(body);
  CHECK_FALSE(
      compile("kernel void k(global int* p) { int i = get_global_id(0);" + body + "}", {1024, 1, 1}).profile.mayWait);
}

TEST_CASE("a kernel that takes a lock runs one work-item at a time") {
  CHECK(compile(R"(
    kernel void k(global int* lock, global int* sum) {
      while (atomic_xchg(lock, 1)) {}
      *sum += get_global_id(0);
      atomic_xchg(lock, 0);
    })",
                {1024, 1, 1})
            .gang.size() == 1);
}
