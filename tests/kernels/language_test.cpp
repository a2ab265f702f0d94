// What the host compiler cannot be the judge of: faults, limits, arguments and names.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <climits>
#include <numeric>

#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

using Words = std::vector<cl_uint>;

template <class Function>
Words tabulate(cl_uint count, Function function) {
  Words values;
  for (cl_uint index = 0; index < count; ++index) values.push_back(function(index));
  return values;
}

TEST_CASE("no access strays past the ends of a buffer") {
  const TestDevice device = GENERATE(everyDevice());
  const size_t page = sysconf(_SC_PAGESIZE);
  auto* const pages = static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
  const std::span table(reinterpret_cast<cl_uint*>(pages + page), page / sizeof(cl_uint));
  std::iota(table.begin(), table.end(), 0);
  const cl_uint count = table.size();
  {
    const auto fenced = create(clCreateBuffer, device.context(), CL_MEM_USE_HOST_PTR, page, table.data());
    const Words sums = device.run<cl_uint>(R"(
      kernel void k(global uint* sums, global const uint* table, int count) {
        int i = get_global_id(0);
        uint sum = table[count - 1 - 3 * (i % 7)] + table[clamp(i - 2, 0, count - 1)];
        if (i >= 3 && i - 3 < count) sum += table[i - 3];
        if (2 * i + 1 < count) sum += table[2 * i + 1];
        if (i * i * 31 < count) sum += table[i * i * 31];
        if (i < 0) sum += table[count * 4096];
        sums[i] = sum;
      })",
                                           {.global = {count + 48}, .local = {16}}, fenced, count);
    CHECK(sums == tabulate(count + 48, [&](cl_uint i) {
            const auto ifInside = [&](cl_uint index) { return index < count ? index : 0; };
            return count - 1 - 3 * (i % 7) + std::clamp<int>(i - 2, 0, count - 1) + ifInside(i - 3) +
                   ifInside(2 * i + 1) + ifInside(i * i * 31);
          }));
  }
  munmap(pages, 3 * page);
}

TEST_CASE("a division without a result does not trap, and spares its neighbours") {
  const TestDevice device = GENERATE(everyDevice());
  const Words results = device.run<cl_uint>(R"(
    kernel void k(global int* out, int least, int zero) {
      int i = get_global_id(0), divisor = i % 4 - 1;
      long wide = ((long)least << 32) / divisor + least % divisor + least / (zero - 1) + i / zero;
      int2 pair = (int2)(least, 90 + i) / divisor;
      out[i] = divisor > 0 ? pair.y : pair.x + (int)wide;
    })",
                                            {.global = {40}}, INT_MIN, 0);
  for (cl_uint i = 0; i < results.size(); ++i)
    if (i % 4 > 1) CHECK(results[i] == (90 + i) / (i % 4 - 1));
}

TEST_CASE("each work-item has its own copy of a struct argument") {
  struct Settings {
    cl_uchar mode;
    cl_float4 scale;
    std::array<cl_ushort, 5> steps;
    cl_long origin;
  };
  const TestDevice device = GENERATE(everyDevice());
  const Words results =
      device.run<cl_uint>(R"(
    typedef struct { uchar mode; float4 scale; ushort steps[5]; long origin; } Settings;
    kernel void k(global uint* out, char before, Settings settings, short3 after) {
      uint i = get_global_id(0);
      settings.steps[i % 5] += i;
      out[i] = before + settings.mode + settings.scale.z * settings.steps[2] + (settings.origin >> 32) + after.z;
    })",
                          {.global = {60}, .local = {20}}, cl_char{-1},
                          Settings{200, {{0, 0, 2, 0}}, {1, 2, 3, 4, 5}, 7L << 32}, cl_short3{{0, 0, 30}});
  CHECK(results == tabulate(60, [](cl_uint i) { return 236 + 2 * (3 + (i % 5 == 2 ? i : 0)); }));
}

TEST_CASE("two arguments may be the same buffer") {
  const TestDevice device = GENERATE(everyDevice());
  const auto shared = device.buffer(Words(64, 1));
  device
      .build(R"(
    kernel void k(global uint* sums, global const uint* terms, uint count) {
      for (uint turn = 0; turn < count; ++turn) sums[get_global_id(0)] += terms[get_global_id(0)];
    })")
      .run("k", {.global = {64}}, shared, shared, 5);
  CHECK(device.read<cl_uint>(shared) == Words(64, 32));
}

TEST_CASE("private arrays may be larger than any stack") {
  const TestDevice device = cpuDevice();
  const Words results = device.run<cl_uint>(R"(
    kernel void k(global uint* out, uint step) {
      uint marks[3 << 20], i = get_global_id(0);
      for (uint place = 0; place < 3 << 20; place += step) marks[place] = place + i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = marks[i * 5 * step];
    })",
                                            {.global = {6}, .local = {3}}, 1 << 16);
  CHECK(results == tabulate(6, [](cl_uint i) { return (i * 5 << 16) + i; }));
}

TEST_CASE("the largest work-group can fill all local memory") {
  const TestDevice device = GENERATE(everyDevice());
  const size_t size = device.info<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const cl_uint words = device.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) / sizeof(cl_uint);
  const Words results =
      device.run<cl_uint>(R"(
    kernel void k(global uint* out, local uint* tile, uint words) {
      for (uint place = get_local_id(0); place < words; place += get_local_size(0)) tile[place] = place + get_group_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[words - 1 - get_local_id(0)];
    })",
                          {.global = {3 * size}, .local = {size}}, Local{words * sizeof(cl_uint)}, words);
  CHECK(results == tabulate(3 * size, [&](cl_uint i) { return words - 1 - i % size + i / size; }));
}

TEST_CASE("every work-item runs once when the device chooses the local size") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    #define PLACE (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)
    kernel void blind(global uint* runs) { runs[PLACE] += 1; }
    kernel void seeing(global uint* runs) { runs[PLACE] += get_global_size(0) % get_local_size(0) == 0; })");
  for (const std::vector<size_t>& global : {std::vector<size_t>{1}, {10007}, {1, 613}, {127, 31}, {3, 1, 70001}}) {
    Words runs(std::accumulate(global.begin(), global.end(), size_t{1}, std::multiplies()));
    program.run("blind", {.global = global}, runs);
    program.run("seeing", {.global = global}, runs);
    CHECK(std::ranges::count(runs, 2) == std::ssize(runs));
  }
}

TEST_CASE("ids are exact where they cross 31 and 32 bits") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    kernel void k(global long* out) {
      size_t id = get_global_id(0);
      out[id - get_global_offset(0)] = (long)(int)id + 3 * (long)(uint)id + 5 * id;
    })");
  for (const size_t offset : {(size_t{1} << 31) - 5, (size_t{1} << 32) - 21, size_t{1} << 40}) {
    std::vector<cl_long> results(64);
    program.run("k", {.global = {64}, .local = {32}, .offset = {offset}}, results);
    for (size_t id = offset; id < offset + 64; ++id)
      REQUIRE(results[id - offset] == cl_long{cl_int(id)} + 3 * cl_long{cl_uint(id)} + 5 * cl_long(id));
  }
}

TEST_CASE("a work-item may hold a lock for which others spin") {
  const TestDevice device = cpuDevice();
  Words state(2);
  device
      .build(R"(
    kernel void k(volatile global uint* state) {
      while (atomic_cmpxchg(state, 0, 1) != 0) continue;
      state[1] += 1;
      atomic_xchg(state, 0);
    })")
      .run("k", {.global = {256}, .local = {64}}, state);
  CHECK(state == Words{0, 256});
}

TEST_CASE("a long row of divergent branches before a barrier builds") {
  const TestDevice device = GENERATE(everyDevice());
  constexpr cl_uint branches = 120;
  std::string source =
      "kernel void k(global uint* out, local uint* tile) { uint i = get_global_id(0), v = i * 2654435761u;";
  for (cl_uint branch = 0; branch < branches; ++branch)
    source += "if (v & 1u << " + std::to_string(branch % 29) + ") { v = v * 3 + 1; out[i] += v; }\n";
  source += "tile[i] = out[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[31 - i]; }";
  const Words expected = tabulate(32, [](cl_uint i) {
    cl_uint sum = 0;
    for (cl_uint branch = 0, value = (31 - i) * 2654435761U; branch < branches; ++branch)
      if (value & 1U << branch % 29) sum += value = value * 3 + 1;
    return sum;
  });
  CHECK(device.run<cl_uint>(source, {.global = {32}, .local = {32}}, Local{128}) == expected);
}

TEST_CASE("the C library's names are free for kernels and functions") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    constant uint environ[] = {7, 8};
    float floorf(float x) { return x + environ[1]; }
    kernel void memset(global uint* out, uint count) { for (uint i = 0; i < count; ++i) out[i] = 0; }
    kernel void exit(global uint* out, float x) { out[1] = floorf(x) + floor(x); })");
  Words values(700, 1);
  program.run("memset", {}, values, 699);
  program.run("exit", {}, values, 2.5F);
  CHECK(values == tabulate(700, [](cl_uint i) { return i == 1 ? 12 : i == 699; }));
}

TEST_CASE("work-items can write different components of one vector") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    kernel void k(volatile global uint4* vectors, global uint4* pairs) {
      uint i = get_global_id(0);
      vectors[i / 4][i % 4] = i;
      if (i % 4 == 0) pairs[i / 4].wx = (uint2)(i + 3, i);
      if (i % 4 == 1) pairs[i / 4].yz = (uint2)(i, i + 1);
    })");
  Words vectors(256);
  Words pairs(256);
  program.run("k", {.global = {256}, .local = {64}}, vectors, pairs);
  CHECK(vectors == tabulate(256, std::identity()));
  CHECK(pairs == vectors);
}

TEST_CASE("a subscript may be a bool, and an array's length may be unknown") {
  const TestDevice device = GENERATE(everyDevice());
  Words values{0, 0, 0, 0, 1, 20, 30, 40};
  device
      .build(R"(
    typedef struct { uint count, items[]; } List;
    constant sampler_t unused = CLK_FILTER_NEAREST;
    kernel void k(global uint4* vectors) {
      (void)unused;
      __asm__ volatile("" ::: "memory");
      global List* list = (global List*)(vectors + 1);
      bool hasItems = list->count;
      vectors[0][hasItems] = list->items[list->count] + vectors[1][hasItems];
    })")
      .run("k", {}, values);
  CHECK(values == Words{0, 50, 0, 0, 1, 20, 30, 40});
}

TEST_CASE("a small launch of a huge kernel gives the right result") {
  const TestDevice device = cpuDevice();
  std::string source = "kernel void k(global uint* out) { uint x = get_global_id(0);";
  constexpr cl_uint steps = 8000;
  for (cl_uint step = 0; step < steps; ++step) source += "x = (x ^ x >> 7) * " + std::to_string(2 * step + 1) + ";";
  const Words expected = tabulate(20, [](cl_uint x) {
    for (cl_uint step = 0; step < steps; ++step) x = (x ^ x >> 7) * (2 * step + 1);
    return x;
  });
  CHECK(device.run<cl_uint>(source + "out[get_global_id(0)] = x; }", {.global = {20}}) == expected);
}

TEST_CASE("C++ for OpenCL has classes, templates, lambdas and the builtins") {
  const TestDevice device = GENERATE(everyDevice());
  const std::string standard = GENERATE("-cl-std=CLC++", "-cl-std=CLC++2021");
  const TestProgram program = device.build(R"(
    template <class T>
    class Mirror {
     public:
      Mirror(local T* cells) : cells_(cells) {}
      T exchange(T value) {
        cells_[get_local_id(0)] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        return cells_[get_local_size(0) - 1 - get_local_id(0)];
      }
     private:
      local T* cells_;
    };
    kernel void k(global uint* out, global uint* count) {
      local uint cells[8];
      auto root = [](uint square) { return convert_uint_rte(sqrt((float)square)); };
      uint i = get_global_id(0);
      out[i] = min(root(Mirror<uint>(cells).exchange(i * i)), 6u);
      atomic_inc(count);
    })",
                                           standard);
  Words out(8);
  Words count(1);
  program.run("k", {.global = {8}, .local = {8}}, out, count);
  CHECK(out == Words{6, 6, 5, 4, 3, 2, 1, 0});
  CHECK(count[0] == 8);
}

TEST_CASE("constructors of program-scope objects may loop and call builtins, and run once, in order") {
  const TestDevice device = GENERATE(everyDevice());
  const TestProgram program = device.build(R"(
    global uint made = 10;
    struct Numbered {
      Numbered() : number(popcount(made) + 100 * made), self(this) { ++made; }
      ~Numbered() {}
      uint number;
      Numbered* self;
    };
    Numbered row[3];
    Numbered last;
    kernel void k(global uint* out) {
      static Numbered late;
      out[0] = row[0].number, out[1] = row[2].self->number, out[2] = last.number, out[3] = late.number;
    })",
                                           "-cl-std=CLC++2021");
  CHECK(queryText(clGetProgramInfo, program.handle(), CL_PROGRAM_KERNEL_NAMES) == "k");
  for (int launch = 0; launch < 2; ++launch) {
    Words out(4);
    program.run("k", {}, out);
    CHECK(out == Words{1002, 1202, 1303, 1403});
  }
}

TEST_CASE("a program-scope list can be linked through generic pointers") {
  const TestDevice device = GENERATE(everyDevice());
  Words out(1);
  device
      .build(R"(
    const struct Node { const struct Node* next; uint value; } ring[3] = {{ring + 1, 1}, {ring + 2, 2}, {ring, 3}};
    kernel void k(global uint* out) { *out = ring[1].next->next->value; })",
             "-cl-std=CL2.0")
      .run("k", {}, out);
  CHECK(out[0] == 1);
}

TEST_CASE("every kind of dynamic initialiser runs by its priority, and sees variables that refer to themselves") {
  const TestDevice device = GENERATE(everyDevice());
  Words out(6);
  device
      .build(R"(
    struct Node { Node* next; uint value; } node = {&node, 7};
    struct Fixed { constant Fixed* next; uint value; };
    constant Fixed fixed = {&fixed, 9};
    uint counter = 0;
    uint next() { return node.next->value + popcount(counter); }
    struct Counted { Counted() : value(++counter) {} uint value; };
    Counted second __attribute__((init_priority(300))), first __attribute__((init_priority(200)));
    inline uint inlined = next();
    template <class T> struct Holder { static uint member; };
    template <class T> uint Holder<T>::member = next();
    kernel void k(global uint* out) {
      if (out[0] != 0) printf("%u", out[0]);
      constant Fixed* link = &fixed;
      for (uint step = out[0]; step < 2; ++step) link = link->next;
      out[0] = first.value, out[1] = second.value, out[2] = inlined, out[3] = Holder<int>::member, out[4] = link->value;
    })",
             "-cl-std=CLC++2021")
      .run("k", {}, out);
  CHECK(out == Words{1, 2, 8, 8, 9, 0});
}

TEST_CASE("a copy of a variable has what was stored through a pointer to it") {
  const TestDevice device = GENERATE(everyDevice());
  Words out(2);
  device
      .build(
          "kernel void k(global uint* out) { long x = 0, *p = &x; *p = 5; __builtin_memcpy(out, (private char*)p, 8); "
          "}",
          "-cl-std=CL3.0")
      .run("k", {}, out);
  CHECK(out == Words{5, 0});
}

TEST_CASE("a barrier works in code for the debugger") {
  const TestDevice device = GENERATE(everyDevice());
  Words out(2);
  device
      .build(R"(
    kernel void k(global uint* out) {
      local uint ids[2];
      uint id = get_local_id(0);
      ids[id] = id + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = ids[1 - id];
    })",
             "-g")
      .run("k", {.global = {2}, .local = {2}}, out);
  CHECK(out == Words{2, 1});
}

TEST_CASE("a function of the host process is not a definition") {
  const TestDevice device = GENERATE(everyDevice());
  const BuildOutcome outcome = device.tryBuild("int rand(void); kernel void k(global int* out) { *out = rand(); }");
  CHECK(outcome.status == CL_BUILD_PROGRAM_FAILURE);
  CHECK_THAT(outcome.log, Catch::Matchers::ContainsSubstring("rand"));
}

}  // namespace
}  // namespace tuff::test
