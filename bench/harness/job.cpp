#include "bench/harness/job.hpp"

#include <deque>

#include "bench/harness/session.hpp"

namespace bench {
namespace {

struct Allocation {
  cl::Buffer buffer;
  cl::Image2D image;
  std::array<size_t, 3> region;
  std::vector<std::byte> initial;
};

struct Launch {
  std::string name;
  std::vector<Argument> arguments;
  cl::Kernel kernel;
};

cl::NDRange toNDRange(const Range& range) {
  switch (range.size()) {
    case 0:  return cl::NullRange;
    case 1:  return {range[0]};
    case 2:  return {range[0], range[1]};
    default: return {range[0], range[1], range[2]};
  }
}

}  // namespace

struct Job::State {
  std::string source;
  std::string options;
  std::map<cl_mem, Allocation> allocations;
  std::deque<Launch> launches;  ///< Steps refer to its elements, which must not move.
  std::vector<std::function<void()>> steps;
};

Job::Job(Session& session, std::string source, bool small)
    : session_(session), small_(small), state_(std::make_unique<State>(State{.source = std::move(source)})) {}

Job::~Job() = default;

void Job::needs(const std::string& feature) const {
  std::string offered = " " + session_.device.getInfo<CL_DEVICE_EXTENSIONS>() + " ";
  for (const cl_name_version& entry : session_.device.getInfo<CL_DEVICE_OPENCL_C_FEATURES>())
    offered.append(entry.name).append(" ");
  if (!offered.contains(" " + feature + " ")) throw Unsupported("the device lacks " + feature);
}

void Job::buildOptions(std::string options) { state_->options = std::move(options); }

cl_mem Job::createBuffer(std::span<const std::byte> initial) {
  Allocation allocation{.initial = {initial.begin(), initial.end()}};
  allocation.buffer = {session_.context, CL_MEM_COPY_HOST_PTR, initial.size(), allocation.initial.data()};
  cl_mem handle = allocation.buffer();
  state_->allocations[handle] = std::move(allocation);
  return handle;
}

cl_mem Job::createImage(cl_image_format format, size_t width, size_t height, std::span<const std::byte> initial) {
  needs("__opencl_c_images");
  Allocation allocation{.region = {width, height, 1}, .initial = {initial.begin(), initial.end()}};
  const cl::ImageFormat pixel(format.image_channel_order, format.image_channel_data_type);
  allocation.image = {session_.context, CL_MEM_COPY_HOST_PTR, pixel, width, height, 0, allocation.initial.data()};
  cl_mem handle = allocation.image();
  state_->allocations[handle] = std::move(allocation);
  return handle;
}

void Job::launch(std::string kernel, const Range& global, const Range& local, std::vector<Argument> arguments) {
  const Launch& launch = state_->launches.emplace_back(Launch{std::move(kernel), std::move(arguments)});
  step([this, &launch, global = toNDRange(global), local = toNDRange(local)] {
    session_.queue.enqueueNDRangeKernel(launch.kernel, cl::NullRange, global, local);
  });
}

void Job::step(std::function<void()> work) { state_->steps.push_back(std::move(work)); }

void Job::clearBytes(cl_mem memory, size_t size) {
  step([this, size, buffer = cl::Buffer(memory, true)] { session_.queue.enqueueFillBuffer(buffer, 0, 0, size); });
}

void Job::read(cl_mem memory, void* target) {
  const Allocation& allocation = state_->allocations.at(memory);
  if (allocation.image())
    session_.queue.enqueueReadImage(allocation.image, CL_TRUE, {}, allocation.region, 0, 0, target);
  else
    session_.queue.enqueueReadBuffer(allocation.buffer, CL_TRUE, 0, allocation.initial.size(), target);
}

void Job::prepare() {
  for (Launch& launch : state_->launches) {
    launch.kernel = {session_.program(state_->source, state_->options), launch.name.c_str()};
    cl_uint index = 0;
    for (const Argument& argument : launch.arguments)
      launch.kernel.setArg(index++, argument.size, argument.bytes.empty() ? nullptr : argument.bytes.data());
  }
}

void Job::run() {
  for (const auto& work : state_->steps) work();
  session_.queue.finish();
}

void Job::verify() {
  for (const auto& [handle, allocation] : state_->allocations) {
    const std::byte* initial = allocation.initial.data();
    if (allocation.image())
      session_.queue.enqueueWriteImage(allocation.image, CL_TRUE, {}, allocation.region, 0, 0, initial);
    else
      session_.queue.enqueueWriteBuffer(allocation.buffer, CL_TRUE, 0, allocation.initial.size(), initial);
  }
  run();
  for (const auto& check : checks_) check();
}

}  // namespace bench
