// A work-item's place in its group, with the dimensions taken as one.
#pragma once

#include "builtins/include/common.h"
#include "builtins/include/primitives.h"

inline ulong localLinearId() {
  return (__tuff_local_id(2) * __tuff_local_size(1) + __tuff_local_id(1)) * __tuff_local_size(0) + __tuff_local_id(0);
}

inline ulong localLinearSize() { return __tuff_local_size(0) * __tuff_local_size(1) * __tuff_local_size(2); }
