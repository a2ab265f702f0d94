// Turns plain values into bytes and back, for whatever crosses a process boundary or rests on disk.
//
// It knows numbers, enumerations, strings, arrays, vectors, optionals and aggregates of these, with no help from the
// type. An aggregate's members are stored in order behind their total size, so members may be added at its end: an
// older reader skips them, and a newer reader leaves those that are absent at their defaults.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "support/bytes.hpp"

namespace tuff {
namespace serialization {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Aggregate = std::is_aggregate_v<T>;
/// Sequences of these are copied whole. Not every byte is a bool, so those are read one by one.
template <class T>
concept Raw = Number<T> && !std::is_same_v<T, bool>;

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, class... Members>
constexpr size_t memberCount() {
  if constexpr (requires { T{Members{}..., AnyMember{}}; })
    return memberCount<T, Members..., AnyMember>();
  else
    return sizeof...(Members);
}

/// Calls `visit` with all the members of an aggregate.
template <class T, class Visit>
void withMembers(T& aggregate, Visit visit) {
  constexpr size_t count = memberCount<std::remove_const_t<T>>();
  static_assert(count >= 1 && count <= 16, "group the members into smaller aggregates");
#define TUFF_BIND(n, ...)            \
  if constexpr (count == (n)) {      \
    auto& [__VA_ARGS__] = aggregate; \
    visit(__VA_ARGS__);              \
  }
  TUFF_BIND(1, a)
  TUFF_BIND(2, a, b)
  TUFF_BIND(3, a, b, c)
  TUFF_BIND(4, a, b, c, d)
  TUFF_BIND(5, a, b, c, d, e)
  TUFF_BIND(6, a, b, c, d, e, f)
  TUFF_BIND(7, a, b, c, d, e, f, g)
  TUFF_BIND(8, a, b, c, d, e, f, g, h)
  TUFF_BIND(9, a, b, c, d, e, f, g, h, i)
  TUFF_BIND(10, a, b, c, d, e, f, g, h, i, j)
  TUFF_BIND(11, a, b, c, d, e, f, g, h, i, j, k)
  TUFF_BIND(12, a, b, c, d, e, f, g, h, i, j, k, l)
  TUFF_BIND(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  TUFF_BIND(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TUFF_BIND(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  TUFF_BIND(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef TUFF_BIND
}

class Writer {
 public:
  Bytes take() { return std::move(bytes_); }

  void write(Number auto number) { append(&number, sizeof number); }
  void write(const std::string& text);

  template <class T>
  void write(const std::vector<T>& elements) {
    writeSize(elements.size());
    if constexpr (Raw<T>)
      append(elements.data(), elements.size() * sizeof(T));
    else
      for (const T& element : elements) write(element);
  }
  template <class T, size_t N>
  void write(const std::array<T, N>& elements) {
    for (const T& element : elements) write(element);
  }
  template <class T>
  void write(const std::optional<T>& optional) {
    write(optional.has_value());
    if (optional) write(*optional);
  }
  template <Aggregate T>
  void write(const T& aggregate) {
    const size_t start = beginAggregate();
    withMembers(aggregate, [this](const auto&... members) { (this->write(members), ...); });
    endAggregate(start);
  }

 private:
  void append(const void* data, size_t size);
  void writeSize(size_t size);
  size_t beginAggregate();
  void endAggregate(size_t start);

  Bytes bytes_;
};

class Reader {
 public:
  explicit Reader(ByteView bytes) : rest_(bytes) {}

  void read(Raw auto& number) { extract(&number, sizeof number); }
  void read(bool& truth);
  void read(std::string& text);

  template <class T>
  void read(std::vector<T>& elements) {
    elements.clear();
    if constexpr (Raw<T>) {
      elements.resize(readSize(sizeof(T)));
      extract(elements.data(), elements.size() * sizeof(T));
    } else {
      for (size_t left = readSize(1); left > 0; --left) {
        T element{};
        read(element);
        elements.push_back(std::move(element));
      }
    }
  }
  template <class T, size_t N>
  void read(std::array<T, N>& elements) {
    for (T& element : elements) read(element);
  }
  template <class T>
  void read(std::optional<T>& optional) {
    bool present = false;
    read(present);
    optional.reset();
    if (present) read(optional.emplace());
  }
  template <Aggregate T>
  void read(T& aggregate) {
    Reader inner(take(readSize(1)));
    withMembers(aggregate, [&](auto&... members) { ((inner.rest_.empty() ? void() : inner.read(members)), ...); });
  }

 private:
  ByteView take(size_t size);
  void extract(void* data, size_t size);
  /// A count of elements, all of which must fit in what is left.
  size_t readSize(size_t elementSize);

  ByteView rest_;
};

}  // namespace serialization

/// Equal values give equal bytes.
template <class T>
Bytes serialize(const T& value) {
  serialization::Writer writer;
  writer.write(value);
  return writer.take();
}

/// Throws CL_INVALID_BINARY if the bytes end too soon. Enumerations are not checked against their ranges.
template <class T>
T deserialize(ByteView bytes) {
  T value{};
  serialization::Reader(bytes).read(value);
  return value;
}

}  // namespace tuff
