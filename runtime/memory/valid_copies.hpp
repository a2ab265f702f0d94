#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "runtime/memory/byte_range.hpp"

namespace tuff {

/// Which of up to 64 copies of some bytes are up to date. It goes by range, since devices may write disjoint
/// sub-buffers at the same time. At first all are.
class ValidCopies {
 public:
  static constexpr unsigned maxCopies = 64;

  struct Gap {
    ByteRange range;
    unsigned source;  ///< A copy that has these bytes.
  };

  /// The parts of `range` that `copy` lacks.
  [[nodiscard]] std::vector<Gap> gaps(unsigned copy, ByteRange range) const;
  /// `copy` has received the range from another.
  void noteRefresh(unsigned copy, ByteRange range);
  /// `copy` has changed the range, so no other has it.
  void noteWrite(unsigned copy, ByteRange range);

 private:
  using CopySet = uint64_t;

  /// Sets each byte's copies to those of them in `kept`, and `added`.
  void update(ByteRange range, CopySet kept, CopySet added);

  /// Each entry holds from its offset up to the next. Neighbours differ.
  std::map<uint64_t, CopySet> runs_{{0, ~CopySet{0}}};
};

}  // namespace tuff
