#include "runtime/program/program.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstring>

#include "compiler/client/options.hpp"
#include "runtime/background.hpp"
#include "runtime/error_code.hpp"
#include "runtime/platform/features.hpp"
#include "runtime/program/executable.hpp"
#include "support/trace.hpp"

namespace tuff {
namespace {

/// Wrong options are an error of the call even if the build goes on in the background.
CompileOptions checkCompileOptions(std::string_view options, cl_int code) {
  return parseCompileOptions(splitOptions(options, code), code);
}

void requireRounding(const Capabilities& device, const CodeSettings& settings) {
  require(!settings.correctlyRoundedDivideAndSqrt || (device.singleConfig & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
          CL_BUILD_PROGRAM_FAILURE, "error: the device cannot do what -cl-fp32-correctly-rounded-divide-sqrt asks");
}

}  // namespace

Program::Program(Context& context, Input input)
    : context_(context), input_(std::move(input)), builds_(context.slotCount()) {
  if (input_.origin == Origin::Spirv) settableConstants_ = inspectSpirv(input_.spirv);
  for (Slot slot = 0; slot < input_.binaries.size(); ++slot) builds_[slot].binary = input_.binaries[slot];
}

Program::~Program() = default;

void Program::setSpecializationConstant(uint32_t id, ByteView value) {
  const auto known = std::ranges::find(settableConstants_, id, &SpecializationConstantInfo::id);
  require(known != settableConstants_.end(), CL_INVALID_SPEC_ID, "the module has no specialization constant {}", id);
  SpecializationConstant constant{.id = id};
  require(value.size() == known->size && value.size() <= sizeof constant.value, CL_INVALID_VALUE,
          "specialization constant {} has {} bytes, not {}", id, known->size, value.size());
  std::memcpy(&constant.value, value.data(), value.size());

  const std::lock_guard lock(mutex_);
  std::erase_if(constants_, [&](const SpecializationConstant& earlier) { return earlier.id == id; });
  constants_.push_back(constant);
}

Program::Step Program::translation(BuildGoal goal, const CodeSettings& settings, std::vector<EmbeddedHeader> headers) {
  if (input_.origin == Origin::Source) {
    return [this, goal, settings, headers = std::move(headers)](Slot slot, std::string_view options,
                                                                const LanguageSupport& language) {
      requireRounding(context_->device(slot).capabilities(), settings);
      return buildSource(input_.source, headers, options, language, goal);
    };
  }
  const std::lock_guard lock(mutex_);
  return [this, goal, settings, constants = constants_](Slot slot, std::string_view options,
                                                        const LanguageSupport& language) {
    requireRounding(context_->device(slot).capabilities(), settings);
    return buildSpirv(input_.spirv, constants, options, language, goal);
  };
}

void Program::build(const Request& request) {
  require(input_.origin != Origin::Link, CL_INVALID_OPERATION, "a program from clLinkProgram cannot be built again");
  const CodeSettings settings = checkCompileOptions(request.options, CL_INVALID_BUILD_OPTIONS).settings;
  if (input_.origin != Origin::Binary) {
    return run(request, CL_BUILD_PROGRAM_FAILURE, translation(BuildGoal::Executable, settings, {}));
  }
  run(request, CL_BUILD_PROGRAM_FAILURE, [this](Slot slot, std::string_view, const auto&) {
    const SharedBinary& binary = input_.binaries[slot];
    if (binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return BuildResult{.binary = binary};
    return linkBinaries({&binary, 1}, "");
  });
}

void Program::compile(const Request& request, std::vector<EmbeddedHeader> headers) {
  const bool isSpir = input_.origin == Origin::Binary && std::ranges::all_of(request.slots, [&](Slot slot) {
                        return input_.binaries[slot]->type == CL_PROGRAM_BINARY_TYPE_INTERMEDIATE;
                      });
  require(input_.origin == Origin::Source || input_.origin == Origin::Spirv || isSpir, CL_INVALID_OPERATION,
          "the program has neither source, SPIR-V nor SPIR to compile");
  const CodeSettings settings = checkCompileOptions(request.options, CL_INVALID_COMPILER_OPTIONS).settings;
  if (isSpir) {
    return run(request, CL_COMPILE_PROGRAM_FAILURE, [this](Slot slot, std::string_view, const auto&) {
      auto object = std::make_shared<ProgramBinary>(*input_.binaries[slot]);
      object->type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
      return BuildResult{.binary = std::move(object)};
    });
  }
  run(request, CL_COMPILE_PROGRAM_FAILURE, translation(BuildGoal::Object, settings, std::move(headers)));
}

void Program::link(const Request& request, std::vector<std::vector<SharedBinary>> inputs) {
  parseLinkOptions(request.options);
  run(request, CL_LINK_PROGRAM_FAILURE, [inputs = std::move(inputs)](Slot slot, std::string_view options, const auto&) {
    return linkBinaries(inputs[slot], options);
  });
}

void Program::markAsBuilding(const Request& request) {
  const auto lock = lockWhenIdle();
  require(kernelCount_ == 0, CL_INVALID_OPERATION, "the program cannot be built while it has kernel objects");
  std::vector<Build> builds = builds_;
  for (const Slot slot : request.slots) builds[slot] = {.status = CL_BUILD_IN_PROGRESS, .options = request.options};
  builds_.swap(builds);
  isBuilding_ = true;
}

void Program::run(const Request& request, cl_int failureCode, Step step) {
  if (request.callback) {
    // Once the program is marked, nothing may fail, or its users would wait for ever.
    std::function<void()> notify = [self = Ref(*this), request] { request.callback(self->handle(), request.userData); };
    std::function<void()> job = [this, request, failureCode, step = std::move(step),
                                 notify = std::move(notify)]() mutable {
      runOnEachDevice(request, failureCode, step);
      runInBackground(Lane::BuildCallbacks, std::move(notify));
    };
    markAsBuilding(request);
    return runInBackground(Lane::Builds, std::move(job));
  }
  markAsBuilding(request);
  const cl_int status = runOnEachDevice(request, failureCode, step);
  if (status == CL_SUCCESS) return;
  const auto failed =
      std::ranges::find_if(request.slots, [&](Slot slot) { return buildStatus(slot) == CL_BUILD_ERROR; });
  fail(status, "{}", failed == request.slots.end() ? "the build failed" : lastBuild(*failed).log);
}

cl_int Program::runOnEachDevice(const Request& request, cl_int failureCode, const Step& step) {
  cl_int status = CL_SUCCESS;
  for (const Slot slot : request.slots) {
    Build build{.status = CL_BUILD_ERROR};
    cl_int code = failureCode;
    try {
      build.options = request.options;
      Device& device = context_->backend(slot);
      const TraceSpan span("build for", device.capabilities().name);
      BuildResult result = step(slot, request.options, languageSupport(device.capabilities()));
      build.log = std::move(result.log);
      if (result.binary && result.binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        build.executable = std::make_shared<Executable>(device, result.binary);
      }
      build.binary = std::move(result.binary);
    } catch (const std::exception& failure) {
      if (errorCodeOf(failure) != CL_BUILD_PROGRAM_FAILURE) code = errorCodeOf(failure);
      if (code != CL_OUT_OF_HOST_MEMORY) build.log = failure.what();
    }
    if (build.binary) build.status = CL_BUILD_SUCCESS;
    if (!build.binary && status == CL_SUCCESS) status = code;
    const std::lock_guard lock(mutex_);
    builds_[slot] = std::move(build);
  }
  const std::lock_guard lock(mutex_);
  isBuilding_ = false;
  becameIdle_.notify_all();
  return status;
}

std::unique_lock<std::mutex> Program::lockWhenIdle() const {
  std::unique_lock lock(mutex_);
  becameIdle_.wait(lock, [&] { return !isBuilding_; });
  return lock;
}

cl_build_status Program::buildStatus(Slot slot) const {
  const std::lock_guard lock(mutex_);
  return builds_[slot].status;
}

Program::Build Program::lastBuild(Slot slot) const {
  const auto lock = lockWhenIdle();
  return builds_[slot];
}

std::vector<std::shared_ptr<Executable>> Program::executables() const {
  const auto lock = lockWhenIdle();
  std::vector<std::shared_ptr<Executable>> executables(builds_.size());
  std::ranges::transform(builds_, executables.begin(), &Build::executable);
  require(std::ranges::count(executables, std::shared_ptr<Executable>()) < std::ssize(executables),
          CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
  return executables;
}

std::vector<std::string> Program::kernelNames() const {
  std::vector<std::shared_ptr<Executable>> built = executables();
  std::erase(built, nullptr);
  std::vector<std::string> names;
  for (const KernelInfo& kernel : built.front()->reflection().kernels) {
    const auto hasKernel = [&](const auto& executable) {
      const KernelInfo* namesake = executable->findKernel(kernel.name);
      return namesake && haveSameSignature(kernel, *namesake);
    };
    if (!built.front()->isHidden(kernel.name) && std::ranges::all_of(built, hasKernel)) names.push_back(kernel.name);
  }
  return names;
}

}  // namespace tuff
