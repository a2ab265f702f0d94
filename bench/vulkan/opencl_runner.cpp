#include "bench/harness/rows.hpp"
#include "bench/harness/session.hpp"
#include "bench/vulkan/runner.hpp"

namespace bench {
namespace {

class OpenClRunner : public Runner {
 public:
  OpenClRunner(Session& session, const Workload& workload)
      : session_(session),
        workload_(workload),
        kernel_(session.program(readSource("kernels/" + workload.file + ".cl"), ""), workload.kernel.c_str()) {
    for (cl_uint index = 0; const Parameter& parameter : workload.parameters) {
      if (parameter.isBuffer()) {
        std::vector<float> contents = initialContents(parameter);
        buffers_.emplace_back(session.context, CL_MEM_COPY_HOST_PTR, parameter.bufferSize(), contents.data());
        if (parameter.kind == Parameter::Kind::Output) output_ = buffers_.back();
        kernel_.setArg(index++, buffers_.back());
      } else if (parameter.kind == Parameter::Kind::Number) {
        kernel_.setArg(index++, parameter.value);
      } else {
        kernel_.setArg(index++, cl::Local(parameter.value));
      }
    }
  }

  void run() override {
    const cl::NDRange global(workload_.global[0], workload_.global[1]);
    const cl::NDRange local(workload_.local[0], workload_.local[1]);
    for (int launch = 0; launch < workload_.launches; ++launch)
      session_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, global, local);
    session_.queue.finish();
  }

  std::vector<float> output() override {
    std::vector<float> values(output_.getInfo<CL_MEM_SIZE>() / sizeof(float));
    session_.queue.enqueueReadBuffer(output_, CL_TRUE, 0, values.size() * sizeof(float), values.data());
    return values;
  }

 private:
  Session& session_;
  const Workload& workload_;
  cl::Kernel kernel_;
  std::vector<cl::Buffer> buffers_;
  cl::Buffer output_;
};

}  // namespace

Language openCl(Session& session) {
  return [&session](const Workload& workload) { return std::make_unique<OpenClRunner>(session, workload); };
}

}  // namespace bench
