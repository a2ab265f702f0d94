#include "backend-cpu/device/workspace.hpp"

#include <algorithm>

/// Calls `entry` with the first five arguments on another stack. swapcontext would cost two system calls.
extern "C" void tuffCallOnStack(const tuff::cpu::Geometry* geometry, const std::byte* arguments, std::byte* scratch,
                                uint64_t first, uint64_t end, tuff::cpu::Entry entry, std::byte* stackTop);

// The frame pointer and the unwind information let debuggers and profilers walk from one stack to the other.
asm(R"(
  .pushsection .text
  .globl tuffCallOnStack
  .hidden tuffCallOnStack
  .type tuffCallOnStack, %function
  .p2align 4
tuffCallOnStack:
  .cfi_startproc
)"
#ifdef __x86_64__
    R"(
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov 16(%rbp), %rsp
  call *%r9
  leave
  .cfi_def_cfa %rsp, 8
  ret
)"
#else
    R"(
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov sp, x6
  blr x5
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  ret
)"
#endif
    R"(
  .cfi_endproc
  .size tuffCallOnStack, . - tuffCallOnStack
  .popsection
)");

namespace tuff::cpu {
namespace {

/// The vector unit's modes and exception flags. <cfenv> would also save the x87 unit, at twenty times the cost.
#ifdef __x86_64__
constexpr uint64_t defaultModes = 0x1F80;
constexpr uint64_t exceptionFlags = 0x3F;
uint64_t floatingPointState() { return __builtin_ia32_stmxcsr(); }
void setFloatingPointState(uint64_t state) { __builtin_ia32_ldmxcsr(state); }
#else
constexpr uint64_t defaultModes = 0;
constexpr uint64_t exceptionFlags = UINT32_MAX;
uint64_t floatingPointState() { return __builtin_aarch64_get_fpcr64() << 32 | __builtin_aarch64_get_fpsr64(); }
void setFloatingPointState(uint64_t state) {
  __builtin_aarch64_set_fpcr64(state >> 32);
  __builtin_aarch64_set_fpsr64(state & exceptionFlags);
}
#endif

constexpr size_t usualScratchSize = size_t{16} << 20;

/// A masked access is slow when its inactive lanes fall in a page that was never touched, as they may in an unused
/// part of local memory or just past its end.
constexpr size_t scratchSlack = 16 << 10;
constexpr size_t touchedScratchSize = (256 << 10) + scratchSlack;

/// Room for the routines that generated code calls and for the application's signal handlers.
constexpr size_t stackMargin = 256 << 10;

}  // namespace

void Workspace::call(Entry entry, const Geometry& geometry, const std::byte* arguments, uint64_t first, uint64_t end) {
  const uint64_t state = floatingPointState();
  if ((state & ~exceptionFlags) != defaultModes) setFloatingPointState(defaultModes);
  tuffCallOnStack(&geometry, arguments, scratch_.data(), first, end, entry, stack_.data() + stack_.size());
  if (floatingPointState() != state) setFloatingPointState(state);
}

void Workspace::trim() {
  if (scratchSize_ > usualScratchSize) dropScratch();
}

void Workspace::dropScratch() {
  scratch_ = {};
  scratchSize_ = 0;
}

bool Workspace::grow(size_t scratchSize) {
  if (!stack_) stack_ = Pages::stack(stackSize + stackMargin);
  if (scratchSize > scratchSize_) {
    dropScratch();
    scratch_ = Pages::small(scratchSize + scratchSlack);
    if (scratch_) scratchSize_ = scratch_.size() - scratchSlack;
    std::fill_n(scratch_.data(), std::min(scratch_.size(), touchedScratchSize), std::byte{0});
  }
  return stack_ && scratchSize <= scratchSize_;
}

}  // namespace tuff::cpu
