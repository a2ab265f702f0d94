// What kernels leave for the runtime when they enqueue others. The runtime starts those once the kernel has ended.
// Both the host and the library include this file.
#pragma once

namespace tuff {

/// An ndrange_t. A local size of zero leaves the choice to the device.
struct EnqueuedRange {
  unsigned dimensions;
  unsigned long offset[3];
  unsigned long globalSize[3];
  unsigned long localSize[3];
};

/// A clk_event_t is an index into EnqueueArea::events. That of index 0 is never used.
struct EnqueuedEvent {
  unsigned references;  ///< Zero while it is free.
  int status;
  unsigned long times[2];          ///< Once it has ended: how long its command took, without and with its descendants.
  unsigned long profilingAddress;  ///< Where they are to go then, or zero.
};

/// It is followed by the 64-bit events to wait for, the 64-bit sizes of local memory, and the block's literal.
struct EnqueueRecord {
  enum : unsigned { Marker = ~0U };

  unsigned size;   ///< With all that follows; a multiple of 8.
  unsigned block;  ///< An index into Reflection::blocks, or Marker.
  unsigned event;  ///< Or zero. The record holds a reference to it, and to each that it waits for.
  unsigned waitCount;
  unsigned localCount;
  unsigned literalSize;
  EnqueuedRange range;
};

/// One for each kernel that the host enqueues, shared with all its descendants. It is followed by the records.
struct EnqueueArea {
  enum : unsigned { EventCount = 1 << 16 };

  unsigned long defaultQueue;
  unsigned long localMemorySize;
  unsigned maxWorkGroupSize;
  unsigned preferredWorkGroupMultiple;
  unsigned subGroupSize;
  unsigned nextEvent;  ///< Where the search for a free one goes on.
  unsigned used;       ///< Bytes of records.
  unsigned capacity;
  unsigned hasSetUserEvent;
  EnqueuedEvent events[EventCount];
};

}  // namespace tuff
