#include "tests/builtins/reference/componentwise.hpp"

#include <fmt/core.h>

#include <cmath>

namespace tuff::test {
namespace {

/// Each expression has this many bytes of the output for each of its values.
constexpr size_t resultSize = 8;

std::string kernelFor(const ScalarType& type, int width, const std::vector<Expression>& expressions) {
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  std::string source = declareAsT(type);
  source += width == 1 ? "#define vload(i, p) (p)[i]\n#define vstore(value, i, p) (p)[i] = value\n" : "";
  source += R"(
    kernel void k(global ulong* out, global const T* as, global const T* bs, global const T* cs, uint count) {
      const size_t i = get_global_id(0);
      const T$ a = vload$(i, as), b = vload$(i, bs), c = vload$(i, cs);)";
  for (const Expression& expression : expressions)
    source += fmt::format("\nvstore$({}, i, (global {}*)out); out += count;", expression.text, expression.type.name);
  for (size_t place = 0; (place = source.find('$', place)) != std::string::npos;) source.replace(place, 1, suffix);
  return source + "}";
}

std::vector<std::byte> column(const ScalarType& type, const std::vector<Operands>& operands,
                              Number Operands::* member) {
  Numbers values;
  for (const Operands& each : operands) values.push_back(each.*member);
  return type.encode(values);
}

}  // namespace

std::vector<Operands> triplesOf(const ScalarType& type, size_t randomCount) {
  std::vector<Operands> triples;
  const Numbers edges = type.edgeValues();
  for (const Number a : edges)
    for (const Number b : edges)
      for (const Number c : edges) triples.push_back({a, b, c});
  const Numbers random = type.decode(randomValues<std::byte>(3 * randomCount * type.bits / 8));
  for (size_t index = 0; index < random.size(); index += 3)
    triples.push_back({random[index], random[index + 1], random[index + 2]});
  return triples;
}

std::vector<Operands> asFirstOperands(const Numbers& values) {
  std::vector<Operands> operands;
  for (const Number value : values) operands.push_back({value});
  return operands;
}

bool agrees(const TestDevice& device, const ScalarType& type, Number actual, Number expected, Number tolerance) {
  if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) && std::isnan(actual);
  if (!type.isFloat()) return actual == expected;
  if (actual == 0 && mayFlush(device, type, expected)) return true;
  if (tolerance == 0) return actual == expected && std::signbit(actual) == std::signbit(expected);
  if (std::isinf(actual) || std::isinf(expected)) return actual == type.round(expected);
  return fabsl(actual - expected) <= tolerance * type.ulp(expected);
}

void checkComponentwise(const TestDevice& device, const ScalarType& type, int width, std::vector<Operands> operands,
                        const std::vector<Expression>& expressions) {
  std::erase_if(operands, [&](const Operands& each) {
    return mayFlush(device, type, each.a) || mayFlush(device, type, each.b) || mayFlush(device, type, each.c);
  });
  while (operands.size() % width != 0) operands.push_back(operands.front());
  const size_t count = operands.size();
  std::vector<std::byte> output(expressions.size() * count * resultSize);
  device.build(kernelFor(type, width, expressions), "-cl-std=CL3.0")
      .run("k", {.global = {count / width}}, output, column(type, operands, &Operands::a),
           column(type, operands, &Operands::b), column(type, operands, &Operands::c), cl_uint(count));

  auto start = output.begin();
  for (const Expression& expression : expressions) {
    const Numbers results = expression.type.decode({start, start + count * expression.type.bits / 8});
    start += count * resultSize;
    std::string firstError;
    for (size_t index = 0; index < count && firstError.empty(); ++index) {
      const auto [a, b, c] = operands[index];
      const Number expected = expression.expected(operands[index]);
      if (!agrees(device, expression.type, results[index], expected, expression.tolerance))
        firstError = fmt::format("{} of {} {:.21}, {:.21}, {:.21} is {:.21}, not {:.21}", expression.text,
                                 type.vector(width), a, b, c, results[index], expected);
    }
    INFO(firstError);
    CHECK(firstError.empty());
  }
}

}  // namespace tuff::test
