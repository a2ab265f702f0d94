// A libFuzzer target for the driver's own parsers. The first byte chooses one, and the rest is its input. A parser may
// refuse its input with an Error, and may do nothing else wrong.
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "compiler/client/container.hpp"
#include "compiler/client/disk_cache.hpp"
#include "compiler/client/protocol.hpp"
#include "runtime/printf/printf_text.hpp"
#include "support/error.hpp"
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

void readCompileOptions(ByteView input) {
  parseCompileOptions(splitOptions(asText(input), CL_INVALID_VALUE), CL_INVALID_VALUE);
}

void readLinkOptions(ByteView input) { parseLinkOptions(asText(input)); }

void readContainer(ByteView input) { unpackContainer(input); }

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
    cache_.store(key_, {});
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_))
      if (entry.is_regular_file()) entry_ = entry;
  }
  ~ScratchCache() { fs::remove_all(folder_); }

  void read(ByteView content) {
    std::ofstream(entry_, std::ios::binary) << asText(content);
    if (const std::optional<Bytes> value = cache_.load(key_); value && !value->empty()) std::abort();
  }

 private:
  std::string folder_ = mkdtemp((fs::temp_directory_path() / "tuff-XXXXXX").string().data());
  DiskCache cache_{folder_, 1 << 20};
  Digest key_{1, 2};
  fs::path entry_;
};

void readCacheEntry(ByteView input) {
  static ScratchCache cache;
  cache.read(input);
}

constexpr std::array parsers{
    readCompileOptions,         readLinkOptions,          readContainer,           readSpirv,
    readPrintfBuffer,           readPrintfFormat,         readCacheEntry,          readMessage<Container>,
    readMessage<SourceRequest>, readMessage<CodeRequest>, readMessage<BuildReply>, readMessage<CodeReply>};

}  // namespace
}  // namespace tuff

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) try {
  if (size > 0) tuff::parsers[static_cast<size_t>(data[0]) % tuff::parsers.size()]({data + 1, size - 1});
  return 0;
} catch (const tuff::Error&) {
  return 0;
}
