// The memory of a pipe: a header and then a ring of packets. Both the host and the library include this file.
#pragma once

namespace tuff {

/// Counts of the packets that have passed one end of a pipe. They wrap round.
struct PipeEnd {
  unsigned reserved;
  unsigned committed;
  unsigned published;  ///< All before this one have been committed, so the other end may use their slots.
};

struct alignas(128) PipeHeader {
  unsigned packetSize;
  unsigned maxPackets;  ///< At most 2^31.
  unsigned slotCount;   ///< A power of two, and at least `maxPackets`.
  PipeEnd reading;
  PipeEnd writing;
};

}  // namespace tuff
