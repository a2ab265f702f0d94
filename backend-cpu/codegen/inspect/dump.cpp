#include "backend-cpu/codegen/inspect/dump.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "support/digest.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

using namespace llvm;

namespace tuff::cpu {
namespace {

/// Made absolute when the process starts, in the application's folder, which a compile server then leaves.
const std::string folder = [] {
  SmallString<128> path(StringRef(setting("TUFF_DUMP")));
  if (!path.empty()) std::ignore = sys::fs::make_absolute(path);
  return std::string(path);
}();

}  // namespace

bool dumpIsOn() { return !folder.empty(); }

void writeDump(std::string_view kernel, ByteView variant, std::string_view extension, std::string_view text) {
  std::ignore = sys::fs::create_directories(folder);
  // A file's name has at most 255 bytes.
  const std::string path = fmt::format("{}/{}.{:.8}.{}", folder, sys::path::filename(kernel).take_front(240).str(),
                                       toHexadecimal(digestOf(variant)), extension);
  if (!mayWrite(text.size())) return log("TUFF_DUMP: {} would pass the limit on the size of files", path);
  if (const std::error_code error = writeInPlace(path, asBytes(text)))
    log("TUFF_DUMP: cannot write {}: {}", path, error.message());
}

}  // namespace tuff::cpu
