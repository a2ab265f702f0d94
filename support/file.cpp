#include "support/file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace tuff {

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

FileDescriptor openForReading(const std::string& path) {
  return FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

std::optional<Bytes> readAll(const FileDescriptor& file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  Bytes content(status.st_size);
  if (pread(file.get(), content.data(), content.size(), 0) != status.st_size) return std::nullopt;
  return content;
}

std::error_code writeInPlace(const std::string& path, ByteView content) {
  std::FILE* const file = path == "-" ? stdout : std::fopen(path.c_str(), "we");
  if (file == nullptr) return {errno, std::generic_category()};
  const bool isWritten = content.empty() || std::fwrite(content.data(), content.size(), 1, file) == 1;
  const bool isClosed = (file == stdout ? std::fflush(file) : std::fclose(file)) == 0;
  return {isWritten && isClosed ? 0 : errno, std::generic_category()};
}

bool mayWrite(size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

}  // namespace tuff
