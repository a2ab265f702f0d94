#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "support/digest.hpp"
#include "support/file.hpp"

namespace tuff {

/// Tells one build of the compiler from another.
const Digest& compilerIdentity();

/// A running `tuffc --serve`. It is no child of the application, which so gets no SIGCHLD for it and cannot wait for
/// it. It shares no descriptor with the application but these two, and ends when its socket is closed.
class ServerProcess {
 public:
  /// Does not wait for the server to get ready. Throws CL_COMPILER_NOT_AVAILABLE with the cause.
  ServerProcess();
  ~ServerProcess();

  /// The reply, or nothing if the server has ended or is stuck.
  std::optional<Bytes> exchange(ByteView request);
  /// What the server has written to its standard error since the last call.
  std::string takeOutput();

 private:
  /// A descriptor that the application may have closed, and whose number it may have reused.
  struct Channel {
    Channel() = default;
    explicit Channel(FileDescriptor opened);
    [[nodiscard]] bool isOurs() const;

    FileDescriptor file;
    std::pair<dev_t, ino_t> identity;
  };

  Channel socket_;
  Channel output_;
};

}  // namespace tuff
