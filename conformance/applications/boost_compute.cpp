// usage: boost_compute ALGORITHM ROUNDS
//
// Runs one of Boost.Compute's algorithms, and compares its result with the standard library's.
#include <algorithm>
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <random>

namespace {

namespace compute = boost::compute;
using Values = std::vector<int>;
using DeviceValues = compute::vector<int>;
using Place = const DeviceValues::iterator&;

struct Algorithm {
  std::function<Values(DeviceValues&)> onDevice;
  std::function<Values(Values)> onHost;
};

Values download(const DeviceValues& values) {
  Values result(values.size());
  compute::copy(values.begin(), values.end(), result.begin());
  return result;
}

Values sorted(Values values) {
  std::ranges::sort(values);
  return values;
}

Values scanned(Values values) {
  std::inclusive_scan(values.begin(), values.end(), values.begin());
  return values;
}

Values total(const Values& values) { return {std::reduce(values.begin(), values.end())}; }

/// Where the last five values first occur together.
Values search(const Values& values) {
  return {static_cast<int>(std::search(values.begin(), values.end(), values.end() - 5, values.end()) - values.begin())};
}

Values searchOnDevice(DeviceValues& values) {
  const DeviceValues pattern(values.end() - 5, values.end());
  return {
      static_cast<int>(compute::search(values.begin(), values.end(), pattern.begin(), pattern.end()) - values.begin())};
}

/// Makes an algorithm of a function that rewrites a range.
auto inPlace(auto rewrite) {
  return [rewrite](DeviceValues& values) {
    rewrite(values.begin(), values.end(), compute::system::default_queue());
    return download(values);
  };
}

/// Boost chooses other kernels for a CPU than for a GPU. The names that end in "-gpu" run the latter on any device.
std::map<std::string, Algorithm> algorithms() {
  const auto sort = [](Place first, Place last, compute::command_queue& queue) { compute::sort(first, last, queue); };
  const auto radixSort = [](Place first, Place last, compute::command_queue& queue) {
    compute::detail::radix_sort(first, last, queue);
  };
  const auto scan = [](Place first, Place last, compute::command_queue& queue) {
    compute::inclusive_scan(first, last, first, queue);
  };
  const auto treeScan = [](Place first, Place last, compute::command_queue& queue) {
    compute::detail::scan_on_gpu(first, last, first, false, 0, compute::plus<int>(), queue);
  };
  const auto reduce = [](DeviceValues& values) {
    Values sum(1);
    compute::reduce(values.begin(), values.end(), sum.data());
    return sum;
  };
  const auto treeReduce = [](DeviceValues& values) {
    DeviceValues sum(1);
    compute::detail::reduce_on_gpu(values.begin(), values.end(), sum.begin(), compute::plus<int>(),
                                   compute::system::default_queue());
    return download(sum);
  };
  return {{"sort", {inPlace(sort), sorted}},   {"sort-gpu", {inPlace(radixSort), sorted}},
          {"scan", {inPlace(scan), scanned}},  {"scan-gpu", {inPlace(treeScan), scanned}},
          {"reduce", {reduce, total}},         {"reduce-gpu", {treeReduce, total}},
          {"search", {searchOnDevice, search}}};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("name an algorithm and a number of rounds");
  const Algorithm algorithm = algorithms().at(arguments[1]);
  Values input(500'009);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run checks the same input.
  std::mt19937 random(7);
  std::ranges::generate(input, [&] { return static_cast<int>(random() % 2001) - 1000; });

  Values result;
  for (int round = std::stoi(arguments[2]); round > 0; --round) {
    DeviceValues values(input.begin(), input.end());
    result = algorithm.onDevice(values);
  }
  if (result != algorithm.onHost(input)) throw std::runtime_error("the result is wrong");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
