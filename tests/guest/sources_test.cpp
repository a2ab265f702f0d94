// Sources as people save them.
#include <fstream>

#include "application.hpp"

namespace tuff::test {
namespace {

namespace fs = std::filesystem;

struct Habit {
  std::string start;
  std::string lineEnd = "\n";
  std::string comment;
  std::string folder = "plain";

  [[nodiscard]] std::string save(std::initializer_list<std::string> lines) const {
    std::string text = start;
    for (const std::string& line : lines) text += line + lineEnd;
    return text + "// " + comment;
  }
};

TEST_CASE("line ends, byte order marks, accents and odd folders change no result") {
  asApplication([] {
    const Habit habits[] = {{},
                            {.lineEnd = "\r\n"},
                            {.lineEnd = "\r"},
                            {.start = "\xEF\xBB\xBF", .lineEnd = "\r\n"},
                            {.comment = "caf\xC3\xA9 \xE2\x80\x94 \xF0\x9F\x98\x80"},
                            {.comment = "caf\xE9 \x97"},
                            {.folder = "My Documents (x86)/caf\xC3\xA9"},
                            {.folder = "-o 'it''s' $HOME;`x` & %d \\n=*\xE9"}};
    for (const TestDevice device : allDevices()) {
      for (const Habit& habit : habits) {
        const fs::path folder = applicationFolder() / habit.folder;
        fs::create_directories(folder);
        std::ofstream(folder / "sum.h") << habit.save({"#pragma once", "#define SUM(a, b) (a + \\", "  b)"});
        const std::string source =
            habit.save({"#include \"sum.h\"", "kernel void k(global int* out) { /* " + habit.comment + " */",
                        "  *out = SUM(40, __LINE__);", "}"});
        std::vector<cl_int> out(1);
        device.build(source, "-Werror -I \"" + folder.string() + '"').run("k", {}, out);
        REQUIRE(out[0] == 43);
      }
    }
  });
}

}  // namespace
}  // namespace tuff::test
