#include "backend-cpu/inspect/inspected_kernel.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "backend-cpu/inspect/checked_run.hpp"
#include "backend-cpu/loader/debugger_registration.hpp"
#include "backend-cpu/loader/perf_map.hpp"
#include "backend-cpu/variants/partition.hpp"
#include "backend-cpu/variants/variant_store.hpp"
#include "support/serialize.hpp"
#include "support/settings.hpp"

namespace tuff::cpu {
namespace {

class InspectedKernel final : public TieredKernel {
 public:
  InspectedKernel(SharedBinary program, const KernelInfo& kernel, VariantRequest request, unsigned threadCount)
      : program_(std::move(program)), kernel_(kernel), request_(std::move(request)), threadCount_(threadCount) {}

  Size3 chooseLocalSize(const NDRange& range) override {
    return suggestLocalSize(range.globalSize, kernel_.needsUniformWorkGroups, threadCount_);
  }

  void prepare(const Launch& /*launch*/) override {
    const std::lock_guard held(mutex_);
    if (object_) return;
    code_ = deserialize<VariantCode>(generateCode(*program_, kernel_, Backend::Cpu, serialize(request_)));
    object_.emplace(code_.object, entryName, findCheckRoutine);
    nameForPerf(*object_, kernel_.name);
    if (request_.inspection == Inspection::Debugger) registration_.emplace(std::move(code_.object), *object_);
  }

  LaunchPlan plan(const Launch& launch) override {
    const NDRange& range = launch.range;
    const bool checks = request_.inspection == Inspection::Checks;
    // Groups that wait for each other must stay apart, so that they can run on different threads.
    const Size3 localSize = checks && !kernel_.observesWorkGroups && !code_.profile.mayWait
                                ? suggestLocalSize(range.globalSize, false, threadCount_)
                                : range.localSize;
    LaunchPlan plan{.entry = checks ? enterChecked : entry(),
                    .arguments = checks ? reinterpret_cast<const std::byte*>(&launch) : nullptr,
                    .geometry = geometryOf(launch, localSize)};
    plan.taskCount = product(plan.geometry.groupCount);
    plan.scratchSize = code_.scratch.size(code_.gang, localSize, launch.dynamicLocalSize);
    plan.wantsTime = checks && !code_.profile.mayWait;
    if (const double perItem = nanosecondsPerItem_; perItem > 0)
      plan.expectedNanoseconds = perItem * product(range.globalSize);
    return plan;
  }

  void record(const LaunchPlan& plan, uint64_t nanoseconds) override {
    nanosecondsPerItem_ = static_cast<double>(nanoseconds) / product(plan.geometry.globalSize);
  }

 private:
  [[nodiscard]] Entry entry() const { return reinterpret_cast<Entry>(object_->entry()); }

  /// An Entry that takes the launch itself in place of its argument block.
  static void enterChecked(const Geometry* geometry, const std::byte* arguments, std::byte* scratch, uint64_t first,
                           uint64_t end) {
    const auto& launch = *reinterpret_cast<const Launch*>(arguments);
    const auto& self = static_cast<const InspectedKernel&>(*launch.kernel);
    runChecked(self.entry(), launch, *geometry,
               {scratch, self.code_.scratch.localVariableBytes + launch.dynamicLocalSize}, first, end);
  }

  const SharedBinary program_;
  const KernelInfo& kernel_;
  const VariantRequest request_;
  const unsigned threadCount_;
  std::atomic<double> nanosecondsPerItem_ = 0;  ///< Of the latest launch that was timed.
  std::mutex mutex_;
  VariantCode code_;
  std::optional<LoadedObject> object_;
  std::optional<DebuggerRegistration> registration_;
};

}  // namespace

std::unique_ptr<TieredKernel> createInspectedKernel(const SharedBinary& program, const KernelInfo& kernel,
                                                    const Processor& processor, unsigned threadCount) {
  const auto wantsDebugger = [](const ProgramUnit& unit) { return unit.settings.debugInformation; };
  if (!checkingIsOn() && std::ranges::none_of(program->units, wantsDebugger)) return nullptr;
  const VariantRequest request{.processor = processor,
                               .effort = checkingIsOn() ? Effort::Quick : Effort::Scalar,
                               .inspection = checkingIsOn() ? Inspection::Checks : Inspection::Debugger};
  return std::make_unique<InspectedKernel>(program, kernel, request, threadCount);
}

}  // namespace tuff::cpu
