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
  // A launch that may enqueue others ends a job, since they come before the next step.
  std::vector<FamilyRun> families;
  std::vector<std::shared_ptr<Job>> laterJobs;
  Job* job = &task.job();
  job->reserveCommands(steps_.size());
  for (const Step& step : steps_) {
    const auto* launch = std::get_if<Ref<RecordedLaunch>>(&step);
    if (!launch) {
      job->append(*std::get<std::unique_ptr<Job>>(step));
    } else if (const RecordedLaunch::State& state = (*launch)->state; state.arguments->enqueuesOn(job->slot())) {
      families.push_back(addLaunchWithChildren(*job, *state.arguments, state.range));
      job = laterJobs.emplace_back(std::make_shared<Job>(context(), job->slot())).get();
    } else {
      state.arguments->addLaunch(*job, state.range);
    }
  }
  if (families.empty()) return;
  task.callOnHost([families = std::move(families), jobs = std::move(laterJobs)] {
    for (const FamilyRun& run : families) run();
    jobs.back()->runAndWait();
  });
}

}  // namespace tuff
