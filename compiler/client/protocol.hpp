// What the driver and a compile server say to each other. The driver sends a request and waits for its reply.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/client/compiler.hpp"
#include "compiler/client/options.hpp"

namespace tuff {

/// The descriptor on which `tuffc --serve` finds its socket.
constexpr int serverSocket = 3;

/// What one request may cost. A server that needs more ends itself.
constexpr unsigned compileSecondsLimit = 600;
constexpr uint64_t compileMemoryLimit = uint64_t{8} << 30;

/// How many of the programs that it last worked on a server keeps.
constexpr size_t heldProgramLimit = 16;

struct SourceRequest {
  std::string name;  ///< For diagnostics.
  std::string source;
  std::vector<EmbeddedHeader> headers;
  CompileOptions options;
  LanguageSupport language;
  BuildGoal goal = BuildGoal::Executable;
  bool isFile = false;  ///< The name is a path, and the source's own quoted includes are first looked for beside it.
};

/// A module from outside, which must be validated.
struct SpirvRequest {
  ProgramUnit unit;
  LanguageSupport language;
  BuildGoal goal = BuildGoal::Executable;
};

/// A binary of cl_khr_spir, to be made an intermediate program.
struct SpirRequest {
  Bytes bitcode;
};

struct LinkRequest {
  std::vector<ProgramUnit> units;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
};

struct CodeRequest {
  Digest program{};
  std::string kernel;
  Backend backend = Backend::Cpu;
  Bytes variant;
  std::vector<ProgramUnit> units;  ///< Empty in the hope that the server still holds the program.
};

enum class RequestKind : uint8_t { Source, Spirv, Spir, Link, Code };

/// One of the above, serialised.
struct Request {
  RequestKind kind = RequestKind::Source;
  Bytes body;
  std::string workingDirectory;  ///< Against which relative paths are resolved.
};

/// A path at which a build looked for a file.
struct FileDependency {
  std::string path;
  std::optional<Digest> content;  ///< Absent if there was nothing.
};

struct BuildReply {
  std::optional<ProgramBinary> binary;
  std::string log;
  std::vector<FileDependency> dependencies;
  bool isRepeatable = true;  ///< False if the result depends on the time of the build.
};

struct CodeReply {
  bool needsUnits = false;
  cl_int status = CL_SUCCESS;
  std::string reason;
  Bytes code;
};

/// Returns false if the peer has gone. Never raises SIGPIPE.
bool sendMessage(int socket, ByteView message);
/// Returns nothing if the peer has gone, or the socket's time limit has passed.
std::optional<Bytes> receiveMessage(int socket);

}  // namespace tuff
