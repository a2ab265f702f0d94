// gdb, perf, the timeline, dumps and the report, each used from outside on a sample application.
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <array>
#include "tests/support/test_device.hpp"

namespace tuff::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* sampleSource = R"(constant int offsets[2] = {100, 200};
int scale(int value, int factor) {
  int product = value * factor;
  return product;
}
kernel void mirror(global int* out, local int* spare, int factor) {
  local int tile[4];
  int id = get_global_id(0);
  float2 halves = (float2)(id, -id) / 2;
  tile[id % 4] = scale(id, factor);
  barrier(CLK_LOCAL_MEM_FENCE);
  int mirrored = tile[3 - id % 4];
  out[id] = mirrored + offsets[id / 4] + halves.x;
}
)";

/// Runs shell commands in an empty folder, and returns all that they print. There, `"$APP" sample` runs the sample
/// application.
std::string run(const std::string& folderName, const std::string& command) {
  const std::filesystem::path folder = std::filesystem::path(TUFF_TEST_FOLDER) / folderName;
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "command.sh") << command;
  setenv("FOLDER", folder.c_str(), 1);
  setenv("APP", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
  setenv("TUFFC", TUFFC, 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the tools are tested as a user runs them.
  const int status = std::system(R"(cd "$FOLDER" && env -u TUFF_CHECK sh -e command.sh >output 2>&1)");
  std::ostringstream output;
  output << std::ifstream(folder / "output").rdbuf();
  INFO(output.str());
  REQUIRE(status == 0);
  return output.str();
}

void checkInOrder(const std::string& text, std::initializer_list<const char*> parts) {
  INFO(text);
  size_t position = 0;
  for (const char* part : parts) {
    INFO(part);
    position = text.find(part, position);
    REQUIRE(position != std::string::npos);
  }
}

}  // namespace

TEST_CASE("sample", "[.]") {
  const TestDevice device = GENERATE(everyDevice());
  const char* options = std::getenv("OPTIONS");
  std::vector<cl_int> out(8);
  device.build(sampleSource, options != nullptr ? options : "")
      .run("mirror", {.global = {8}, .local = {4}}, out, Local{16}, 10);
  CHECK(out == std::vector{130, 120, 111, 101, 272, 262, 253, 243});
}

TEST_CASE("unaligned", "[.]") {
  const TestDevice device = cpuDevice();
  alignas(64) std::array<cl_float, 17> host{};
  const auto buffer = create(clCreateBuffer, device.context(), CL_MEM_USE_HOST_PTR, 64, &host[1]);
  device.build("kernel void k(global float16* v) { *v += 1; }", "-g").run("k", {}, buffer);
  CHECK(device.read<cl_float>(buffer) == std::vector<cl_float>(16, 1));
}

TEST_CASE("with -g a kernel gives the same results on every device") { run("debug", R"(OPTIONS=-g "$APP" sample)"); }

TEST_CASE("with -g vectors can lie in the application's memory where only their scalars are aligned") {
  const std::string output = run("unaligned", R"(TUFF_DEVICES=cpu "$APP" unaligned)");
  CHECK_THAT(output, ContainsSubstring("All tests passed"));
}

TEST_CASE("gdb stops at a kernel's line and shows its variables and the work-item") {
  const std::string output = run("gdb", R"(command -v gdb
cat >script <<'END'
set breakpoint pending on
break source.cl:4 if __global_id[0] == 6
run
backtrace 2
print product
delete
break source.cl:12 if id == 6
continue
next
print mirrored
print halves
print tile
print offsets
print factor
print __local_id
print __group_id
print out[5]
delete
continue
END
OPTIONS=-g TUFF_DEVICES=cpu gdb -nx -batch -x script --args "$APP" sample)");
  checkInOrder(output,
               {"scale (value=6, factor=10)", "return product;", "#1 ", "mirror (out=", "source.cl:10", "$1 = 60",
                "out[id] = mirrored", "$2 = 50", "$3 = {3, -3}", "$4 = {40, 50, 60, 70}", "$5 = {100, 200}", "$6 = 10",
                "$7 = {2, 0, 0}", "$8 = {1, 0, 0}", "$9 = 262", "All tests passed"});
}

TEST_CASE("TUFF_PERF lists kernels where perf looks for them") {
  const std::string output = run("perf", R"(TUFF_PERF=1 TUFF_DEVICES=cpu "$APP" sample &
map=/tmp/perf-$!.map
wait
trap 'rm "$map"' EXIT
grep -E '^[0-9a-f]{8,} [1-9a-f][0-9a-f]+ kernel mirror$' "$map")");
  CHECK_THAT(output, ContainsSubstring(" mirror\n"));
}

TEST_CASE("TUFF_TRACE writes JSON with the builds, and each device's commands in order") {
  const std::string output = run("trace", R"(TUFF_TRACE='a "trace".json' TUFF_CACHE_SIZE=0 "$APP" sample
python3 - <<'END'
import json
events = json.load(open('a "trace".json'))
spans = [event for event in events if event["ph"] == "X"]
queues = [event["tid"] for event in events if event["name"] == "thread_name"]
assert any(span["name"].startswith("build for ") for span in spans)
assert any(span["name"] == "generate code for mirror" for span in spans)
for queue in queues:
    kernel, read = [span for span in spans if span["tid"] == queue]
    assert kernel["dur"] > 0 and kernel["ts"] + kernel["dur"] <= read["ts"]
    print(kernel["name"], kernel["args"]["global size"], read["name"], read["args"]["bytes"])
print(len(queues), "queues")
END)");
  checkInOrder(output, {"mirror 8 read buffer 32"});
  CHECK_THAT(output, ContainsSubstring("\n" + std::to_string(allDevices().size()) + " queues"));
}

TEST_CASE("TUFF_TRACE keeps names in UTF-8, and takes others for Latin-1") {
  run("trace-names", R"sh(for name in 'gr\303\266\303\237e' 'gr\366\337e'; do
  ln -s "$APP" "$(printf "$name")"
  TUFF_TRACE=trace.json TUFF_DEVICES=cpu "./$(printf "$name")" sample
  python3 -c 'import json; assert json.load(open("trace.json", "rb"))[0]["args"]["name"] == "gr\xf6\xdfe"'
done)sh");
}

TEST_CASE("a trace that cannot be written is reported, and the application goes on") {
  checkInOrder(run("no-trace", R"(TUFF_TRACE=missing/trace.json "$APP" sample)"),
               {"cannot write missing/trace.json: No such file", "All tests passed"});
}

TEST_CASE("TUFF_DUMP takes its folder's name literally") {
  run("dump-percent", R"(TUFF_DUMP=100% TUFF_DEVICES=cpu "$APP" sample
cat 100%/mirror.*.txt)");
}

TEST_CASE("a dump that is too large to write does not fail the launch") {
  run("dump-limit", R"(ulimit -f 2
TUFF_DUMP=dump TUFF_DEVICES=cpu "$APP" sample)");
}

TEST_CASE("TUFF_DUMP writes code and a report, even of a kernel that has been cached") {
  checkInOrder(run("dump", R"(export TUFF_DEVICES=cpu
"$APP" sample
TUFF_DUMP=new/folder "$APP" sample
test -s new/folder/mirror.*.ll
test -s new/folder/mirror.*.s
cat new/folder/mirror.*.txt)"),
               {"kernel 'mirror': vectorised", "<source>:13:", "global store: contiguous"});
}

TEST_CASE("namesakes", "[.]") {
  const TestDevice device = cpuDevice();
  std::vector<cl_int> out(1);
  for (const char* options : {"-DVALUE=12345", "-DVALUE=54321"})
    device.build("kernel void k(global int* out) { *out = VALUE; }", options).run("k", {}, out);
}

TEST_CASE("TUFF_DUMP keeps kernels of the same name apart") {
  run("dump-namesakes", R"(TUFF_DUMP=dump TUFF_DEVICES=cpu "$APP" namesakes
grep -q 'i32 12345' dump/k.*.ll
grep -q 'i32 54321' dump/k.*.ll)");
}

TEST_CASE("SPIR-V with debug information can be loaded, and keeps its lines") {
  checkInOrder(run("spirv", R"(cat >k.cl <<'END'
typedef struct Node { global struct Node* next; int value; } Node;
kernel void k(global Node* nodes, read_only image2d_t image) {
  nodes[get_global_id(0)].value = get_image_width(image);
}
END
"$TUFFC" -g --emit=spirv k.cl
"$TUFFC" --report k.spv)"),
               {"k.cl:3:", "global store: strided by 16 bytes"});
}

TEST_CASE("tuffc --report tells by line how accesses and branches are vectorised") {
  const std::string output = run("report", R"(cat >k.cl <<'END'
kernel void k(global float* out, global const float* in, global const int* index, int n) {
  size_t id = get_global_id(0);
  float sum = in[id];
  sum += in[2 * id];
  sum += in[index[id]];
  for (int i = 0; i < n; ++i)
    sum += sqrt(in[i] + sum);
  while (sum > 100)
    sum = sqrt(sum);
  if (sum > 0)
    out[1000 * id] = sum;
}
END
"$TUFFC" --report k.cl | sed -E 's/:[0-9]+: /: /')");
  checkInOrder(output,
               {"kernel 'k': vectorised across work-items", "k.cl:3: global load: contiguous",
                "k.cl:4: global load: strided by 8 bytes", "k.cl:5: global load: gather", "k.cl:6: loop exit: uniform",
                "k.cl:7: global load: one address for all lanes", "k.cl:8: loop exit: divergent",
                "k.cl:10: branch: divergent", "k.cl:11: global store: scatter, lanes 4000 bytes apart"});
}

}  // namespace tuff::test
