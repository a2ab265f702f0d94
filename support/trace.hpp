// The timeline that TUFF_TRACE asks for, in the JSON trace format that Perfetto opens.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace tuff {

bool traceIsOn();

using TraceDetail = std::pair<std::string_view, std::string>;

/// Adds something that has just ended. Times are those of `hostNanoseconds`. Where spans overlap, a track gets more
/// rows.
void traceOnTrack(const std::string& track, std::string_view name, uint64_t start, uint64_t end,
                  std::span<const TraceDetail> details);

/// Shows its own lifetime on the track of the running thread. Both strings outlive it.
class TraceSpan {
 public:
  explicit TraceSpan(std::string_view activity, std::string_view subject = {});
  TraceSpan(const TraceSpan&) = delete;
  ~TraceSpan();

 private:
  std::string_view activity_;
  std::string_view subject_;
  uint64_t start_;
};

}  // namespace tuff
