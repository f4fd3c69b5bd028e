//===- BitSpan.h - Subspaces of GF(2)^64 ----------------------------------===//

#ifndef TF_LAYOUT_BITSPAN_H
#define TF_LAYOUT_BITSPAN_H

#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace tf {

/// All XORs of up to 63 non-negative vectors.
class BitSpan {
public:
  /// Adds a vector. Returns 0 if the span grew; otherwise a set of insertions,
  /// one bit each in their order, whose vectors XOR to zero.
  int64_t insert(int64_t vector) {
    Row added{vector, int64_t{1} << insertions++};
    for (const Row &row : rows)
      if ((added.vector ^ row.vector) < added.vector)
        added = {added.vector ^ row.vector, added.sources ^ row.sources};
    if (!added.vector)
      return added.sources;
    auto *place = rows.begin();
    while (place != rows.end() && place->vector > added.vector)
      ++place;
    rows.insert(place, added);
    return 0;
  }

  int rank() const { return rows.size(); }
  /// The least value of `start` XORed with a member.
  int64_t least(int64_t start) const {
    for (const Row &row : rows)
      start = std::min(start, start ^ row.vector);
    return start;
  }
  int64_t greatest(int64_t start) const {
    for (const Row &row : rows)
      start = std::max(start, start ^ row.vector);
    return start;
  }
  bool contains(int64_t vector) const { return least(vector) == 0; }

private:
  struct Row {
    int64_t vector, sources;
  };
  /// In echelon form: each has a lower leading bit than the one before.
  llvm::SmallVector<Row, 32> rows;
  int insertions = 0;
};

} // namespace tf

#endif // TF_LAYOUT_BITSPAN_H
