#include <cuda_runtime_api.h>

#include <deque>
#include <stdexcept>

#include "bench/vulkan/runner.hpp"

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class CudaRunner : public Runner {
 public:
  CudaRunner(cudaLibrary_t library, const Workload& workload) : workload_(workload), parameters_(workload.parameters) {
    check(cudaLibraryGetKernel(&kernel_, library, workload.kernel.c_str()));
    for (const Parameter& parameter : parameters_) {
      if (!parameter.isBuffer()) continue;
      void*& buffer = buffers_.emplace_back();
      check(cudaMalloc(&buffer, parameter.bufferSize()));
      check(cudaMemcpy(buffer, initialContents(parameter).data(), parameter.bufferSize(), cudaMemcpyHostToDevice));
      if (parameter.kind == Parameter::Kind::Output) output_ = {buffer, parameter.value};
      arguments_.push_back(&buffer);
    }
    for (Parameter& parameter : parameters_)
      if (parameter.kind == Parameter::Kind::Number) arguments_.push_back(&parameter.value);
  }

  ~CudaRunner() override {
    for (void* buffer : buffers_) cudaFree(buffer);
  }

  void run() override {
    const dim3 groups(workload_.groups(0), workload_.groups(1));
    const dim3 local(workload_.local[0], workload_.local[1]);
    for (int launch = 0; launch < workload_.launches; ++launch)
      check(cudaLaunchKernel(kernel_, groups, local, arguments_.data(), 0, nullptr));
    check(cudaDeviceSynchronize());
  }

  std::vector<float> output() override {
    std::vector<float> values(output_.second);
    check(cudaMemcpy(values.data(), output_.first, values.size() * sizeof(float), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  const Workload& workload_;
  std::vector<Parameter> parameters_;
  cudaKernel_t kernel_ = nullptr;
  std::deque<void*> buffers_;
  std::vector<void*> arguments_;
  std::pair<void*, size_t> output_;
};

}  // namespace

Language cuda(const std::string& deviceName, const std::string& folder) {
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess || properties.name != deviceName) return {};
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadFromFile(&library, (folder + "/twins.ptx").c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  return [library](const Workload& workload) { return std::make_unique<CudaRunner>(library, workload); };
}

}  // namespace bench
