// Splits one job between all devices of a platform, in one context. Each device counts the primes in its share of
// the numbers; the first then adds up all the counts, once the others' events say that they are done.
//
//   TUFF_DEVICES=cpu,vulkan scripts/run example-split-job
#include <CL/opencl.hpp>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr size_t blocks = 4096;
constexpr cl_uint primesBelowAMillion = 78498;

constexpr const char* source = R"(
kernel void count_primes(global uint* counts, uint limit, uint blocks) {
  uint block = get_global_id(0), count = 0;
  for (uint number = 2 + block; number < limit; number += blocks) {
    uint divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) divisor++;
    count += divisor * divisor > number;
  }
  counts[block - get_global_offset(0)] = count;
}

kernel void add_up(global const uint* counts, global uint* total) { atomic_add(total, counts[get_global_id(0)]); })";

}  // namespace

int main() try {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const auto devices = context.getInfo<CL_CONTEXT_DEVICES>();
  const cl::Program program(context, source);
  program.build();
  cl::KernelFunctor<cl::Buffer, cl_uint, cl_uint> countPrimes(program, "count_primes");
  cl::KernelFunctor<cl::Buffer, cl::Buffer> addUp(program, "add_up");
  cl::Buffer counts(context, CL_MEM_READ_WRITE, blocks * sizeof(cl_uint));

  // Devices may write to one buffer at once only through sub-buffers, which must start at aligned addresses.
  constexpr size_t alignedBlocks = 256;
  const auto shareStart = [&](size_t index) { return blocks / alignedBlocks * index / devices.size() * alignedBlocks; };
  std::vector<cl::CommandQueue> queues;
  std::vector<cl::Event> shares;
  for (size_t index = 0; index < devices.size(); ++index) {
    const size_t start = shareStart(index);
    const size_t size = shareStart(index + 1) - start;
    const cl_buffer_region region{start * sizeof(cl_uint), size * sizeof(cl_uint)};
    const cl::Buffer share = counts.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    cl::CommandQueue& queue = queues.emplace_back(context, devices[index]);
    shares.push_back(
        countPrimes({queue, cl::NDRange(start), cl::NDRange(size), cl::NullRange}, share, 1'000'000, blocks));
    queue.flush();
    std::printf("Blocks %zu to %zu go to %s\n", start, start + size - 1,
                devices[index].getInfo<CL_DEVICE_NAME>().c_str());
  }

  cl_uint primes = 0;
  const cl::Buffer total(context, CL_MEM_COPY_HOST_PTR, sizeof primes, &primes);
  addUp({queues.front(), shares, cl::NDRange(blocks)}, counts, total);
  queues.front().enqueueReadBuffer(total, CL_TRUE, 0, sizeof primes, &primes);
  std::printf("There are %u primes below a million: %s\n", primes, primes == primesBelowAMillion ? "right" : "WRONG");
  return primes == primesBelowAMillion ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with error %d.\n", error.what(), error.err());
  return EXIT_FAILURE;
}
