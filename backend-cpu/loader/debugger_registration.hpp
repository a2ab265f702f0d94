#pragma once

#include <cstdint>

#include "backend-cpu/loader/loaded_object.hpp"

namespace tuff::cpu {

/// Shows an object's symbols and debug information to debuggers for as long as it lives, by GDB's JIT interface.
class DebuggerRegistration {
 public:
  /// `loaded` has been made from `object`, and outlives this.
  DebuggerRegistration(Bytes object, const LoadedObject& loaded);
  DebuggerRegistration(const DebuggerRegistration&) = delete;
  ~DebuggerRegistration();

  /// As the debugger expects it.
  struct Entry {
    Entry* next = nullptr;
    Entry* previous = nullptr;
    const std::byte* object = nullptr;
    uint64_t size = 0;
  };

 private:
  Bytes object_;
  Entry entry_;
};

}  // namespace tuff::cpu
