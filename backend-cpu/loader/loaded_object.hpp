#pragma once

#include <memory>

#include "support/bytes.hpp"

namespace tuff::cpu {

/// An object file linked into this process. Its code is unmapped with it.
class LoadedObject {
 public:
  /// Undefined symbols are resolved from a fixed list of routines that LLVM's code may call, never from the process.
  /// Throws an Error that names the cause on failure.
  LoadedObject(ByteView object, const char* entryName);
  ~LoadedObject();

  [[nodiscard]] void* entry() const { return entry_; }

 private:
  struct Mapping;
  std::unique_ptr<Mapping> mapping_;
  void* entry_ = nullptr;
};

}  // namespace tuff::cpu
