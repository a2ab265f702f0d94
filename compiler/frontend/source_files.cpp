#include "compiler/frontend/source_files.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>

asm(".pushsection .rodata\n"
    "tuffOpenclBaseHeader: .incbin \"" TUFF_OPENCL_BASE_HEADER
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" const char tuffOpenclBaseHeader[];

namespace tuff {
namespace {

using namespace llvm;

/// A file whose content was read when it was opened, so that Clang sees the very bytes that were hashed.
class ReadFile : public vfs::File {
 public:
  ReadFile(const vfs::Status& status, std::unique_ptr<MemoryBuffer> content)
      : status_(vfs::Status::copyWithNewSize(status, content->getBufferSize())), content_(std::move(content)) {}

  ErrorOr<vfs::Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(content_->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  std::unique_ptr<MemoryBuffer> content_;
};

class SourceFiles : public vfs::ProxyFileSystem {
 public:
  SourceFiles(std::span<const EmbeddedHeader> headers, const std::string& workingDirectory,
              std::vector<FileDependency>& dependencies)
      : ProxyFileSystem(vfs::createPhysicalFileSystem().release()), dependencies_(dependencies) {
    std::ignore = ProxyFileSystem::setCurrentWorkingDirectory(workingDirectory);
    add(clangHeader, tuffOpenclBaseHeader);
    for (const EmbeddedHeader& header : headers) add(Twine(embeddedHeaderFolder) + "/" + header.name, header.text);
  }

  ErrorOr<vfs::Status> status(const Twine& path) override {
    if (isInMemory(path)) return memory_.status(path);
    ErrorOr<vfs::Status> status = ProxyFileSystem::status(path);
    if (!status) record(path, std::nullopt);
    if (!status || !status->isDirectory()) return status;
    // Clang would search a folder of two names only once, though one of them may later name another.
    return vfs::Status(status->getName(), vfs::getNextVirtualUniqueID(), status->getLastModificationTime(),
                       status->getUser(), status->getGroup(), status->getSize(), status->getType(),
                       status->getPermissions());
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    if (isInMemory(path)) return memory_.openFileForRead(path);
    const ErrorOr<vfs::Status> found = status(path);
    if (!found) return found.getError();
    // A pipe or a device might never end.
    if (!found->isRegularFile()) {
      record(path, Digest{});  // No content matches it, so a file that takes its place is noticed.
      // A shared Clang has its own C++ library, and knows only the error codes that LLVM has made.
      return memory_.openFileForRead(path);
    }
    auto content = getUnderlyingFS().getBufferForFile(path, -1, true, /*IsVolatile=*/true);
    if (!content) return content.getError();
    record(path, digestOf(asBytes((*content)->getBuffer())));
    return std::make_unique<ReadFile>(*found, std::move(*content));
  }

 private:
  static bool isInMemory(const Twine& path) {
    const std::string text = path.str();
    return text.starts_with(clangHeaderFolder) || text.starts_with(embeddedHeaderFolder);
  }

  void add(const Twine& path, StringRef text) { memory_.addFile(path, 0, MemoryBuffer::getMemBuffer(text)); }

  void record(const Twine& path, std::optional<Digest> content) {
    if (recorded_.insert(path.str()).second) dependencies_.push_back({path.str(), content});
  }

  vfs::InMemoryFileSystem memory_;
  StringSet<> recorded_;
  std::vector<FileDependency>& dependencies_;
};

}  // namespace

IntrusiveRefCntPtr<vfs::FileSystem> sourceFiles(std::span<const EmbeddedHeader> headers,
                                                const std::string& workingDirectory,
                                                std::vector<FileDependency>& dependencies) {
  return makeIntrusiveRefCnt<SourceFiles>(headers, workingDirectory, dependencies);
}

}  // namespace tuff
