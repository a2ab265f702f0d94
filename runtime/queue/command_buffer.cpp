#include "runtime/queue/command_buffer.hpp"

#include <algorithm>

namespace tuff {

cl_sync_point_khr CommandBuffer::record(Step step) {
  steps_.push_back(std::move(step));
  return steps_.size();
}

bool CommandBuffer::isExecutable() const {
  return isFinalized_ && std::ranges::all_of(steps_, [](const Step& step) {
           const auto* launch = std::get_if<Ref<RecordedLaunch>>(&step);
           return !launch || (*launch)->state.arguments->hasAllArguments();
         });
}

void CommandBuffer::addTo(Job& job) const {
  job.reserveCommands(steps_.size());
  for (const Step& step : steps_) {
    if (const auto* launch = std::get_if<Ref<RecordedLaunch>>(&step)) {
      const RecordedLaunch::State& state = (*launch)->state;
      state.arguments->addLaunch(job, state.range);
    } else {
      job.append(*std::get<std::unique_ptr<Job>>(step));
    }
  }
}

}  // namespace tuff
