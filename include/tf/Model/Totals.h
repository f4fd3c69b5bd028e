//===- Totals.h - Sums and ranks over a result's transfers ----------------===//

#ifndef TF_MODEL_TOTALS_H
#define TF_MODEL_TOTALS_H

#include "tf/Model/Result.h"

namespace tf {

struct TrafficSums {
  std::array<Counts, kAllTraffic.size()> counts;
  /// The part of the global loads that is cp.async.cg.
  Counts bypassingLoads;

  const Counts &operator[](Traffic traffic) const {
    return counts[size_t(traffic)];
  }
};

struct Totals {
  /// The weakest of the terms. An uncosted transfer is no term.
  Kind kind = Kind::Exact;
  /// Of each term's achieved, best or likely figures.
  TrafficSums leading;
  /// A guarantee. Set for a bound whose every term is exact or has a worst
  /// case.
  std::optional<TrafficSums> worst;
  int64_t uncostedTransfers = 0;
};

/// The transfers' totals, added up.
Totals sumTotals(const Result &result);

/// The same over trip counts and the grid. Nothing if one of them is not
/// static, or if the result's own totals are for the launch already.
std::optional<Totals> sumLaunchTotals(const Result &result);

struct RankedTransfer {
  /// In Result::transfers.
  size_t index;
  /// By the leading figures, and by the worst case if there is one.
  int64_t wastedBytes = 0;
  std::optional<int64_t> worstWastedBytes;
};

struct Ranking {
  /// The most wasteful first, by its worst case. Among equals, those with a
  /// cause come first, and then program order holds.
  std::vector<RankedTransfer> transfers;
  /// Whether waste is for the launch. If not, it is for one block, times the
  /// trip counts that are static.
  bool perLaunch = false;
  /// How many waste traffic or have a cause.
  int64_t fallingShort = 0;
};

Ranking rankByWaste(const Result &result);

} // namespace tf

#endif // TF_MODEL_TOTALS_H
