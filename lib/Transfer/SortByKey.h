//===- SortByKey.h - Sorting a tile's worth of addresses ------------------===//

#ifndef TF_LIB_TRANSFER_SORTBYKEY_H
#define TF_LIB_TRANSFER_SORTBYKEY_H

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <numeric>

namespace tf {

/// A stable sort by a signed 64-bit key. A transposed tile has one item an
/// element, where a radix sort is several times faster than comparing.
template <typename Items, typename KeyOf>
void sortByKey(Items &items, KeyOf keyOf) {
  constexpr int kDigitBits = 8;
  constexpr size_t kFewItems = 32;
  auto byKey = [&](const auto &one, const auto &other) {
    return keyOf(one) < keyOf(other);
  };
  if (llvm::is_sorted(items, byKey))
    return;
  if (items.size() <= kFewItems) {
    for (auto next = items.begin(); next != items.end(); ++next)
      std::rotate(std::upper_bound(items.begin(), next, *next, byKey), next,
                  next + 1);
    return;
  }
  auto [least, greatest] =
      std::minmax_element(items.begin(), items.end(), byKey);
  int64_t first = keyOf(*least);
  uint64_t span = keyOf(*greatest) - first;
  Items sorted(items.size());
  for (int shift = 0; span; span >>= kDigitBits, shift += kDigitBits) {
    auto digitOf = [&](const auto &item) {
      return (keyOf(item) - first) >> shift & ((1 << kDigitBits) - 1);
    };
    std::array<uint32_t, 1 << kDigitBits> starts{};
    for (const auto &item : items)
      ++starts[digitOf(item)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const auto &item : items)
      sorted[starts[digitOf(item)]++] = item;
    items.swap(sorted);
  }
}

} // namespace tf

#endif // TF_LIB_TRANSFER_SORTBYKEY_H
