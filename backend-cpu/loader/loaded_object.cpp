// JITLink is driven directly, with no ORC session: an object needs nothing from any other, and every step here
// completes before it returns.
#include "backend-cpu/loader/loaded_object.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/ExecutionEngine/JITLink/ELF_aarch64.h>
#include <llvm/ExecutionEngine/JITLink/ELF_x86_64.h>
#include <unistd.h>

#include "backend-cpu/loader/routines.hpp"
#include "support/error.hpp"
#include "support/llvm-releases/jit_link.hpp"

namespace tuff::cpu {
namespace {

namespace jitlink = llvm::jitlink;

#if defined(__x86_64__)
constexpr auto readObject = jitlink::createLinkGraphFromELFObject_x86_64;
constexpr auto linkGraph = jitlink::link_ELF_x86_64;
#elif defined(__aarch64__)
constexpr auto readObject = jitlink::createLinkGraphFromELFObject_aarch64;
constexpr auto linkGraph = jitlink::link_ELF_aarch64;
#else
#error "The CPU device needs x86-64 or AArch64."
#endif

/// What linking leaves behind.
struct Linked {
  Linked() = default;
  Linked(const Linked&) = delete;
  ~Linked() {
    try {
      if (allocation) memory.deallocate(std::move(allocation), llvm::consumeError);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): JITLink needs memory to free any.
    }
  }

  jitlink::InProcessMemoryManager memory{static_cast<uint64_t>(sysconf(_SC_PAGESIZE))};
  jitlink::JITLinkMemoryManager::FinalizedAlloc allocation;
  void* entry = nullptr;
  llvm::StringMap<ByteView> sections;
  std::string failure;
};

llvm::Error linkError(const llvm::Twine& reason) { return llvm::make_error<jitlink::JITLinkError>(reason); }

/// Linux allows a process some 65,000 mappings, and neighbours with the same protection count as one.
llvm::Error placeConstantsWithCode(jitlink::LinkGraph& graph) {
  using llvm::orc::MemProt;
  using llvm::operator|;
  for (jitlink::Section& section : graph.sections())
    if (section.getMemProt() == MemProt::Read) section.setMemProt(MemProt::Read | MemProt::Exec);
  return llvm::Error::success();
}

class LinkContext final : public jitlink::JITLinkContext {
 public:
  LinkContext(Linked& linked, llvm::StringRef entryName, LoadedObject::RoutineFinder findMore)
      : JITLinkContext(nullptr), linked_(linked), entryName_(entryName), findMore_(findMore) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return linked_.memory; }

  llvm::Error modifyPassConfig(jitlink::LinkGraph& /*graph*/, jitlink::PassConfiguration& passes) override {
    passes.PostPrunePasses.emplace_back(placeConstantsWithCode);  // By then there is the table of addresses too.
    return llvm::Error::success();
  }

  void lookup(const LookupMap& symbols, std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    jitlink::AsyncLookupResult found;
    for (const auto& [symbol, flags] : symbols) {
      const llvm::StringRef name = portable::textOf(symbol);
      void* routine = findRoutine(name);
      if (!routine && findMore_) routine = findMore_(name);
      if (!routine) return next->run(linkError("it calls the undefined function " + name));
      found[symbol] = {llvm::orc::ExecutorAddr::fromPtr(routine), llvm::JITSymbolFlags::Exported};
    }
    next->run(std::move(found));
  }

  llvm::Error notifyResolved(jitlink::LinkGraph& graph) override {
    for (const jitlink::Symbol* symbol : graph.defined_symbols())
      if (portable::textOf(symbol->getName()) == entryName_) linked_.entry = symbol->getAddress().toPtr<void*>();
    for (const jitlink::Section& section : graph.sections()) {
      const jitlink::SectionRange range(section);
      linked_.sections[section.getName()] = {range.getStart().toPtr<const std::byte*>(), range.getSize()};
    }
    return linked_.entry ? llvm::Error::success() : linkError("it does not define " + entryName_);
  }

  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    linked_.allocation = std::move(allocation);
  }

  void notifyFailed(llvm::Error error) override { linked_.failure = llvm::toString(std::move(error)); }

 private:
  Linked& linked_;
  llvm::StringRef entryName_;
  LoadedObject::RoutineFinder findMore_;
};

}  // namespace

struct LoadedObject::Mapping : Linked {};

LoadedObject::LoadedObject(ByteView object, const char* entryName, RoutineFinder findMore)
    : mapping_(std::make_unique<Mapping>()) {
  // LLVM reads the headers in place, and `object` may be at any alignment.
  const Bytes aligned = copyOf(object);
  auto graph = portable::readGraph(readObject, llvm::MemoryBufferRef(asText(aligned), "kernel"));
  if (graph)
    linkGraph(std::move(*graph), std::make_unique<LinkContext>(*mapping_, entryName, findMore));
  else
    mapping_->failure = llvm::toString(graph.takeError());
  require(bool{mapping_->allocation}, CL_OUT_OF_RESOURCES, "the kernel's code cannot be loaded: {}", mapping_->failure);
  entry_ = mapping_->entry;
}

LoadedObject::~LoadedObject() = default;

ByteView LoadedObject::section(std::string_view name) const { return mapping_->sections.lookup(name); }

}  // namespace tuff::cpu
