#include "compiler/client/protocol.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace tuff {
namespace {

/// Repeats `step`, which moves some of the bytes and returns their number, until none are left.
template <class Byte, class Step>
bool transferAll(std::span<Byte> bytes, Step step) {
  while (!bytes.empty()) {
    const ssize_t count = step(bytes);
    if (count > 0)
      bytes = bytes.subspan(count);
    else if (count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

bool sendAll(int socket, ByteView bytes) {
  return transferAll(bytes, [&](ByteView rest) { return send(socket, rest.data(), rest.size(), MSG_NOSIGNAL); });
}

bool receiveAll(int socket, std::span<std::byte> bytes) {
  return transferAll(bytes, [&](std::span<std::byte> rest) { return recv(socket, rest.data(), rest.size(), 0); });
}

}  // namespace

bool sendMessage(int socket, ByteView message) {
  const uint64_t size = message.size();
  return sendAll(socket, std::as_bytes(std::span(&size, 1))) && sendAll(socket, message);
}

std::optional<Bytes> receiveMessage(int socket) {
  uint64_t size = 0;
  if (!receiveAll(socket, std::as_writable_bytes(std::span(&size, 1))) || size > UINT32_MAX) return std::nullopt;
  // It grows as the bytes arrive, so a wrong size costs no memory.
  constexpr size_t firstPart = 256 << 10;
  Bytes message;
  while (message.size() < size) {
    const size_t received = message.size();
    message.resize(std::min(size, 4 * received + firstPart));
    if (!receiveAll(socket, std::span(message).subspan(received))) return std::nullopt;
  }
  return message;
}

}  // namespace tuff
