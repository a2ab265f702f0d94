#include "compiler/server/serve.hpp"

#include <llvm/IR/Module.h>
#include <sys/socket.h>
#include <unistd.h>

#include "compiler/client/protocol.hpp"
#include "compiler/program/build.hpp"
#include "compiler/server/watchdog.hpp"
#include "support/error.hpp"
#include "support/serialize.hpp"

namespace tuff {
namespace {

constexpr timeval idleLimit{.tv_sec = 30};
/// A server that has grown this large gives its memory back by ending. The driver starts another when it needs one.
constexpr uint64_t retirementMemory = uint64_t{2} << 30;

class Server {
 public:
  explicit Server(CodeGenerator (*generatorFor)(Backend)) : generatorFor_(generatorFor) {}

  Bytes answer(const Request& request) {
    switch (request.kind) {
      case RequestKind::Source:
        return serialize(builder_.build(deserialize<SourceRequest>(request.body), request.workingDirectory));
      case RequestKind::Spirv: return serialize(builder_.build(deserialize<SpirvRequest>(request.body)));
      case RequestKind::Spir:  return serialize(builder_.build(deserialize<SpirRequest>(request.body)));
      case RequestKind::Link:  return serialize(builder_.build(deserialize<LinkRequest>(request.body)));
      case RequestKind::Code:  return serialize(generate(deserialize<CodeRequest>(request.body)));
    }
    fail(CL_INVALID_VALUE, "the request is of an unknown kind");
  }

 private:
  CodeReply generate(const CodeRequest& request) try {
    LinkedProgram* program = builder_.program(request.program, request.units);
    if (program == nullptr) return {.needsUnits = true};
    const CodeGenerator generator = generatorFor_(request.backend);
    PreparedKernel kernel = program->prepare(request.kernel, generator.builtinTraits(request.variant));
    return {.code = generator.generate(std::move(kernel), request.variant)};
  } catch (const Error& error) {
    return {.status = error.code(), .reason = error.what()};
  }

  CodeGenerator (*generatorFor_)(Backend);
  Builder builder_;
};

}  // namespace

void serve(CodeGenerator (*generatorFor)(Backend)) {
  // Requests name their own folder, and this one's file system should be free to be unmounted.
  std::ignore = chdir("/");
  setsockopt(serverSocket, SOL_SOCKET, SO_RCVTIMEO, &idleLimit, sizeof idleLimit);
  static Server& server = *new Server(generatorFor);  // Never destroyed, since the process ends with it.
  while (const std::optional<Bytes> request = receiveMessage(serverSocket)) {
    const Watchdog watchdog(serverSocket, compileSecondsLimit, compileMemoryLimit);
    if (!sendMessage(serverSocket, server.answer(deserialize<Request>(*request)))) return;
    if (peakMemory() > retirementMemory) return;
  }
}

}  // namespace tuff
