#include "compiler/client/server_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "compiler/client/server_process.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/serialize.hpp"

namespace tuff {

struct ServerLease::Server {
  ServerProcess process;
  std::vector<Digest> programs;  ///< The most recently used last.
  bool isBusy = false;
  bool isDead = false;
  bool hasWaited = false;  ///< Whether it has been idle, and so had the chance to end for that reason.
};

namespace {

using Server = ServerLease::Server;

/// One more than there are processors, so that work in the background never holds up a build.
size_t serverLimit() {
  cpu_set_t processors;
  const int count = sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : CPU_SETSIZE;
  return std::min(count + 1, 32);
}

/// Not a std::future, whose code the linker takes from LLVM's archives, where ThreadSanitizer cannot see it.
struct Computation {
  std::mutex mutex;
  Bytes result;
  std::exception_ptr failure;
  bool isDone = false;
};

struct Pool {
  std::mutex mutex;
  std::condition_variable serverReturned;
  std::list<Server> servers;
  std::map<Digest, std::shared_ptr<Computation>> computations;
  size_t limit = serverLimit();
};

Pool& pool() {
  static Pool* current = [] {
    pthread_atfork([] { pool().mutex.lock(); }, [] { pool().mutex.unlock(); },
                   [] {
                     // The rest of the old pool belongs to threads that the child does not have.
                     current->servers.clear();
                     current = new Pool;
                   });
    return new Pool;
  }();
  return *current;
}

bool holds(const Server& server, const Digest& program) { return std::ranges::contains(server.programs, program); }

Server* acquire(const Digest& program) {
  Pool& all = pool();
  std::unique_lock lock(all.mutex);
  Server* chosen = nullptr;
  all.serverReturned.wait(lock, [&] {
    for (Server& server : all.servers)
      if (!server.isBusy && (chosen == nullptr || holds(server, program))) chosen = &server;
    return chosen != nullptr || all.servers.size() < all.limit;
  });
  if (chosen == nullptr) chosen = &all.servers.emplace_back();
  chosen->isBusy = true;
  return chosen;
}

void release(Server* server) {
  if (server == nullptr) return;
  Pool& all = pool();
  const std::lock_guard lock(all.mutex);
  server->isBusy = false;
  server->hasWaited = true;
  if (server->isDead) all.servers.remove_if([&](const Server& each) { return &each == server; });
  all.serverReturned.notify_all();
}

}  // namespace

ServerLease::ServerLease(const Digest& program) : server_(acquire(program)) {}

ServerLease::~ServerLease() { release(server_); }

Bytes ServerLease::ask(const Request& request) {
  const Bytes message = serialize(request);
  while (true) {
    server_->isDead = true;
    std::optional<Bytes> reply = server_->process.exchange(message);
    const std::string output = server_->process.takeOutput();
    if (reply) {
      server_->isDead = false;
      if (!output.empty()) log("tuffc said: {}", output);
      return std::move(*reply);
    }
    // A server that has ended in silence may have done so before the request came.
    require(output.empty() && server_->hasWaited, CL_OUT_OF_RESOURCES, "the compiler stopped: {}",
            output.empty() ? "it was killed" : output);
    release(std::exchange(server_, nullptr));
    server_ = acquire({});
  }
}

bool ServerLease::holds(const Digest& program) const { return tuff::holds(*server_, program); }

void ServerLease::noteThatItHolds(const Digest& program) {
  std::vector<Digest>& programs = server_->programs;
  std::erase(programs, program);
  programs.push_back(program);
  if (programs.size() > heldProgramLimit) programs.erase(programs.begin());
}

Bytes computeOnce(const Digest& key, const std::function<Bytes()>& compute) {
  Pool& all = pool();
  std::unique_lock lock(all.mutex);
  const auto computation = all.computations.try_emplace(key, std::make_shared<Computation>()).first->second;
  lock.unlock();
  const std::lock_guard turn(computation->mutex);
  if (!std::exchange(computation->isDone, true)) {
    try {
      computation->result = compute();
    } catch (const std::exception&) {
      computation->failure = std::current_exception();
    }
    lock.lock();
    all.computations.erase(key);
    lock.unlock();
  }
  if (computation->failure) std::rethrow_exception(computation->failure);
  return computation->result;
}

void stopIdleServers() {
  Pool& all = pool();
  const std::lock_guard lock(all.mutex);
  all.servers.remove_if([](const Server& server) { return !server.isBusy; });
}

}  // namespace tuff
