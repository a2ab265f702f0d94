// The cost of single commands: the latency of small ones and the throughput of large transfers.
#include "bench/harness/rows.hpp"
#include "bench/harness/session.hpp"

namespace bench {
namespace {

using Words = std::vector<cl_uint>;

void emptyLaunch(Job& job) { job.launch("empty", {1}, {}, {}); }

void launchChain(Job& job) {
  const int launches = job.size(1000, 20);
  const auto values = job.zeros<int>(64);
  cl::Kernel kernel(job.session().program(readSource("overhead/commands.cl"), ""), "increment");
  kernel.setArg(0, cl::Buffer(values.handle, true));
  job.step([=, &queue = job.session().queue] {
    for (int index = 0; index < launches; ++index) queue.enqueueNDRangeKernel(kernel, cl::NullRange, values.count);
  });
  job.countsAs(launches);
  job.expect(values, std::vector<int>(values.count, launches));
}

/// Repeats a command too short for the clock. It is given a buffer that starts with 42, and returns what it read.
void smallRead(Job& job, const std::function<int(const cl::CommandQueue&, const cl::Buffer&)>& read) {
  constexpr int repeats = 20;
  const cl::Buffer buffer(job.buffer(std::vector<int>(1024, 42)).handle, true);
  job.step([=, &queue = job.session().queue] {
    for (int index = 0; index < repeats; ++index)
      if (read(queue, buffer) != 42) throw std::runtime_error("a wrong value was read");
  });
  job.countsAs(repeats);
}

void blockingRead(Job& job) {
  smallRead(job, [](const cl::CommandQueue& queue, const cl::Buffer& buffer) {
    int value = 0;
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    return value;
  });
}

void mapAndUnmap(Job& job) {
  smallRead(job, [](const cl::CommandQueue& queue, const cl::Buffer& buffer) {
    void* mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 4096);
    const int value = *static_cast<int*>(mapped);
    queue.enqueueUnmapMemObject(buffer, mapped);
    queue.finish();
    return value;
  });
}

/// 64 MiB of numbered words on the host and in `source`, and as many zeros in `target`. Seen as rows, the
/// rectangle leaves out the end of each.
struct Transfer {
  static constexpr size_t pitch = 16384;
  static constexpr size_t width = pitch - 256;

  explicit Transfer(Job& job)
      : queue(job.session().queue),
        rows(job.size(4096, 16)),
        host(tabulate<cl_uint>(rows * pitch / sizeof(cl_uint), [](int index) { return index; })),
        result(job.zeros<cl_uint>(host.size())),
        source(job.buffer(host).handle, true),
        target(result.handle, true) {}

  [[nodiscard]] size_t bytes() const { return rows * pitch; }
  [[nodiscard]] std::array<size_t, 3> rectangle() const { return {width, rows, 1}; }
  [[nodiscard]] Words rectangleOnly() const {
    return tabulate<cl_uint>(host.size(),
                             [](int index) { return index * sizeof(cl_uint) % pitch < width ? index : 0; });
  }

  /// Spoils the host's copy of a word that `read` must restore.
  template <class Read>
  void checkedRead(Read read) {
    const size_t probe = host.size() - pitch / sizeof(cl_uint) + 7;
    host[probe] = 0;
    read();
    if (host[probe] != probe) throw std::runtime_error("a wrong value was read");
  }

  cl::CommandQueue queue;
  size_t rows;
  Words host;
  Memory<cl_uint> result;
  cl::Buffer source;
  cl::Buffer target;
};

/// Makes `work` the job's step.
template <class Work>
Transfer& transfer(Job& job, Work work) {
  const auto data = std::make_shared<Transfer>(job);
  job.step([data, work] { work(*data); });
  return *data;
}

void createAndWrite(Job& job) {
  transfer(job, [&context = job.session().context](Transfer& data) {
    const cl::Buffer fresh(context, CL_MEM_READ_WRITE, data.bytes());
    data.queue.enqueueWriteBuffer(fresh, CL_TRUE, 0, data.bytes(), data.host.data());
  });
}

void readBuffer(Job& job) {
  transfer(job, [](Transfer& data) {
    data.checkedRead([&] { data.queue.enqueueReadBuffer(data.source, CL_TRUE, 0, data.bytes(), data.host.data()); });
  });
}

void writeBuffer(Job& job) {
  const Transfer& done = transfer(job, [](Transfer& data) {
    data.queue.enqueueWriteBuffer(data.target, CL_TRUE, 0, data.bytes(), data.host.data());
  });
  job.expect(done.result, done.host);
}

void copyBuffer(Job& job) {
  const Transfer& done =
      transfer(job, [](Transfer& data) { data.queue.enqueueCopyBuffer(data.source, data.target, 0, 0, data.bytes()); });
  job.expect(done.result, done.host);
}

void fillBuffer(Job& job) {
  constexpr cl_uint pattern = 0x12345678;
  const Transfer& done =
      transfer(job, [=](Transfer& data) { data.queue.enqueueFillBuffer(data.target, pattern, 0, data.bytes()); });
  job.expect(done.result, Words(done.host.size(), pattern));
}

constexpr std::array<size_t, 3> origin{};

void readRectangle(Job& job) {
  transfer(job, [](Transfer& data) {
    data.checkedRead([&] {
      data.queue.enqueueReadBufferRect(data.source, CL_TRUE, origin, origin, data.rectangle(), Transfer::pitch, 0,
                                       Transfer::pitch, 0, data.host.data());
    });
  });
}

void writeRectangle(Job& job) {
  const Transfer& done = transfer(job, [](Transfer& data) {
    data.queue.enqueueWriteBufferRect(data.target, CL_TRUE, origin, origin, data.rectangle(), Transfer::pitch, 0,
                                      Transfer::pitch, 0, data.host.data());
  });
  job.expect(done.result, done.rectangleOnly());
}

void copyRectangle(Job& job) {
  const Transfer& done = transfer(job, [](Transfer& data) {
    data.queue.enqueueCopyBufferRect(data.source, data.target, origin, origin, data.rectangle(), Transfer::pitch, 0,
                                     Transfer::pitch, 0);
  });
  job.expect(done.result, done.rectangleOnly());
}

const JobRows rows("overhead/commands.cl", {{"empty-launch", emptyLaunch},
                                            {"launch-chain", launchChain},
                                            {"blocking-read", blockingRead},
                                            {"map-unmap", mapAndUnmap},
                                            {"create-and-write", createAndWrite},
                                            {"read", readBuffer},
                                            {"write", writeBuffer},
                                            {"copy", copyBuffer},
                                            {"fill", fillBuffer},
                                            {"read-rect", readRectangle},
                                            {"write-rect", writeRectangle},
                                            {"copy-rect", copyRectangle}});

}  // namespace
}  // namespace bench
