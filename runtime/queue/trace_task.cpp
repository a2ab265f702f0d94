#include "runtime/queue/trace_task.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>

#include "runtime/queue/queue.hpp"
#include "runtime/queue/task.hpp"
#include "support/trace.hpp"

namespace tuff {
namespace {

std::string_view nameOf(cl_command_type type) {
  // The core API numbers its commands without a gap.
  constexpr auto coreNames = std::to_array<std::string_view>({"kernel",
                                                              "task",
                                                              "native kernel",
                                                              "read buffer",
                                                              "write buffer",
                                                              "copy buffer",
                                                              "read image",
                                                              "write image",
                                                              "copy image",
                                                              "copy image to buffer",
                                                              "copy buffer to image",
                                                              "map buffer",
                                                              "map image",
                                                              "unmap",
                                                              "marker",
                                                              "acquire GL objects",
                                                              "release GL objects",
                                                              "read buffer rect",
                                                              "write buffer rect",
                                                              "copy buffer rect",
                                                              "user",
                                                              "barrier",
                                                              "migrate",
                                                              "fill buffer",
                                                              "fill image",
                                                              "SVM free",
                                                              "SVM copy",
                                                              "SVM fill",
                                                              "SVM map",
                                                              "SVM unmap",
                                                              "SVM migrate"});
  static_assert(CL_COMMAND_NDRANGE_KERNEL + coreNames.size() - 1 == CL_COMMAND_SVM_MIGRATE_MEM);
  if (type - CL_COMMAND_NDRANGE_KERNEL < coreNames.size()) return coreNames[type - CL_COMMAND_NDRANGE_KERNEL];
  switch (type) {
    case CL_COMMAND_COMMAND_BUFFER_KHR: return "command buffer";
    case CL_COMMAND_MEMCPY_INTEL:       return "USM copy";
    case CL_COMMAND_MEMFILL_INTEL:      return "USM fill";
    default:                            return "command";
  }
}

std::string describe(const Size3& size, uint32_t dimensions) {
  std::string text = std::to_string(size[0]);
  for (uint32_t dimension = 1; dimension < dimensions; ++dimension) text += fmt::format(" x {}", size[dimension]);
  return text;
}

uint64_t bytesMovedBy(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command)) return product(copy->extent);
  if (const auto* fill = std::get_if<Fill>(&command)) return product(fill->extent);
  return 0;
}

}  // namespace

void traceTask(const Task& task, std::span<const Command> commands, cl_int status) {
  const Task::Times& times = task.times();
  std::string_view name = nameOf(task.commandType());
  std::vector<TraceDetail> details{
      {"from enqueue to submission", fmt::format("{:.1f} us", (times.submitted - times.queued) * 1e-3)},
      {"from submission to start", fmt::format("{:.1f} us", (times.started - times.submitted) * 1e-3)}};
  if (status != CL_COMPLETE) details.emplace_back("error", std::to_string(status));

  const bool isKernel = task.commandType() == CL_COMMAND_NDRANGE_KERNEL || task.commandType() == CL_COMMAND_TASK;
  const auto first =
      std::ranges::find_if(commands, [](const Command& each) { return std::holds_alternative<Launch>(each); });
  if (isKernel && first != commands.end()) {
    const auto& launch = std::get<Launch>(*first);
    name = launch.info->name;
    details.emplace_back("global size", describe(launch.range.globalSize, launch.range.dimensions));
    details.emplace_back("local size", describe(launch.range.localSize, launch.range.dimensions));
  } else {
    uint64_t bytes = 0;
    for (const Command& command : commands) bytes += bytesMovedBy(command);
    details.emplace_back("bytes", std::to_string(bytes));
  }
  const Queue& queue = *task.queue();
  traceOnTrack(
      fmt::format("{}: queue {}", queue.device().capabilities().name, static_cast<const void*>(queue.handle())), name,
      times.started, times.ended, details);
}

}  // namespace tuff
