#include "compiler/client/compiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>

#include "compiler/client/container.hpp"
#include "compiler/client/debug_source.hpp"
#include "compiler/client/disk_cache.hpp"
#include "compiler/client/server_pool.hpp"
#include "compiler/client/server_process.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/serialize.hpp"
#include "support/trace.hpp"

namespace tuff {
namespace {

enum class Entry : uint8_t { Build, Code, Note, Application };

template <class... Parts>
Digest keyOf(Entry entry, const Parts&... parts) {
  serialization::Writer writer;
  writer.write(compilerIdentity());
  writer.write(entry);
  (writer.write(parts), ...);
  return digestOf(writer.take());
}

Digest codeKey(const ProgramBinary& program, const KernelInfo& kernel, Backend backend, ByteView variant) {
  return keyOf(Entry::Code, program.digest, kernel.name, backend, digestOf(variant));
}

Digest noteKey(const ProgramBinary& program, const KernelInfo& kernel, ByteView topic) {
  return keyOf(Entry::Note, program.digest, kernel.name, digestOf(topic));
}

bool isUnchanged(const FileDependency& dependency) {
  if (!dependency.content) return access(dependency.path.c_str(), F_OK) != 0;
  const std::optional<Bytes> content = readAll(openForReading(dependency.path));
  return content && digestOf(*content) == dependency.content;
}

std::string workingDirectory() {
  std::array<char, PATH_MAX> path{};
  return getcwd(path.data(), path.size()) != nullptr ? path.data() : "/";
}

bool isCurrent(const BuildReply& reply) { return std::ranges::all_of(reply.dependencies, isUnchanged); }

Bytes buildAndStore(const Request& request, const Digest& key) {
  ServerLease server;
  Bytes bytes = server.ask(request);
  const auto reply = deserialize<BuildReply>(bytes);
  if (!reply.binary) return bytes;
  if (reply.binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) server.noteThatItHolds(reply.binary->digest);
  if (reply.isRepeatable) DiskCache::ofUser().store(key, bytes);
  return bytes;
}

BuildReply cachedOrBuilt(Request request) {
  // Relative paths are checked against the folder of the moment, so the folder is no part of the key.
  const Digest key = keyOf(Entry::Build, request.kind, digestOf(request.body));
  if (const std::optional<Bytes> entry = DiskCache::ofUser().load(key)) {
    auto reply = deserialize<BuildReply>(*entry);
    if (isCurrent(reply)) return reply;
  }
  request.workingDirectory = workingDirectory();
  while (true) {
    bool isOwn = false;
    auto reply = deserialize<BuildReply>(computeOnce(keyOf(Entry::Build, key, request.workingDirectory), [&] {
      isOwn = true;
      return buildAndStore(request, key);
    }));
    // A build that another thread began may have read a header before it changed.
    if (isOwn || isCurrent(reply)) return reply;
  }
}

BuildResult build(RequestKind kind, Bytes body) try {
  BuildReply reply = cachedOrBuilt({kind, std::move(body)});
  if (!reply.binary) return {nullptr, std::move(reply.log)};
  return {std::make_shared<ProgramBinary>(std::move(*reply.binary)), std::move(reply.log)};
} catch (const Error& error) {
  return {nullptr, fmt::format("error: {}\n", error.what())};
}

SharedBinary loaded(BuildResult result) {
  require(result.binary != nullptr, CL_INVALID_BINARY, "the binary cannot be loaded: {}", result.log);
  return std::move(result.binary);
}

CompileOptions parse(std::string_view options, BuildGoal goal) {
  const cl_int errorCode = goal == BuildGoal::Object ? CL_INVALID_COMPILER_OPTIONS : CL_INVALID_BUILD_OPTIONS;
  return parseCompileOptions(splitOptions(options, errorCode), errorCode);
}

Bytes askForCode(const ProgramBinary& program, CodeRequest request) {
  ServerLease server(program.digest);
  CodeReply reply{.needsUnits = true};
  if (server.holds(program.digest)) reply = deserialize<CodeReply>(server.ask({RequestKind::Code, serialize(request)}));
  if (reply.needsUnits) {
    request.units = program.units;
    reply = deserialize<CodeReply>(server.ask({RequestKind::Code, serialize(request)}));
  }
  server.noteThatItHolds(program.digest);
  require(reply.status == CL_SUCCESS, reply.status, "no code for the kernel '{}': {}", request.kernel, reply.reason);
  return std::move(reply.code);
}

}  // namespace

BuildResult buildSource(std::string_view source, std::span<const EmbeddedHeader> headers, std::string_view options,
                        const LanguageSupport& language, BuildGoal goal) {
  SourceRequest request{.name = "<source>",
                        .source = std::string(source),
                        .headers = {headers.begin(), headers.end()},
                        .options = parse(options, goal),
                        .language = language,
                        .goal = goal};
  addDebuggingNeeds(request);
  return build(RequestKind::Source, serialize(request));
}

BuildResult buildSpirv(ByteView spirv, std::span<const SpecializationConstant> constants, std::string_view options,
                       const LanguageSupport& language, BuildGoal goal) {
  ProgramUnit unit{copyOf(spirv), parse(options, goal).settings, {constants.begin(), constants.end()}};
  return build(RequestKind::Spirv, serialize(SpirvRequest{std::move(unit), language, goal}));
}

BuildResult linkBinaries(std::span<const SharedBinary> inputs, std::string_view options) {
  LinkRequest request;
  if (parseLinkOptions(options).createsLibrary) request.type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  for (const SharedBinary& input : inputs)
    request.units.insert(request.units.end(), input->units.begin(), input->units.end());
  return build(RequestKind::Link, serialize(request));
}

Bytes saveBinary(const ProgramBinary& binary) {
  return packContainer({.type = binary.type,
                        .units = binary.units,
                        .compiler = compilerIdentity(),
                        .reflection = serialize(binary.reflection)});
}

SharedBinary loadBinary(ByteView bytes) {
  if (isSpir(bytes)) return loaded(build(RequestKind::Spir, serialize(SpirRequest{copyOf(bytes)})));
  Container container = unpackContainer(bytes);
  const bool isExecutable = container.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  if (isExecutable && container.compiler != compilerIdentity())
    return loaded(build(RequestKind::Link, serialize(LinkRequest{std::move(container.units)})));
  const Digest digest = digestOf(serialize(container.units));
  return std::make_shared<ProgramBinary>(
      ProgramBinary{container.type, std::move(container.units), digest,
                    isExecutable ? deserialize<Reflection>(container.reflection) : Reflection()});
}

Bytes generateCode(const ProgramBinary& program, const KernelInfo& kernel, Backend backend, ByteView variant) {
  const Digest key = codeKey(program, kernel, backend, variant);
  return computeOnce(key, [&] {
    if (std::optional<Bytes> cached = DiskCache::ofUser().load(key)) return std::move(*cached);
    const TraceSpan span("generate code for", kernel.name);
    Bytes code = askForCode(program, {program.digest, kernel.name, backend, copyOf(variant)});
    DiskCache::ofUser().store(key, code);
    return code;
  });
}

std::optional<Bytes> cachedCode(const ProgramBinary& program, const KernelInfo& kernel, Backend backend,
                                ByteView variant) {
  return DiskCache::ofUser().load(codeKey(program, kernel, backend, variant));
}

void storeNote(const ProgramBinary& program, const KernelInfo& kernel, ByteView topic, ByteView note) {
  DiskCache::ofUser().store(noteKey(program, kernel, topic), note);
}

std::optional<Bytes> cachedNote(const ProgramBinary& program, const KernelInfo& kernel, ByteView topic) {
  return DiskCache::ofUser().load(noteKey(program, kernel, topic));
}

void expectBuilds() try {
  static std::atomic_flag wasCalled;
  if (wasCalled.test_and_set()) return;
  // An application that has run with this cache before will probably find its programs there.
  const Digest key = keyOf(Entry::Application, std::string(program_invocation_name));
  if (DiskCache::ofUser().load(key)) return;
  const ServerLease started;
  DiskCache::ofUser().store(key, {});
} catch (const std::exception& error) {
  log("{}", error.what());
}

void releaseCompilers() { stopIdleServers(); }

}  // namespace tuff
