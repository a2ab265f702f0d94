// A libFuzzer target for the driver's own parsers. The first byte chooses one, and the rest is its input. A parser may
// refuse its input with an Error, and may do nothing else wrong.
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "compiler/client/container.hpp"
#include "compiler/client/disk_cache.hpp"
#include "compiler/client/protocol.hpp"
#include "runtime/printf/printf_text.hpp"
#include "samples.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "support/serialize.hpp"

namespace tuff {
namespace {

namespace fs = std::filesystem;

/// What has been read once must survive being written and read again.
template <class T>
void readMessage(ByteView input) {
  const Bytes written = serialize(deserialize<T>(input));
  if (serialize(deserialize<T>(written)) != written) std::abort();
}

void readFrames(ByteView input) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) != 0) std::abort();
  const FileDescriptor reader(ends[0]);
  send(FileDescriptor(ends[1]).get(), input.data(), input.size(), 0);
  while (const std::optional<Bytes> message = receiveMessage(reader.get())) readMessage<Request>(*message);
}

Bytes sampleFrame() {
  const Bytes message = serialize(Request{RequestKind::Code, serialize(samples::codeRequest()), "/"});
  Bytes frame = serialize(uint64_t{message.size()});
  frame.insert(frame.end(), message.begin(), message.end());
  return frame;
}

void readCompileOptions(ByteView input) {
  parseCompileOptions(splitOptions(asText(input), CL_INVALID_VALUE), CL_INVALID_VALUE);
}

void readLinkOptions(ByteView input) { parseLinkOptions(asText(input)); }

void readContainer(ByteView input) { unpackContainer(input); }

/// Gives the content its right checksum, which no mutation would find.
void readContainerContent(ByteView input) { unpackContainer(packContainer(deserialize<Container>(input))); }

void readSpirv(ByteView input) { inspectSpirv(input); }

void readPrintfBuffer(ByteView input) {
  static const std::vector<std::string> strings{"%d %s %v4hlf %p\n", "text"};
  printfText(input, strings);
}

void readPrintfFormat(ByteView input) {
  const ByteView data = asBytes("0123456789abcdef");
  const PrintfCall call{asText(input),
                        {{PrintfKind::Integer, 4, data.first(4)},
                         {PrintfKind::Float, 4, data},
                         {PrintfKind::Text, 1, data},
                         {PrintfKind::Float, 8, data.first(8)},
                         {PrintfKind::Integer, 1, data},
                         {PrintfKind::Pointer, 8, data.first(8)}}};
  std::string text;
  appendPrintfText(text, call);
}

class ScratchCache {
 public:
  ScratchCache() {
    cache_.store(key_, asBytes("value"));
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_))
      if (entry.is_regular_file()) entry_ = entry;
    sample = *readAll(openForReading(entry_));
  }
  ~ScratchCache() { fs::remove_all(folder_); }

  void read(ByteView content) {
    std::ofstream(entry_, std::ios::binary) << asText(content);
    const std::optional<Bytes> value = cache_.load(key_);
    if (value && !std::ranges::equal(*value, content.first(content.size() - sizeof(Digest)))) std::abort();
  }

  Bytes sample;

 private:
  std::string folder_ = mkdtemp((fs::temp_directory_path() / "tuff-XXXXXX").string().data());
  DiskCache cache_{folder_, 1 << 20};
  Digest key_{1, 2};
  fs::path entry_;
};

struct Parser {
  void (*read)(ByteView);
  Bytes sample;
};

const std::vector<Parser>& parsers() {
  static ScratchCache cache;
  static const std::vector<Parser> all{
      {readCompileOptions, copyOf(asBytes(samples::compileOptions))},
      {readLinkOptions, copyOf(asBytes(samples::linkOptions))},
      {readContainer, packContainer(samples::container())},
      {readContainerContent, serialize(samples::container())},
      {readSpirv, samples::spirv()},
      {readPrintfBuffer, samples::printfBuffer()},
      {readPrintfFormat, copyOf(asBytes(samples::printfFormat))},
      {[](ByteView input) { cache.read(input); }, cache.sample},
      {readFrames, sampleFrame()},
      {readMessage<SourceRequest>, serialize(samples::sourceRequest())},
      {readMessage<CodeRequest>, serialize(samples::codeRequest())},
      {readMessage<BuildReply>, serialize(samples::buildReply())},
      {readMessage<CodeReply>, serialize(CodeReply{.reason = "reason", .code = samples::spirv()})}};
  return all;
}

}  // namespace
}  // namespace tuff

extern "C" size_t LLVMFuzzerMutate(std::byte* data, size_t size, size_t maxSize);

/// Now and then it starts again from a sample, so the fuzzer needs no corpus.
extern "C" size_t LLVMFuzzerCustomMutator(std::byte* data, size_t size, size_t maxSize, unsigned random) {
  constexpr unsigned rarity = 64;
  const size_t index = random / rarity % tuff::parsers().size();
  const tuff::Bytes& sample = tuff::parsers()[index].sample;
  if (random % rarity != 0 || sample.size() >= maxSize) return LLVMFuzzerMutate(data, size, maxSize);
  data[0] = static_cast<std::byte>(index);
  std::ranges::copy(sample, data + 1);
  return 1 + sample.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) try {
  if (size > 0) tuff::parsers()[static_cast<size_t>(data[0]) % tuff::parsers().size()].read({data + 1, size - 1});
  return 0;
} catch (const tuff::Error&) {
  return 0;
}
