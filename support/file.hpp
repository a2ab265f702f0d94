#pragma once

#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "support/bytes.hpp"

namespace tuff {

/// Owns a file descriptor, or holds a negative number.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// Never waits, even for a pipe.
FileDescriptor openForReading(const std::string& path);

/// The whole of a regular file, wherever the descriptor's position is. Nothing if it is not one or cannot be read.
std::optional<Bytes> readAll(const FileDescriptor& file);

/// Writes into the file and does not replace it, since it may be a link, a pipe or a device. "-" is standard output.
std::error_code writeInPlace(const std::string& path, ByteView content);

/// Whether a file may grow to this size. Writing past the process's limit would kill it with SIGXFSZ.
bool mayWrite(size_t size);

}  // namespace tuff
