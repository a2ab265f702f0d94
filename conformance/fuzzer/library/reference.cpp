#include "conformance/fuzzer/library/reference.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>

#include "support/error.hpp"

namespace tuff::differential {
namespace {

/// Matches `workItem` in reference_builtins.cl.
struct WorkItem {
  size_t dimensions;
  Sizes offset, globalSize, enqueuedSize, groupCount, group, localSize, local;
  void (*barrier)();
};

using Kernel = void (*)(uint32_t* out, const uint32_t* in, uint32_t* counters, uint32_t a, uint32_t b, uint32_t* tile);

size_t volume(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

/// One pass over a launch, forwards or backwards.
class Pass {
 public:
  Pass(Kernel kernel, WorkItem& item, const Trial& trial, bool isBackwards)
      : kernel_(kernel), item_(item), trial_(trial), isBackwards_(isBackwards), memory_(trial) {}

  Memory run() {
    current = this;
    const Shape& shape = trial_.shape;
    item_ = {shape.dimensions, shape.offset, shape.global, shape.local};
    item_.barrier = [] { swapcontext(&current->running_->context, &current->scheduler_); };
    for (int axis = 0; axis < 3; ++axis) item_.groupCount[axis] = (shape.global[axis] - 1) / shape.local[axis] + 1;
    for (size_t turn = 0; turn < volume(item_.groupCount); ++turn) runGroup(coordinates(turn, item_.groupCount));
    return std::move(memory_);
  }

 private:
  static constexpr size_t stackSize = 256 << 10;

  struct Coroutine {
    ucontext_t context{};
    std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stackSize);
  };

  [[nodiscard]] Sizes coordinates(size_t turn, const Sizes& sizes) const {
    const size_t number = isBackwards_ ? volume(sizes) - 1 - turn : turn;
    return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
  }

  void runGroup(const Sizes& group) {
    item_.group = group;
    for (int axis = 0; axis < 3; ++axis) {
      const size_t enqueued = item_.enqueuedSize[axis];
      item_.localSize[axis] = std::min(enqueued, item_.globalSize[axis] - group[axis] * enqueued);
    }
    const size_t count = volume(item_.localSize);
    tile_.assign(count, isBackwards_ ? 0xBAD : 0xF00D);
    if (coroutines.size() < count) coroutines.resize(count);
    for (size_t turn = 0; turn < count; ++turn) start(coroutines[turn]);

    for (returnedCount_ = 0; returnedCount_ < count;) {
      require(returnedCount_ == 0, CL_INVALID_KERNEL, "only some work-items of a group reach a barrier");
      for (size_t turn = 0; turn < count; ++turn) {
        item_.local = coordinates(turn, item_.localSize);
        running_ = &coroutines[turn];
        swapcontext(&scheduler_, &running_->context);
      }
    }
  }

  void start(Coroutine& coroutine) {
    getcontext(&coroutine.context);
    coroutine.context.uc_stack = {.ss_sp = coroutine.stack.get(), .ss_size = stackSize};
    coroutine.context.uc_link = &scheduler_;
    makecontext(&coroutine.context, [] { current->runItem(); }, 0);
  }

  void runItem() {
    kernel_(memory_.out.data(), memory_.in.data(), memory_.counters.data(), trial_.a, trial_.b, tile_.data());
    ++returnedCount_;
  }

  static inline Pass* current = nullptr;
  static std::vector<Coroutine> coroutines;

  Kernel kernel_;
  WorkItem& item_;
  const Trial& trial_;
  bool isBackwards_;
  Memory memory_;
  Words tile_;
  ucontext_t scheduler_{};
  Coroutine* running_ = nullptr;
  size_t returnedCount_ = 0;
};

std::vector<Pass::Coroutine> Pass::coroutines;

/// Returns whether the command succeeded. Its messages go to the file `log`.
bool runCommand(std::vector<const char*> arguments, const std::string& log) {
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return error == 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

Reference::Reference(std::string_view source) {
  std::string folder = std::filesystem::temp_directory_path() / "tuff-reference-XXXXXX";
  require(mkdtemp(folder.data()) != nullptr, CL_OUT_OF_RESOURCES, "{} cannot be created", folder);
  const std::string input = folder + "/kernels.cl";
  const std::string output = folder + "/kernels.so";
  const std::string log = folder + "/log";
  std::ofstream(input) << source;
  const bool isBuilt = runCommand(
      {TUFF_CLANG, "-cl-std=CL2.0", "-cl-no-stdinc", "-include", TUFF_REFERENCE_BUILTINS, "-O0", "-w",
       "-ffp-contract=off", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld", input.c_str(), "-o", output.c_str()},
      log);
  library_ = isBuilt ? dlopen(output.c_str(), RTLD_NOW) : nullptr;
  std::ifstream logFile(log);
  const std::string messages = isBuilt && !library_ ? dlerror() : std::string(std::istreambuf_iterator(logFile), {});
  std::filesystem::remove_all(folder);
  require(library_ != nullptr, CL_BUILD_PROGRAM_FAILURE, "the host's build failed: {}", messages);
}

Reference::~Reference() { dlclose(library_); }

Memory Reference::run(const Trial& trial) const {
  const auto kernel = reinterpret_cast<Kernel>(dlsym(library_, trial.kernel.c_str()));
  require(kernel != nullptr, CL_INVALID_KERNEL_NAME, "there is no kernel {}", trial.kernel);
  WorkItem& item = *static_cast<WorkItem*>(dlsym(library_, "workItem"));
  Memory forwards = Pass(kernel, item, trial, false).run();
  const std::string race = difference(Pass(kernel, item, trial, true).run(), forwards);
  require(race.empty(), CL_INVALID_KERNEL, "the result of {} depends on the order of its work-items: {}",
          describe(trial), race);
  return forwards;
}

}  // namespace tuff::differential
