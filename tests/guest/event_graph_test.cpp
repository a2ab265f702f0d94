// Random graphs of commands, on every kind of queue and device at once, against a model that runs them in turn.
#include <algorithm>
#include <array>
#include <optional>
#include <random>

#include "application.hpp"

namespace tuff::test {
namespace {

constexpr const char* source = R"(
  kernel void k(global uint* result, global const uint* left, global const uint* right) {
    size_t i = get_global_id(0);
    result[i] = left[i] * 3 + right[i] + 1;
  })";

enum class Fate : uint8_t {
  Completes,
  Unspecified,  ///< It follows a failure in an in-order queue, without waiting for that event.
  Fails,
};

/// A command or a user event. Each has a buffer that it alone writes.
struct Node {
  Owned<cl_event> event;
  Owned<cl_mem> buffer;
  cl_uint value = 0;
  Fate fate = Fate::Completes;
};

struct Queue {
  Owned<cl_command_queue> handle;
  bool isInOrder = true;
  std::optional<size_t> last;
};

class Graph {
 public:
  Graph(cl_context context, cl_kernel kernel, unsigned seed) : context_(context), kernel_(kernel), random_(seed) {
    for (cl_device_id device : allDevices()) {
      for (const bool isInOrder : {true, true, false}) {
        const cl_command_queue_properties properties = isInOrder ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        queues_.push_back({create(clCreateCommandQueue, context, device, properties), isInOrder});
      }
    }
  }

  void grow() {
    if (nodes_.empty() || below(8) == 0)
      addUserEvent();
    else
      addCommand(queues_[below(queues_.size())]);
    if (below(10) == 0) settleOne();
    if (below(10) == 0) CL_OK(clFlush(queues_[below(queues_.size())].handle));
  }

  void settleAndCheck() {
    for (const Queue& queue : queues_) CL_OK(clFlush(queue.handle));
    while (!unsettled_.empty()) settleOne();
    for (const Node& node : nodes_) clWaitForEvents(1, node.event.list());
    const auto reader = create(clCreateCommandQueue, context_, allDevices()[0], 0);
    for (const Node& node : nodes_) {
      INFO("node " << &node - nodes_.data());
      const cl_int status = query<cl_int>(clGetEventInfo, node.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
      REQUIRE(status <= CL_COMPLETE);
      if (node.fate == Fate::Unspecified) continue;
      REQUIRE((status < 0) == (node.fate == Fate::Fails));
      std::vector<cl_uint> words(size_);
      CL_OK(clEnqueueReadBuffer(reader, node.buffer, CL_TRUE, 0, bytes(), words.data(), 0, nullptr, nullptr));
      REQUIRE(std::ranges::count(words, status < 0 ? 0 : node.value) == std::ssize(words));
    }
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  [[nodiscard]] size_t bytes() const { return size_ * sizeof(cl_uint); }

  Node newNode() {
    std::vector<cl_uint> zeros(size_);
    return {.buffer = create(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, bytes(), zeros.data())};
  }

  void addUserEvent() {
    Node node = newNode();
    node.event = create(clCreateUserEvent, context_);
    node.fate = mayFail_ && below(4) == 0 ? Fate::Fails : Fate::Completes;
    unsettled_.push_back(nodes_.size());
    nodes_.push_back(std::move(node));
  }

  void settleOne() {
    if (unsettled_.empty()) return;
    std::swap(unsettled_[below(unsettled_.size())], unsettled_.back());
    const Node& node = nodes_[unsettled_.back()];
    unsettled_.pop_back();
    CL_OK(clSetUserEventStatus(node.event, node.fate == Fate::Fails ? -99 : CL_COMPLETE));
  }

  void addCommand(Queue& queue) {
    const auto recent = [&]() -> const Node& {
      return nodes_[nodes_.size() - 1 - below(std::min<size_t>(nodes_.size(), 8))];
    };
    const bool reliesOnOrder = queue.isInOrder && queue.last && below(2) == 0;
    const Node& left = recent();
    const Node& right = reliesOnOrder ? nodes_[*queue.last] : recent();
    const std::array<cl_event, 2> events{left.event, right.event};

    Node node = newNode();
    node.fate = std::max(left.fate, reliesOnOrder ? Fate::Completes : right.fate);
    if (queue.isInOrder && queue.last && nodes_[*queue.last].fate != Fate::Completes)
      node.fate = std::max(node.fate, Fate::Unspecified);
    enqueue(queue.handle, node, left, right, std::span(events).first(reliesOnOrder ? 1 : 2));
    queue.last = nodes_.size();
    nodes_.push_back(std::move(node));
  }

  void enqueue(cl_command_queue queue, Node& node, const Node& left, const Node& right,
               std::span<const cl_event> after) {
    cl_event* const done = node.event.receive();
    switch (below(6)) {
      case 0: return CL_OK(clEnqueueMarkerWithWaitList(queue, after.size(), after.data(), done));
      case 1:
        node.value = random_();
        return CL_OK(clEnqueueFillBuffer(queue, node.buffer, &node.value, sizeof node.value, 0, bytes(), after.size(),
                                         after.data(), done));
      case 2:
        node.value = right.value;
        return CL_OK(
            clEnqueueCopyBuffer(queue, right.buffer, node.buffer, 0, 0, bytes(), after.size(), after.data(), done));
      default:
        node.value = left.value * 3 + right.value + 1;
        setBuffer(kernel_, 0, node.buffer);
        setBuffer(kernel_, 1, left.buffer);
        setBuffer(kernel_, 2, right.buffer);
        return CL_OK(launch(queue, kernel_, size_, after, done));
    }
  }

  cl_context context_;
  cl_kernel kernel_;
  std::mt19937 random_;
  const size_t size_ = below(4) == 0 ? 50'000 : 16;
  const bool mayFail_ = below(2) == 0;
  std::vector<Queue> queues_;
  std::vector<Node> nodes_;
  std::vector<size_t> unsettled_;
};

TEST_CASE("random event graphs run in a valid order, and failures reach exactly their dependants") {
  asApplication([] {
    const std::vector<cl_device_id> devices = allDevices();
    const auto context = create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
    const char* text = source;
    const auto program = create(clCreateProgramWithSource, context, 1, &text, nullptr);
    CL_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const auto kernel = create(clCreateKernel, program, "k");
    for (unsigned seed = 0; seed < 40; ++seed) {
      INFO("seed " << seed);
      Graph graph(context, kernel, seed);
      for (int count = 0; count < 60; ++count) graph.grow();
      graph.settleAndCheck();
    }
  });
}

}  // namespace
}  // namespace tuff::test
