//===- Totals.cpp - Sums and ranks over a result's transfers --------------===//

#include "tf/Model/Totals.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace tf;

namespace {

void addFigures(TrafficSums &sums, const Figures &figures, int64_t times) {
  for (auto [sum, side] : llvm::zip_equal(sums.counts, figures.sides)) {
    if (!side)
      continue;
    sum += side->total * times;
    if (side->bypassesL1)
      sums.bypassingLoads += side->total * times;
  }
}

Totals sum(const Result &result, bool overLaunch) {
  Totals totals;
  TrafficSums worst;
  bool guaranteed = true;
  for (const TransferResult &transfer : result.transfers) {
    const Efficiency &efficiency = transfer.efficiency;
    const Figures *leading = leadingFigures(efficiency);
    if (!leading) {
      ++totals.uncostedTransfers;
      continue;
    }
    int64_t times = overLaunch ? *transfer.executionsPerLaunch : 1;
    totals.kind = std::max(totals.kind, kindOf(efficiency));
    addFigures(totals.leading, *leading, times);
    addFigures(worst, *judgedFigures(efficiency), times);
    guaranteed &= kindOf(efficiency) == Kind::Exact || worstFigures(efficiency);
  }
  if (totals.kind == Kind::Bound && guaranteed)
    totals.worst = worst;
  return totals;
}

bool scalesToLaunch(const Result &result) {
  return result.scope == Result::Scope::OneExecutionByOneBlock &&
         !result.transfers.empty() &&
         llvm::all_of(result.transfers, [](const TransferResult &transfer) {
           return transfer.executionsPerLaunch.has_value();
         });
}

int64_t wasteOf(const Figures &figures, const Target &target, int64_t times) {
  int64_t bytes;
  if (llvm::MulOverflow(figures.wastedBytes(target), times, bytes))
    return std::numeric_limits<int64_t>::max();
  return bytes;
}

} // namespace

Totals tf::sumTotals(const Result &result) { return sum(result, false); }

std::optional<Totals> tf::sumLaunchTotals(const Result &result) {
  if (!scalesToLaunch(result))
    return std::nullopt;
  return sum(result, true);
}

Ranking tf::rankByWaste(const Result &result) {
  Ranking ranking;
  bool wholeLaunch = result.scope == Result::Scope::WholeLaunch;
  bool scales = scalesToLaunch(result);
  ranking.perLaunch = wholeLaunch || scales;
  for (auto [index, transfer] : llvm::enumerate(result.transfers)) {
    int64_t times = wholeLaunch ? 1
                    : scales    ? *transfer.executionsPerLaunch
                                : transfer.staticTrips;
    RankedTransfer &ranked = ranking.transfers.emplace_back();
    ranked.index = index;
    if (const Figures *leading = leadingFigures(transfer.efficiency))
      ranked.wastedBytes = wasteOf(*leading, *result.target, times);
    if (const Figures *worst = worstFigures(transfer.efficiency))
      ranked.worstWastedBytes = wasteOf(*worst, *result.target, times);
  }

  auto severity = [&](const RankedTransfer &ranked) {
    return std::pair(ranked.worstWastedBytes.value_or(ranked.wastedBytes),
                     !result.transfers[ranked.index].causes.empty());
  };
  llvm::sort(ranking.transfers, [&](const auto &a, const auto &b) {
    return std::pair(severity(b), a.index) < std::pair(severity(a), b.index);
  });
  ranking.fallingShort = llvm::count_if(ranking.transfers, [&](const auto &r) {
    auto [bytes, hasCause] = severity(r);
    return bytes > 0 || hasCause;
  });
  return ranking;
}
