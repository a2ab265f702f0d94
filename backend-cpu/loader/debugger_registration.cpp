#include "backend-cpu/loader/debugger_registration.hpp"

#include <elf.h>

#include <mutex>

namespace tuff::cpu {
namespace {

using Entry = DebuggerRegistration::Entry;

enum class Action : uint32_t { None, Register, Unregister };

struct Descriptor {
  uint32_t version = 1;
  Action action = Action::None;
  Entry* changed = nullptr;
  Entry* first = nullptr;
};

// A debugger finds these two by name among the symbols of each library, so they need not be exported.
[[gnu::used]] Descriptor descriptor asm("__jit_debug_descriptor");
void notifyDebugger() asm("__jit_debug_register_code");
[[gnu::used, gnu::noinline]] void notifyDebugger() { asm volatile("" ::: "memory"); }

std::mutex descriptorMutex;

void announce(Action action, Entry& entry) {
  descriptor.action = action;
  descriptor.changed = &entry;
  notifyDebugger();
}

/// The debugger relocates the object itself, once it knows where the sections are. The loader has checked its form.
void writeSectionAddresses(Bytes& object, const LoadedObject& loaded) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(object.data());
  const std::span sections(reinterpret_cast<Elf64_Shdr*>(&object[header.e_shoff]), header.e_shnum);
  const auto* names = reinterpret_cast<const char*>(&object[sections[header.e_shstrndx].sh_offset]);
  for (Elf64_Shdr& section : sections)
    if (section.sh_flags & SHF_ALLOC)
      section.sh_addr = reinterpret_cast<uintptr_t>(loaded.section(names + section.sh_name).data());
}

}  // namespace

DebuggerRegistration::DebuggerRegistration(Bytes object, const LoadedObject& loaded)
    : object_(std::move(object)), entry_{.object = object_.data(), .size = object_.size()} {
  writeSectionAddresses(object_, loaded);
  const std::lock_guard held(descriptorMutex);
  entry_.next = descriptor.first;
  if (entry_.next != nullptr) entry_.next->previous = &entry_;
  descriptor.first = &entry_;
  announce(Action::Register, entry_);
}

DebuggerRegistration::~DebuggerRegistration() {
  const std::lock_guard held(descriptorMutex);
  (entry_.previous != nullptr ? entry_.previous->next : descriptor.first) = entry_.next;
  if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
  announce(Action::Unregister, entry_);
}

}  // namespace tuff::cpu
