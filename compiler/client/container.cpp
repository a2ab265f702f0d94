#include "compiler/client/container.hpp"

#include <CL/cl_ext.h>

#include "support/error.hpp"
#include "support/serialize.hpp"

namespace tuff {
namespace {

constexpr std::string_view magic = "\x7fTuffBin";

}  // namespace

Bytes packContainer(const Container& container) {
  const Bytes content = serialize(container);
  const Bytes checksum = serialize(digestOf(content));
  Bytes bytes = copyOf(asBytes(magic));
  bytes.insert(bytes.end(), checksum.begin(), checksum.end());
  bytes.insert(bytes.end(), content.begin(), content.end());
  return bytes;
}

bool isContainer(ByteView bytes) { return asText(bytes).starts_with(magic); }

bool isSpir(ByteView bytes) {
  return asText(bytes).starts_with("BC\xC0\xDE") || asText(bytes).starts_with("\xDE\xC0\x17\x0B");
}

Container unpackContainer(ByteView bytes) {
  require(isContainer(bytes), CL_INVALID_BINARY, "the binary was not made by Tuff");
  const auto checksum = deserialize<Digest>(bytes.subspan(magic.size()));
  const ByteView content = bytes.subspan(magic.size() + sizeof checksum);
  require(digestOf(content) == checksum, CL_INVALID_BINARY, "the binary is cut short or damaged");

  auto container = deserialize<Container>(content);
  require(container.version <= Container().version, CL_INVALID_BINARY,
          "the binary has format {}, which needs a later release of Tuff", container.version);
  const bool hasKnownType =
      container.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || container.type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
      container.type == CL_PROGRAM_BINARY_TYPE_INTERMEDIATE || container.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  require(hasKnownType && !container.units.empty(), CL_INVALID_BINARY, "the binary holds no program");
  return container;
}

}  // namespace tuff
