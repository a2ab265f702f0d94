#include "runtime/printf/printf_text.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cfenv>
#include <cmath>
#include <random>

namespace tuff {
namespace {

PrintfArgument argumentOf(const std::string_view& text) { return {PrintfKind::Text, 1, asBytes(text)}; }
template <class T>
PrintfArgument argumentOf(std::span<const T> values) {
  return {std::is_integral_v<T> ? PrintfKind::Integer : PrintfKind::Float, sizeof(T), std::as_bytes(values)};
}
template <class T, size_t Count>
PrintfArgument argumentOf(const std::array<T, Count>& values) {
  return argumentOf(std::span<const T>(values));
}
template <class T>
PrintfArgument argumentOf(const T& value) {
  return argumentOf(std::span<const T>(&value, 1));
}

template <class... Values>
std::string print(std::string_view format, const Values&... values) {
  std::string text;
  appendPrintfText(text, {format, {argumentOf(values)...}});
  return text;
}

using namespace std::literals;

TEST_CASE("printf formats integers at the width that the modifier names") {
  CHECK(print("%d %u %hhd %hu %ld %lx", -1, -1, 200, 65537, INT64_MIN, ~0UL) ==
        "-1 4294967295 -56 1 -9223372036854775808 ffffffffffffffff");
  CHECK(print("[%+05d|%-4i|% d|%#o|%#X|%.3d|%.0d]", 7, 7, 7, 8, 255, 5, 0) == "[+0007|7   | 7|010|0XFF|005|]");
}

TEST_CASE("printf formats halves, floats and doubles") {
  CHECK(print("%f %.1e %G %a %#.0f", 1.5F, 1234.0, 1e-10, 0.5, _Float16(3)) == "1.500000 1.2e+03 1E-10 0x1p-1 3.");
  CHECK(print("%f %F %05f", -INFINITY, NAN, INFINITY) == "-inf NAN   inf");
}

TEST_CASE("printf applies a conversion to each element of a vector") {
  CHECK(print("%3v3hhd|%#v2hx", std::array<int8_t, 3>{-1, 2, 3}, std::array<int16_t, 2>{-1, 16}) ==
        " -1,  2,  3|0xffff,0x10");
  CHECK(print("%.1v2hlf", std::array{0.25F, -2.0F}) == "0.2,-2.0");
}

TEST_CASE("printf pads and cuts text, which stays text") {
  CHECK(print("[%4s|%-4.2s|%s|%2c|%%|%p]", "ab"sv, "wxyz"sv, "%d"sv, 'z' + 256, 4096L) == "[  ab|wx  |%d| z|%|0x1000]");
}

TEST_CASE("printf copies a conversion that it cannot carry out") {
  CHECK(print("%n %s %f %99999999999d %d %d %", 1, 2, 3, 4, 5) == "%n %s %f %99999999999d 5 %d %");
}

TEST_CASE("printf rounds to nearest whatever the host does") {
  std::fesetround(FE_UPWARD);
  const std::string text = print("%.1f", 0.125);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(text == "0.1");
  CHECK(mode == FE_UPWARD);
}

TEST_CASE("printf survives any format, and keeps what precedes it") {
  constexpr std::string_view alphabet = "%%%%-+ #0159.*$vhlzdsfgaxcpn";
  std::mt19937 random(GENERATE(3, 13));
  for (int round = 0; round < 3000; ++round) {
    std::string format = "start";
    while (random() % 16 != 0) format += alphabet[random() % alphabet.size()];
    REQUIRE(print(format, 1, 1e300, "text"sv, std::array{1.0F, 2.0F}).starts_with("start"));
  }
}

}  // namespace
}  // namespace tuff
