#include "support/trace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <locale>
#include <map>
#include <mutex>
#include <vector>

#include "support/clock.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

namespace tuff {
namespace {

constexpr std::string_view ending = "\n]\n";
/// Tracks of our own are shown as threads, with numbers that no real one has.
constexpr uint32_t firstRowId = 1U << 30;

bool isUtf8(std::string_view text) {
  const auto& decoder = std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* start = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  return std::cmp_equal(decoder.length(state, start, start + text.size(), text.size()), text.size());
}

/// Text that is not valid UTF-8 is taken for Latin-1.
std::string jsonString(std::string_view text) {
  const unsigned char lastPlain = isUtf8(text) ? 0xff : '~';
  std::string json = "\"";
  for (const unsigned char character : text)
    json += character < ' ' || character > lastPlain || character == '"' || character == '\\'
                ? fmt::format("\\u{:04x}", character)
                : std::string(1, character);
  return json + '"';
}

std::string microseconds(uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

/// The file is whole JSON after each event, so nothing is lost however the process ends.
class TraceFile {
 public:
  explicit TraceFile(const char* path) : file_(open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666)) {
    // An application may start another, which inherits the setting and must leave the first one's trace alone.
    if (!file_ || flock(file_.get(), LOCK_EX | LOCK_NB) != 0 || ftruncate(file_.get(), 0) != 0) {
      const char* reason = errno == EWOULDBLOCK ? "another process is writing it" : std::strerror(errno);
      writeLog("TUFF_TRACE: cannot write {}: {}", fmt::make_format_args(path, reason));
      file_ = FileDescriptor();
    }
    addName("process_name", 0, program_invocation_short_name);
  }

  void addToThread(std::string_view name, uint64_t start, uint64_t end) {
    if (getpid() != process_) return;
    const std::lock_guard held(mutex_);
    addSpan(gettid(), name, start, end, {});
  }

  void addToTrack(const std::string& track, std::string_view name, uint64_t start, uint64_t end,
                  std::span<const TraceDetail> details) {
    if (getpid() != process_) return;
    const std::lock_guard held(mutex_);
    std::vector<Row>& rows = tracks_[track];
    auto row = std::ranges::find_if(rows, [&](const Row& candidate) { return candidate.end <= start; });
    if (row == rows.end()) {
      row = rows.insert(row, {nextRowId_++});
      addName("thread_name", row->id, track);
    }
    row->end = end;
    addSpan(row->id, name, start, end, details);
  }

 private:
  struct Row {
    uint32_t id = 0;
    uint64_t end = 0;
  };

  void addName(std::string_view kind, uint32_t thread, std::string_view name) {
    add(fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"{}","args":{{"name":{}}}}})", process_, thread, kind,
                    jsonString(name)));
  }

  void addSpan(uint32_t thread, std::string_view name, uint64_t start, uint64_t end,
               std::span<const TraceDetail> details) {
    std::string members;
    for (const auto& [key, value] : details)
      members += fmt::format("{}{}:{}", members.empty() ? "" : ",", jsonString(key), jsonString(value));
    add(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"name":{},"ts":{},"dur":{},"args":{{{}}}}})", process_, thread,
                    jsonString(name), microseconds(start), microseconds(end - start), members));
  }

  void add(std::string_view event) {
    const std::string text = fmt::format("{}\n{}{}", position_ == 0 ? '[' : ',', event, ending);
    if (!file_ || !mayWrite(position_ + text.size())) return;
    if (pwrite(file_.get(), text.data(), text.size(), position_) == std::ssize(text))
      position_ += text.size() - ending.size();
  }

  FileDescriptor file_;
  const pid_t process_ = getpid();  ///< The child of a fork writes nothing.
  std::mutex mutex_;
  off_t position_ = 0;
  std::map<std::string, std::vector<Row>> tracks_;
  uint32_t nextRowId_ = firstRowId;
};

TraceFile* traceFile() {
  static TraceFile* const file = setting("TUFF_TRACE") != nullptr ? new TraceFile(setting("TUFF_TRACE")) : nullptr;
  return file;
}

}  // namespace

bool traceIsOn() { return traceFile() != nullptr; }

void traceOnTrack(const std::string& track, std::string_view name, uint64_t start, uint64_t end,
                  std::span<const TraceDetail> details) {
  traceFile()->addToTrack(track, name, start, end, details);
}

TraceSpan::TraceSpan(std::string_view activity, std::string_view subject)
    : activity_(activity), subject_(subject), start_(traceIsOn() ? hostNanoseconds() : 0) {}

TraceSpan::~TraceSpan() {
  if (start_ == 0) return;
  try {
    traceFile()->addToThread(fmt::format("{}{}{}", activity_, subject_.empty() ? "" : " ", subject_), start_,
                             hostNanoseconds());
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the span is lost, and nothing else.
  }
}

}  // namespace tuff
