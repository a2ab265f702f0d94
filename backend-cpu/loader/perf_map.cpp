#include "backend-cpu/loader/perf_map.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "support/file.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

namespace tuff::cpu {

void nameForPerf(const LoadedObject& object, std::string_view name) {
  static const bool isOn = isSwitchedOn("TUFF_PERF");
  if (!isOn) return;
  const ByteView code = object.section(".text");
  // Without the word before it, perf would overlook a name of one or two letters.
  std::string line = fmt::format("{:x} {:x} kernel {}", reinterpret_cast<uintptr_t>(code.data()), code.size(), name);
  std::ranges::replace(line, '\n', ' ');
  line += '\n';

  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const FileDescriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file || !mayWrite(lseek(file.get(), 0, SEEK_END) + line.size()) ||
      write(file.get(), line.data(), line.size()) < 0)
    log("cannot write {}", path);
}

}  // namespace tuff::cpu
