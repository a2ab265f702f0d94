// The process's compile servers: as many as there is parallel work for, up to a limit. A child of fork has none.
#pragma once

#include <functional>

#include "compiler/client/protocol.hpp"

namespace tuff {

/// One server, for one thread's use.
class ServerLease {
 public:
  /// Prefers an idle server that holds `program`, and waits if there are too many busy ones to start another.
  explicit ServerLease(const Digest& program = {});
  ~ServerLease();
  ServerLease(const ServerLease&) = delete;
  ServerLease& operator=(const ServerLease&) = delete;

  /// Returns the serialised reply. Throws CL_OUT_OF_RESOURCES, with the server's last words, if it dies of the request.
  Bytes ask(const Request& request);

  /// Whether the server has probably kept this program from an earlier request.
  [[nodiscard]] bool holds(const Digest& program) const;
  void noteThatItHolds(const Digest& program);

  struct Server;

 private:
  Server* server_;
};

/// Returns what `compute` does. Threads that come with the same key meanwhile wait for that result, or exception.
Bytes computeOnce(const Digest& key, const std::function<Bytes()>& compute);

void stopIdleServers();

}  // namespace tuff
