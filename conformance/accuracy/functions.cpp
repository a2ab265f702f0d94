// The functions of the specification, their error bounds, and their references, which are the host's maths library in
// a wider type.
#include "conformance/accuracy/functions.hpp"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <numbers>
#include <string_view>

namespace accuracy {
namespace {

static_assert(LDBL_MANT_DIG >= 64, "the reference for double needs a wider type");

constexpr long double pi = std::numbers::pi_v<long double>;
constexpr double floatOnly = -1;
constexpr double unbounded = INFINITY;

// The remainders are exact, so these lose nothing before the angle is small.
long double sinpi(long double x) {
  const long double size = std::fabs(x);
  const long double near = std::remainder(size, 1.0L);
  const bool isFlipped = near != 0 && std::fmod(size - near, 2.0L) != 0;
  return std::sin(pi * near) * (isFlipped == std::signbit(x) ? 1 : -1);
}

long double cospi(long double x) { return sinpi(0.5L - std::fabs(std::remainder(x, 2.0L))); }

template <class T>
T powr(T x, T y) {
  const bool isIndeterminate = ((x == 0 || std::isinf(x)) && y == 0) || (x == 1 && std::isinf(y));
  return x < 0 || std::isunordered(x, y) || isIndeterminate ? NAN : std::pow(std::fabs(x), y);
}

long double rootn(long double x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  // The exponent is divided exactly, or its size would multiply the rounding of 1 / n.
  int exponent = 0;
  const long double mantissa = std::frexp(std::fabs(x), &exponent);
  const long double root = std::pow(std::ldexp(mantissa, exponent % n), 1.0L / n);
  return std::copysign(std::ldexp(root, exponent / n), n % 2 == 0 ? 1 : x);
}

long double fract(const Sample& sample, const Format& format) {
  const long double x = sample.x;
  if (x == 0 || std::isinf(x)) return std::copysign(0, x);
  const double underOne = format.fromBits(format.toBits(1) - 1);
  return std::min<long double>(format.bytes == 8 ? sample.x - std::floor(sample.x) : x - std::floor(x), underOne);
}

long double nextafter(const Sample& sample, const Format& format) {
  const auto [x, y, z, n] = sample;
  if (std::isunordered(x, y) || x == y) return x == y ? y : NAN;
  if (x == 0) return std::copysign(format.fromBits(1), y);
  return format.fromBits(format.toBits(x) + (std::fabs(std::nextafter(x, y)) > std::fabs(x) ? 1 : -1));
}

/// A wider type would round twice, except for half, whose sums long double holds exactly.
long double fma(const Sample& sample, const Format& format) {
  const auto [x, y, z, n] = sample;
  if (format.bytes == 2) return static_cast<long double>(x) * y + z;
  return format.bytes == 4 ? std::fma(float(x), float(y), float(z)) : std::fma(x, y, z);
}

/// Double must be correctly rounded, and a wider type would round twice.
long double sqrt(const Sample& sample, const Format&) { return std::sqrt(sample.x); }

long double fdim(const Sample& sample, const Format&) { return std::fdim(sample.x, sample.y); }

template <class T>
T ifGreater(T first, T second, T x, T y, T tie) {
  return first > second ? x : (second > first ? y : tie);
}

template <class T>
int quotientBits(T x, T y) {
  const T remainder = std::remainder(x, y);
  if (std::isnan(remainder)) return 0;
  // The host's remquo gives three bits only.
  const long double size = std::fmod(std::fabs(static_cast<long double>(x)), 128.0L * std::fabs(y));
  const int bits = static_cast<int>(std::lround((size - std::remainder(size, std::fabs(y))) / std::fabs(y)) % 128);
  return std::signbit(x) == std::signbit(y) ? bits : -bits;
}

template <class T>
int signOfGamma(T x) {
  if (x > 0) return 1;
  return std::isnan(x) || x == std::floor(x) ? 0 : (std::fmod(std::floor(x), T(2)) == 0 ? 1 : -1);
}

template <class T>
T mantissaOf(T x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

/// Double is wide enough for the narrower formats, and several times faster than long double.
template <class Formula>
long double inWiderType(const Sample& sample, const Format& format) {
  if (format.bytes < 8) return Formula()(sample.x, sample.y, sample.n);
  return Formula()(static_cast<long double>(sample.x), static_cast<long double>(sample.y), sample.n);
}

#define FORMULA(value) \
  inWiderType<decltype([]([[maybe_unused]] auto x, [[maybe_unused]] auto y, [[maybe_unused]] int n) { return value; })>

using enum Signature;

// clang-format off
constexpr Function functions[] = {
    {"acos", X, 4, 2, FORMULA(std::acos(x))},
    {"acosh", X, 4, 2, FORMULA(std::acosh(x))},
    {"acospi", X, 5, 2, FORMULA(std::acos(x) / decltype(x)(pi))},
    {"asin", X, 4, 2, FORMULA(std::asin(x))},
    {"asinh", X, 4, 2, FORMULA(std::asinh(x))},
    {"asinpi", X, 5, 2, FORMULA(std::asin(x) / decltype(x)(pi))},
    {"atan", X, 5, 2, FORMULA(std::atan(x))},
    {"atan2", XY, 6, 2, FORMULA(std::atan2(x, y))},
    {"atan2pi", XY, 6, 2, FORMULA(std::atan2(x, y) / decltype(x)(pi))},
    {"atanh", X, 5, 2, FORMULA(std::atanh(x))},
    {"atanpi", X, 5, 2, FORMULA(std::atan(x) / decltype(x)(pi))},
    {"cbrt", X, 2, 2, FORMULA(std::cbrt(x))},
    {"ceil", X, 0, 0, FORMULA(std::ceil(x))},
    {"cos", X, 4, 2, FORMULA(std::cos(x))},
    {"cosh", X, 4, 2, FORMULA(std::cosh(x))},
    {"cospi", X, 4, 2, FORMULA(cospi(x))},
    {"erf", X, 16, 4, FORMULA(std::erf(x))},
    {"erfc", X, 16, 4, FORMULA(std::erfc(x))},
    {"exp", X, 3, 2, FORMULA(std::exp(x))},
    {"exp10", X, 3, 2, FORMULA(std::pow(10, x))},
    {"exp2", X, 3, 2, FORMULA(std::exp2(x))},
    {"expm1", X, 3, 2, FORMULA(std::expm1(x))},
    {"fdim", XY, 0, 0, fdim},
    {"floor", X, 0, 0, FORMULA(std::floor(x))},
    {"fma", XYZ, 0, 0, fma},
    {"fmod", XY, 0, 0, FORMULA(std::fmod(x, y))},
    {"fract", X, 0, 0, fract, "fract(x, &other)"},
    {"fract-whole", X, 0, 0, FORMULA(std::floor(x)), "fract(x, &other), other"},
    {"frexp", X, 0, 0, FORMULA(mantissaOf(x)), "frexp(x, &integer)"},
    {"frexp-exponent", X, 0, 0, FORMULA(std::isnormal(x) ? std::ilogb(x) + 1 : 0), "frexp(x, &integer), integer"},
    {"hypot", XY, 4, 2, FORMULA(std::hypot(x, y))},
    {"ilogb", X, 0, 0, FORMULA(std::isnan(x) ? INT_MAX : std::ilogb(x))},
    {"ldexp", XN, 0, 0, FORMULA(std::ldexp(x, n))},
    {"lgamma", X, unbounded, unbounded, FORMULA(std::lgamma(x))},
    {"lgamma-positive", X, 16, 4, FORMULA(std::lgamma(std::fabs(x))), "lgamma(fabs(x))"},
    {"lgamma_r-sign", X, 0, 0, FORMULA(signOfGamma(x)), "lgamma_r(x, &integer), integer"},
    {"log", X, 3, 2, FORMULA(std::log(x))},
    {"log10", X, 3, 2, FORMULA(std::log10(x))},
    {"log1p", X, 2, 2, FORMULA(std::log1p(x))},
    {"log2", X, 3, 2, FORMULA(std::log2(x))},
    {"logb", X, 0, 0, FORMULA(std::logb(x))},
    {"maxmag", XY, 0, 0, FORMULA(ifGreater(std::fabs(x), std::fabs(y), x, y, std::fmax(x, y)) + 0), "maxmag(x, y) + 0"},
    {"minmag", XY, 0, 0, FORMULA(ifGreater(std::fabs(y), std::fabs(x), x, y, std::fmin(x, y)) + 0), "minmag(x, y) + 0"},
    {"modf", X, 0, 0, FORMULA(std::modf(x, &y)), "modf(x, &other)"},
    {"modf-whole", X, 0, 0, FORMULA(std::trunc(x)), "modf(x, &other), other"},
    {"nextafter", XY, 0, 0, nextafter},
    {"pow", XY, 16, 4, FORMULA(std::pow(x, y))},
    {"pown", XN, 16, 4, FORMULA(std::pow(x, n))},
    {"powr", XY, 16, 4, FORMULA(powr(x, y))},
    {"remainder", XY, 0, 0, FORMULA(std::remainder(x, y))},
    {"remquo", XY, 0, 0, FORMULA(std::remainder(x, y)), "remquo(x, y, &integer)"},
    {"remquo-quotient", XY, 0, 0, FORMULA(quotientBits(x, y)), "remquo(x, y, &integer), integer % 128"},
    {"rint", X, 0, 0, FORMULA(std::rint(x))},
    {"rootn", XN, 16, 4, FORMULA(rootn(x, n))},
    {"round", X, 0, 0, FORMULA(std::round(x))},
    {"rsqrt", X, 2, 1, FORMULA(1 / std::sqrt(x))},
    {"sin", X, 4, 2, FORMULA(std::sin(x))},
    {"sincos", X, 4, 2, FORMULA(std::sin(x)), "sincos(x, &other)"},
    {"sincos-cosine", X, 4, 2, FORMULA(std::cos(x)), "sincos(x, &other), other"},
    {"sinh", X, 4, 2, FORMULA(std::sinh(x))},
    {"sinpi", X, 4, 2, FORMULA(sinpi(x))},
    {"sqrt", X, 3, 1.5, sqrt},
    {"tan", X, 5, 2.5, FORMULA(std::tan(x))},
    {"tanh", X, 5, 2, FORMULA(std::tanh(x))},
    {"tanpi", X, 6, 2, FORMULA(sinpi(x) / cospi(x))},
    {"tgamma", X, 16, 4, FORMULA(std::tgamma(x))},
    {"trunc", X, 0, 0, FORMULA(std::trunc(x))},

    {"half_cos", X, 8192, floatOnly, FORMULA(std::cos(x)), nullptr, 0x1p16},
    {"half_powr", XY, 8192, floatOnly, FORMULA(powr(x, y))},
    {"half_sin", X, 8192, floatOnly, FORMULA(std::sin(x)), nullptr, 0x1p16},
    {"half_tan", X, 8192, floatOnly, FORMULA(std::tan(x)), nullptr, 0x1p16},
    // The specification sets no bound for these, but applications count on 1e-6, which is 8 ulp.
    {"native_exp", X, 8, floatOnly, FORMULA(std::exp(x))},
    {"native_log", X, 8, floatOnly, FORMULA(std::log(x))},
    {"native_recip", X, 8, floatOnly, FORMULA(1 / x)},
    {"native_rsqrt", X, 8, floatOnly, FORMULA(1 / std::sqrt(x))},
    {"native_sqrt", X, 8, floatOnly, FORMULA(std::sqrt(x))},
};
// clang-format on

}  // namespace

double Function::boundFor(const Format& format) const {
  if (format.bytes == 8 && std::string_view(name) == "sqrt") return 0;
  return format.bytes == 2 ? halfBound : bound;
}

std::string Function::call() const {
  const char* const arguments[] = {"(x)", "(x, y)", "(x, n)", "(x, y, z)"};
  return expression != nullptr ? expression : std::string(name) + arguments[static_cast<int>(signature)];
}

std::span<const Function> allFunctions() { return functions; }

const Function* findFunction(std::string_view name) {
  const Function* found = std::ranges::find(functions, name, &Function::name);
  return found == std::end(functions) ? nullptr : found;
}

std::string kernelSource(const std::string& expression, const Format& format) {
  const std::string extension = format.extension;
  return (extension.empty() ? "" : "#pragma OPENCL EXTENSION " + extension + " : enable\n") + "typedef " + format.name +
         R"( T;
kernel void k(global T* results, global const T* xs, global const T* ys, global const T* zs, global const int* ns) {
  const size_t i = get_global_id(0);
  const T x = xs[i], y = ys[i], z = zs[i];
  const int n = ns[i];
  T other;
  int integer;
  results[i] = ()" +
         expression + ");\n}\n";
}

}  // namespace accuracy
