#pragma once

#include <memory>

#include "support/bytes.hpp"

namespace tuff::cpu {

/// An object file linked into this process. Its code is unmapped with it.
class LoadedObject {
 public:
  /// Gives null for a name that it does not know.
  using RoutineFinder = void* (*)(std::string_view name);

  /// Undefined symbols are resolved from a fixed list of routines that LLVM's code may call and by `findMore`, never
  /// from the process. Throws an Error that names the cause on failure.
  LoadedObject(ByteView object, const char* entryName, RoutineFinder findMore = nullptr);
  ~LoadedObject();

  [[nodiscard]] void* entry() const { return entry_; }
  /// Where a section has been put. Empty if there is none of that name.
  [[nodiscard]] ByteView section(std::string_view name) const;

 private:
  struct Mapping;
  std::unique_ptr<Mapping> mapping_;
  void* entry_ = nullptr;
};

}  // namespace tuff::cpu
