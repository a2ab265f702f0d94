// Planted bugs that TUFF_CHECK must find, and correct kernels that it must leave alone.
#include <catch2/matchers/catch_matchers_string.hpp>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Matches;

cl_device_id checkingDevice() {
  setenv("TUFF_CHECK", "1", 1);
  return cpuDevice();
}

/// Runs a kernel's body, whose first line is line 1, with 32 ints in `out` and in `in`, which is read-only, 16 ints in
/// `table` and in `shared`, and `one` set to 1. The work-item's ids in the first dimension are `id` and `lid`.
class Checker {
 public:
  /// The fault that the context's callback is told of, or nothing if the launch succeeds.
  std::string faultOf(const std::string& body, const Range& range = {.global = {32}, .local = {16}},
                      const void* sharedOut = nullptr) {
    const Owned<cl_kernel> kernel = build(body);
    CL_OK(sharedOut != nullptr ? clSetKernelArgSVMPointer(kernel, 0, sharedOut)
                               : clSetKernelArg(kernel, 0, sizeof(cl_mem), out_.list()));
    Owned<cl_event> done;
    CL_OK(clEnqueueNDRangeKernel(queue_, kernel, range.global.size(),
                                 range.offset.empty() ? nullptr : range.offset.data(), range.global.data(),
                                 range.local.data(), 0, nullptr, done.receive()));
    const bool hasFailed = clFinish(queue_) != CL_SUCCESS;
    CHECK(query<cl_int>(clGetEventInfo, done.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) ==
          (hasFailed ? CL_OUT_OF_RESOURCES : CL_COMPLETE));
    CL_OK(clEnqueueReadBuffer(queue_, out_, CL_TRUE, 0, sizeof results, results.data(), 0, nullptr, nullptr));
    if (!hasFailed) return "";
    std::unique_lock held(mutex_);
    hasFault_.wait_for(held, std::chrono::seconds(60), [&] { return !fault_.empty(); });
    REQUIRE(!fault_.empty());
    return std::exchange(fault_, "");
  }

  [[nodiscard]] cl_context context() const { return context_; }

  std::array<cl_int, 32> results{};

 private:
  Owned<cl_kernel> build(const std::string& body) {
    const std::string source =
        "constant int primes[4] = {2, 3, 5, 7};\n"
        "int at(const int* values, int index) { return values[index]; }\n"
        "kernel void k(global int* out, global int* in, constant int* table, local int* shared, int one) {\n"
        "const int id = get_global_id(0), lid = get_local_id(0);\n#line 1\n" +
        body + "\n}";
    const char* text = source.c_str();
    const Owned<cl_program> program = create(clCreateProgramWithSource, context_, 1, &text, nullptr);
    const cl_int status = clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr);
    INFO(queryText(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG));
    CL_OK(status);
    Owned<cl_kernel> kernel = create(clCreateKernel, program, "k");
    const cl_int one = 1;
    CL_OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), in_.list()));
    CL_OK(clSetKernelArg(kernel, 2, sizeof(cl_mem), table_.list()));
    CL_OK(clSetKernelArg(kernel, 3, 16 * sizeof(cl_int), nullptr));
    CL_OK(clSetKernelArg(kernel, 4, sizeof one, &one));
    return kernel;
  }

  static void CL_CALLBACK notify(const char* message, const void* /*details*/, size_t /*size*/, void* checker) {
    if (!std::string_view(message).contains("work-item")) return;
    auto& self = *static_cast<Checker*>(checker);
    const std::lock_guard held(self.mutex_);
    self.fault_ = message;
    self.hasFault_.notify_one();
  }

  Owned<cl_mem> zeros(cl_mem_flags flags, size_t count) {
    return create(clCreateBuffer, context_, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(cl_int),
                  std::vector<cl_int>(count).data());
  }

  std::mutex mutex_;
  std::condition_variable hasFault_;
  std::string fault_;
  cl_device_id device_ = checkingDevice();
  Owned<cl_context> context_ = create(clCreateContext, nullptr, 1, &device_, notify, this);
  Owned<cl_command_queue> queue_ = create(clCreateCommandQueueWithProperties, context_, device_, nullptr);
  Owned<cl_mem> whole_ = zeros(CL_MEM_READ_WRITE, 64);
  Owned<cl_mem> out_ = [&] {
    const cl_buffer_region firstHalf{0, sizeof results};
    return create(clCreateSubBuffer, whole_, 0, CL_BUFFER_CREATE_TYPE_REGION, &firstHalf);
  }();
  Owned<cl_mem> in_ = zeros(CL_MEM_READ_ONLY, 32);
  Owned<cl_mem> table_ = zeros(CL_MEM_READ_WRITE, 16);
};

void expectFault(const std::string& body, const std::string& words) {
  INFO(body);
  CHECK_THAT(Checker().faultOf(body), ContainsSubstring(words));
}

/// Which of the two comes first depends on the width of the processor's vectors.
void expectRaceOfReadAndWrite(const std::string& body) {
  INFO(body);
  CHECK_THAT(Checker().faultOf(body), Matches(".*: (read .* races with the write|write .* races with the read) by .*"));
}

void expectNoFault(const std::string& body) {
  INFO(body);
  CHECK(Checker().faultOf(body).empty());
}

}  // namespace

TEST_CASE("a fault names its place, kernel, work-item and argument, and the application goes on") {
  Checker checker;
  CHECK(checker.faultOf("int next = id + 1;\nout[next] = 5;") ==
        "<source>:2:11: kernel 'k', work-item (31): out-of-bounds write of 4 bytes at offset 128 of argument 0 'out', "
        "which has 128 bytes");
  CHECK(checker.faultOf("out[id] = 3 * id;").empty());
  CHECK(checker.results[31] == 93);
}

TEST_CASE("a fault gives the global id in ranges with offsets and uneven groups") {
  CHECK_THAT(Checker().faultOf("if (id == 16 && get_global_id(1) == 26 && get_global_id(2) == 32) out[-1] = 0;",
                               {.global = {7, 7, 3}, .local = {4, 5, 2}, .offset = {10, 20, 30}}),
             ContainsSubstring("work-item (16, 26, 32)"));
}

TEST_CASE("accesses outside global memory are found") {
  expectFault("out[id] = in[id - 1];", "(0): out-of-bounds read of 4 bytes at offset -4 of argument 1 'in'");
  expectFault("if (id == 7) out[1L << 45] = 1;", "(7): out-of-bounds write");
  expectFault("out[id] = vload4(0, in + id).x;", "(29): out-of-bounds read of 16 bytes at offset 116");
  expectFault("atomic_inc(out + id + one);", "(31): out-of-bounds atomic write");
  expectFault("typedef struct { int a[20]; } S; if (id == 3) ((global S*)out)[1] = *(global S*)in;",
              "out-of-bounds write of 80 bytes at offset 80");
  expectFault("global int* p = id == 9 ? 0 : out; p[id] = 1;",
              "(9): out-of-bounds write of 4 bytes at offset 36 of a null");
  expectFault("event_t e = async_work_group_copy(shared, in + 17, 16, 0); wait_group_events(1, &e);",
              "out-of-bounds read of 4 bytes at offset 128 of argument 1 'in'");
}

TEST_CASE("a pointer keeps its bounds through choices, loops and structs") {
  expectFault("global int* p = id == 5 ? in : out; if (p[id == 5 ? 32 : id]) out[id] = 1;", "of argument 1 'in'");
  expectFault("struct { global int* p; int n; } s = {in, 32}; out[id] = s.p[id == 2 ? s.n : 0];",
              "(2): out-of-bounds read of 4 bytes at offset 128 of argument 1 'in'");
  // Without the check this would not end.
  expectFault("global int* p = in; while (*p != 7) ++p; out[id] = p - in;", "at offset 128 of argument 1 'in'");
}

TEST_CASE("a pointer that has lost its origin must still point into something") {
  expectFault("global int* all[2] = {out, in}; all[lid & one][1 << 28] = 1;",
              "out-of-bounds write of 4 bytes at address");
  expectFault("*(global int*)((ulong)in + 4 * id) = 1;", "write of 4 bytes at address");
  expectNoFault(
      "int a[4] = {1, 2, 3, 4}; shared[lid] = 1; const int* all[3] = {a - 1, shared + lid - 1, in - 1};\n"
      "out[id] = all[id % 3][1];");
}

TEST_CASE("shared virtual memory has the bounds of its allocation") {
  Checker checker;
  auto* memory = static_cast<cl_int*>(clSVMAlloc(checker.context(), CL_MEM_READ_WRITE, 40 * sizeof(cl_int), 0));
  const Range range{.global = {32}, .local = {16}};
  CHECK(checker.faultOf("out[id - 8] = 1;", range, memory + 8).empty());
  CHECK_THAT(checker.faultOf("out[id + 1] = 1;", range, memory + 8),
             ContainsSubstring("at offset 160 of argument 0 'out', which has 160 bytes"));
  clSVMFree(checker.context(), memory);
}

TEST_CASE("a pointer in a buffer may lead to the host's memory, but not to the first page") {
  Checker checker;
  const std::array<cl_int, 2> host{7, 8};
  const Range single{.global = {1}, .local = {1}};
  const auto readThrough = [&](const void* pointer) {
    const auto address = std::to_string(reinterpret_cast<uintptr_t>(pointer));
    REQUIRE(checker.faultOf("*(global ulong*)out = " + address + "UL;", single).empty());
    return checker.faultOf("out[2] = (*(global int* global*)out)[one];", single);
  };
  CHECK(readThrough(host.data()).empty());
  CHECK(checker.results[2] == 8);
  CHECK_THAT(readThrough(nullptr), ContainsSubstring("where nothing allows it"));
}

TEST_CASE("checked groups that wait for each other are not merged") {
  const TestDevice device = checkingDevice();
  if (query<cl_uint>(clGetDeviceInfo, checkingDevice(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2) SKIP("needs two threads");
  std::vector<cl_int> count(1);
  device.build("kernel void k(global int* count) { atomic_inc(count); while (atomic_or(count, 0) < 2) {} }")
      .run("k", {.global = {2}, .local = {1}}, count);
  CHECK(count[0] == 2);
}

TEST_CASE("accesses outside local memory are found") {
  expectFault("shared[lid + 1] = id;", "write of 4 bytes at offset 64 of argument 3 'shared', which has 64 bytes");
  expectFault("local int tile[15]; tile[lid] = id;", "at offset 60 of the local variable 'tile', which has 60 bytes");
}

TEST_CASE("accesses outside constant memory are found") {
  expectFault("out[id] = table[lid + one];", "read of 4 bytes at offset 64 of argument 2 'table'");
  expectFault("out[id] = primes[id / 31 * 4];",
              "(31): out-of-bounds read of 4 bytes at offset 16 of the constant variable 'primes'");
  expectFault("int last = 4; out[id] = primes[last];", "of the constant variable 'primes'");
}

TEST_CASE("accesses outside private memory are found") {
  expectFault("int sums[4];\nfor (int i = 0; i <= 4; ++i) sums[i] = i;\nout[id] = sums[id & 3];",
              "out-of-bounds write of 4 bytes at offset 16 of the private variable 'sums'");
  expectFault("int pair[2] = {id, lid}; out[id] = at(pair, 2);",
              "read of 4 bytes at offset 8 of the private variable 'pair'");
  expectFault("int pair[2] = {id, lid}; struct { int* p; } s = {pair}; s.p[2] = 1; out[id] = pair[0];",
              "write of 4 bytes at offset 8 of the private variable 'pair'");
}

TEST_CASE("misaligned accesses are found in every address space") {
  expectFault("out[id] = (*(global int4*)(in + one)).y;",
              "at offset 4 of argument 1 'in', where a multiple of 16 is needed");
  expectFault("*(local int*)((local char*)shared + 2 * one) = 1;",
              "misaligned write of 4 bytes at offset 2 of argument 3");
  expectFault("out[id] = *(constant short*)((constant char*)table + one);", "misaligned read of 2 bytes at offset 1");
  expectFault("int a[4] = {id}; out[id] = *(private int*)((private char*)a + one);",
              "misaligned read of 4 bytes at offset 1");
  expectFault("out[id] = vloada_half4(0, (global half*)in + one).x;", "misaligned read of 8 bytes at offset 2");
  expectNoFault("vstore2(vload4(0, in + one).xy, 0, out + 1 + id % 30);");
}

TEST_CASE("writes to read-only memory are found") {
  expectFault("if (id == 4) in[id] = 1;", "(4): write of 4 bytes at offset 16 of argument 1 'in', which is read-only");
  expectFault("atomic_add(in, 1);", "atomic write of 4 bytes at offset 0 of argument 1 'in', which is read-only");
}

TEST_CASE("divergent barriers are found") {
  CHECK_THAT(
      Checker().faultOf("\nif (id != 20) barrier(CLK_LOCAL_MEM_FENCE);"),
      Matches("<source>:2:.*divergent barrier: 15 of the group's 16 work-items reach it, and work-item .20. does not"));
  CHECK_THAT(Checker().faultOf("if (lid < 3) { barrier(CLK_LOCAL_MEM_FENCE); out[id] = 1; }\n"
                               "else { barrier(CLK_LOCAL_MEM_FENCE); in[id * 100000] = 2; }"),
             Matches("<source>:[12]:.*divergent barrier: work-item .* waits at another, at <source>:[12]:.*"));
  expectFault("for (int i = 0; i <= lid / 8; ++i) barrier(CLK_LOCAL_MEM_FENCE);", "8 of the group's 16");
  expectFault("if (id == 31) return; barrier(CLK_LOCAL_MEM_FENCE);", "work-item (31) does not");
  expectNoFault("if (get_group_id(0) == 1) for (int i = 0; i < 3; ++i) barrier(CLK_LOCAL_MEM_FENCE);");
}

TEST_CASE("races on local memory are found") {
  CHECK_THAT(Checker().faultOf("shared[lid] = id;\nif (id == 2) out[id] = shared[3];"),
             Matches("<source>:2:.* work-item .2.: read of 4 bytes at offset 12 of argument 3 'shared' races with the "
                     "write by work-item .3. at <source>:1:.*"));
  expectFault("shared[0] = id;", "races with the write");
  expectFault(
      "shared[lid] = 0; barrier(CLK_LOCAL_MEM_FENCE); int first = shared[0]; if (lid == 0) shared[0] = 1; out[id] = "
      "first;",
      "races with the read");
  expectFault("shared[lid] = 0; atomic_inc(shared + (lid + 1) % 16);", "races with the");
  expectRaceOfReadAndWrite("shared[lid] = id; mem_fence(CLK_LOCAL_MEM_FENCE); out[id] = shared[15 - lid];");
  expectFault("shared[lid] = id; if (lid == 0) ((local char*)shared)[7] = 1;", "1 byte at offset 7");
  expectRaceOfReadAndWrite(
      "event_t e = async_work_group_copy(shared, in, 16, 0); out[id] = shared[0]; wait_group_events(1, &e);");
}

TEST_CASE("a counter needs a barrier between its initialisation and its atomic updates") {
  expectFault("if (lid == 0) shared[0] = 0; atomic_inc(shared);", "races with the write");
  expectFault("shared[lid] = 0; atomic_inc(shared + in[id]);", "races with the write");
  expectNoFault("if (lid == 0) shared[0] = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(shared);");
}

TEST_CASE("an async copy needs its barrier before and its wait after") {
  expectRaceOfReadAndWrite("async_work_group_copy(shared, in, 16, 0); out[id] = shared[lid];");
  expectRaceOfReadAndWrite(
      "shared[lid] = id; event_t e = async_work_group_copy(out, shared, 16, 0); wait_group_events(1, &e);");
}

TEST_CASE("a fence orders nothing unless a work-item learns how far another has come") {
  const std::string exchange = "cells[lid] = id; mem_fence(CLK_LOCAL_MEM_FENCE); out[id] = cells[lid ^ 1];";
  expectFault("volatile local int* cells = shared;" + exchange, "races with the write");
  expectFault("local int* cells = shared;" + exchange + "atomic_inc(out);", "races with the write");
}

TEST_CASE("the components of a vector race separately") {
  const std::string start = "local int4 v[16]; v[lid] = id; barrier(CLK_LOCAL_MEM_FENCE);";
  expectNoFault(start + "v[lid].w = v[(lid + 1) % 16].x; v[lid].z = v[15 - lid].xy.y;");
  expectFault(start + "v[lid].w = v[(lid + 1) % 16].w;", "4 bytes at offset");
}

TEST_CASE("vectors that overlap race where their components differ") {
  expectFault("vstore2((int2)(1, 2), 0, shared + lid % 15);", "races with the write");
  expectNoFault("vstore2((int2)(7, 7), 0, shared + lid % 15); shared[lid] = 7;");
}

TEST_CASE("orderly use of local memory is no race") {
  expectNoFault(
      "typedef struct { int a[20]; } S; local S all; S own; for (int i = 0; i < 20; ++i) own.a[i] = i * one; all = "
      "own;");
  expectNoFault(R"(volatile local int* sum = shared;
    shared[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int old = *sum; atomic_cmpxchg(sum, old, old + id) != old; old = *sum) {})");
  expectNoFault("((local char*)shared)[lid] = id; barrier(CLK_LOCAL_MEM_FENCE); out[id] = shared[lid / 4];");
  expectNoFault("shared[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(shared, id);");
  expectNoFault("out[id] = work_group_reduce_add(id) + work_group_scan_inclusive_max(id);");
  expectNoFault(R"(local atomic_int lock;
    if (lid == 0) { atomic_init(&lock, 0); shared[0] = 0; }
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_exchange_explicit(&lock, 1, memory_order_acquire, memory_scope_work_group)) {}
    shared[0] += id;
    atomic_store_explicit(&lock, 0, memory_order_release, memory_scope_work_group);)");
}

TEST_CASE("a sub-group's barrier orders only its own work-items") {
  const std::string exchange = "local int tile[32]; tile[lid] = id; sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n";
  const Range range{.global = {32}, .local = {32}};
  CHECK(Checker().faultOf(exchange + "out[id] = tile[lid ^ 1];", range).empty());
  CHECK_THAT(Checker().faultOf(exchange + "out[id] = tile[lid ^ get_max_sub_group_size()];", range),
             ContainsSubstring("races with the"));
}

TEST_CASE("no work-item waits for ever for one that has faulted") {
  expectFault("while (atomic_xchg(out, 1)) {} out[id + 40] = 1; atomic_xchg(out, 0);", "out-of-bounds write");
}

}  // namespace tuff::test
