// Each element of each argument goes through the C library's snprintf, under a format that is rebuilt from the parsed
// conversion, so that no kernel can hand it a %n or a mismatched type.
#include "runtime/printf/printf_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <optional>

#include "support/floating_point.hpp"

namespace tuff {
namespace {

constexpr unsigned maxFieldSize = 4096;

/// Gives this thread the "C" locale and the default floating-point environment while it lives.
class StandardEnvironment {
 public:
  StandardEnvironment() {
    static const locale_t standard = newlocale(LC_ALL_MASK, "C", nullptr);
    locale_ = uselocale(standard);
  }
  StandardEnvironment(const StandardEnvironment&) = delete;
  ~StandardEnvironment() { uselocale(locale_); }

 private:
  locale_t locale_;
  DefaultFloatingPoint arithmetic_;
};

struct Conversion {
  std::string_view flags;
  unsigned width = 0;
  std::optional<unsigned> precision;
  unsigned integerSize = 4;  ///< As the length modifier tells.
  char specifier = '\0';     ///< Zero for a malformed conversion.
};

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view takeAnyOf(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

/// No digits mean zero, and too many the greatest number.
unsigned takeNumber(std::string_view& text) {
  const std::string_view digits = takeAnyOf(text, "0123456789");
  unsigned number = digits.empty() ? 0 : UINT32_MAX;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

unsigned takeLengthModifier(std::string_view& text) {
  if (skip(text, "hh")) return 1;
  if (skip(text, "hl")) return 4;
  if (skip(text, "h")) return 2;
  return takeAnyOf(text, "lztj").empty() ? 4 : 8;
}

/// `format` starts just after the percent sign.
Conversion takeConversion(std::string_view& format) {
  Conversion conversion;
  conversion.flags = takeAnyOf(format, "-+ #0");
  conversion.width = takeNumber(format);
  if (skip(format, ".")) conversion.precision = takeNumber(format);
  if (skip(format, "v")) takeNumber(format);  // The argument knows how many elements it has.
  conversion.integerSize = takeLengthModifier(format);
  if (format.empty()) return conversion;
  if (std::max(conversion.width, conversion.precision.value_or(0)) <= maxFieldSize) conversion.specifier = format[0];
  format.remove_prefix(1);
  return conversion;
}

bool accepts(char specifier, PrintfKind kind) {
  const auto isOneOf = [&](std::string_view specifiers) { return specifiers.find(specifier) != specifiers.npos; };
  switch (kind) {
    case PrintfKind::Integer:
    case PrintfKind::Pointer: return isOneOf("diouxXcp");
    case PrintfKind::Float:   return isOneOf("fFeEgGaA");
    default:                  return specifier == 's';
  }
}

template <class Value>
void appendFormatted(std::string& text, const Conversion& conversion, std::string_view length, Value value) {
  const std::string format = fmt::format("%{}*.*{}{}", conversion.flags, length, conversion.specifier);
  const int width = static_cast<int>(conversion.width);
  const int precision = conversion.precision ? static_cast<int>(*conversion.precision) : -1;
  std::array<char, 2 * maxFieldSize> field;
  const int size = std::snprintf(field.data(), field.size(), format.c_str(), width, precision, value);
  if (size > 0) text.append(field.data(), std::min<size_t>(size, field.size() - 1));
}

void appendPadded(std::string& text, const Conversion& conversion, std::string_view content) {
  const size_t padding = conversion.width - std::min<size_t>(conversion.width, content.size());
  const bool isLeftJustified = conversion.flags.contains('-');
  text.append(isLeftJustified ? 0 : padding, ' ').append(content).append(isLeftJustified ? padding : 0, ' ');
}

template <class T>
T load(ByteView element) {
  T value{};
  std::memcpy(&value, element.data(), element.size());
  return value;
}

double floatValue(ByteView element) {
  switch (element.size()) {
    case 2:  return load<_Float16>(element);
    case 4:  return load<float>(element);
    default: return load<double>(element);
  }
}

void appendInteger(std::string& text, const Conversion& conversion, ByteView element) {
  const auto bits = load<uint64_t>(element);
  const size_t unusedBits = 64 - 8 * std::min<size_t>(conversion.integerSize, element.size());
  const uint64_t topAligned = bits << unusedBits;
  switch (conversion.specifier) {
    case 'c': return appendPadded(text, conversion, asText(element.first(1)));
    case 'p': return appendPadded(text, conversion, fmt::format("{:#x}", bits));
    case 'd':
    case 'i': return appendFormatted(text, conversion, "j", static_cast<intmax_t>(topAligned) >> unusedBits);
    default:  return appendFormatted(text, conversion, "j", uintmax_t{topAligned >> unusedBits});
  }
}

void appendArgument(std::string& text, const Conversion& conversion, const PrintfArgument& argument) {
  if (argument.kind == PrintfKind::Text)
    return appendPadded(text, conversion, asText(argument.data).substr(0, conversion.precision.value_or(UINT32_MAX)));
  for (size_t offset = 0; offset < argument.data.size(); offset += argument.elementSize) {
    const ByteView element = argument.data.subspan(offset, argument.elementSize);
    if (offset > 0) text += ',';
    if (argument.kind == PrintfKind::Float)
      appendFormatted(text, conversion, "", floatValue(element));
    else
      appendInteger(text, conversion, element);
  }
}

}  // namespace

void appendPrintfText(std::string& text, const PrintfCall& call) {
  const StandardEnvironment environment;
  std::string_view format = call.format;
  size_t next = 0;
  for (size_t percent = format.find('%'); percent != format.npos; percent = format.find('%')) {
    text += format.substr(0, percent);
    const std::string_view written = format.substr(percent);
    format.remove_prefix(percent + 1);
    if (skip(format, "%")) {
      text += '%';
      continue;
    }
    const Conversion conversion = takeConversion(format);
    if (next < call.arguments.size() && accepts(conversion.specifier, call.arguments[next].kind))
      appendArgument(text, conversion, call.arguments[next]);
    else
      text += written.substr(0, written.size() - format.size());
    ++next;
  }
  text += format;
}

std::string printfText(ByteView buffer, std::span<const std::string> strings) {
  std::string text;
  PrintfReader reader(buffer, strings);
  for (PrintfCall call; reader.next(call);) appendPrintfText(text, call);
  return text;
}

}  // namespace tuff
