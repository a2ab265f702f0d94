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

// Only for devices with sub-groups. All sub-groups of a work-group but the last are full.

/// The size of a full sub-group: a power of two, up to 64.
__attribute__((const)) uint __tuff_sub_group_size();
__attribute__((const)) uint __tuff_sub_group_id();
__attribute__((const)) uint __tuff_sub_group_local_id();

/// Waits for the sub-group, and orders its accesses to both local and global memory.
__attribute__((convergent)) void __tuff_sub_group_barrier();

/// One bit for each active work-item of the sub-group whose predicate holds.
__attribute__((convergent)) ulong __tuff_sub_group_ballot(bool predicate);

// These are convergent, and exist for each scalar type T, with a suffix from .i8 to .i64 or from .f16 to .f64.
//
// T __tuff_sub_group_shuffle.T(T value, uint lane)
//   The value of another work-item. `lane` is below the size of a full sub-group; an inactive one gives any value.
// T __tuff_sub_group_combine.T(T value, T identity, Combination operation, CombinationKind kind, uint clusterSize)
//   Combines the values of the active work-items. All but `value` are constants. A reduction covers aligned clusters
//   of `clusterSize` work-items, or the whole sub-group if that is 0.
}
