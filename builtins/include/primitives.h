// The operations that each back end supplies itself. All else in the library is built on them, on LLVM's
// intrinsics and on its atomic instructions.
#pragma once

extern "C" {

// `dimension` is 0, 1 or 2. Unused dimensions have size 1 and id 0.
__attribute__((const)) ulong __tuff_global_id(uint dimension);
__attribute__((const)) ulong __tuff_global_size(uint dimension);
__attribute__((const)) ulong __tuff_global_offset(uint dimension);
__attribute__((const)) ulong __tuff_local_id(uint dimension);
__attribute__((const)) ulong __tuff_local_size(uint dimension);
__attribute__((const)) ulong __tuff_enqueued_local_size(uint dimension);
__attribute__((const)) ulong __tuff_group_id(uint dimension);
__attribute__((const)) ulong __tuff_group_count(uint dimension);
__attribute__((const)) uint __tuff_work_dimensions();

/// Waits for the whole work-group, and orders its accesses to both local and global memory.
__attribute__((convergent)) void __tuff_barrier();

/// The address space that a generic pointer points into: 0 for private, 1 for global, 3 for local.
__attribute__((const)) uint __tuff_address_space_of(const generic void* pointer);
}
