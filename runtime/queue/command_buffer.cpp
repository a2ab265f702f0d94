#include "runtime/queue/command_buffer.hpp"

#include <algorithm>

#include "runtime/queue/child_kernels.hpp"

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

void CommandBuffer::addTo(Task& task) const {
  // The steps are one job, unless the children of a launch must come between them, or they would hold too many printf
  // buffers at once.
  constexpr size_t maxPrintfBuffers = 2;
  std::vector<std::function<void()>> stages;
  std::vector<std::shared_ptr<Job>> laterJobs;
  Job* job = &task.job();
  const auto endJob = [&](std::function<void()> run) {
    stages.push_back(std::move(run));
    job = laterJobs.emplace_back(std::make_shared<Job>(context(), job->slot())).get();
  };

  job->reserveCommands(steps_.size());
  for (const Step& step : steps_) {
    const auto* launch = std::get_if<Ref<RecordedLaunch>>(&step);
    if (!launch) {
      job->append(*std::get<std::unique_ptr<Job>>(step));
    } else if (const RecordedLaunch::State& state = (*launch)->state; state.arguments->enqueuesOn(job->slot())) {
      endJob(addLaunchWithChildren(*job, *state.arguments, state.range));
    } else {
      state.arguments->addLaunch(*job, state.range);
      if (job->printfBufferCount() > maxPrintfBuffers) endJob([job] { job->runAndWait(); });
    }
  }
  if (stages.empty()) return;
  task.callOnHost([stages = std::move(stages), jobs = std::move(laterJobs)] {
    for (const auto& run : stages) run();
    jobs.back()->runAndWait();
  });
}

}  // namespace tuff
