//===- Weighing.cpp - Whether a change is worth making --------------------===//

#include "Weighing.h"

#include "tf/Model/Cost.h"
#include "tf/Transfer/Analyze.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transfer/Exchange.h"

using namespace tf;

namespace {

// The least share of the cost that a change must save, unless it cuts waste at
// no price.
constexpr double kLeastGain = 0.05;
constexpr double kLeastGainByExchange = 0.2;
/// What is lost above this is the odd sector at a tile's edge.
constexpr Ratio kEnoughUtilization{99, 100};

std::optional<CopyCost> weighExchange(const Transfer &transfer,
                                      const Target &target) {
  std::optional<Exchange> exchange =
      llvm::expectedToOptional(planExchange(transfer, target));
  if (!exchange)
    return std::nullopt;
  auto cost = double(exchange->cost);
  return CopyCost{cost, cost, cost, 0, cost > 0};
}

} // namespace

CopyCost &CopyCost::operator+=(const CopyCost &other) {
  best += other.best;
  worst += other.worst;
  cached += other.cached;
  wastedBytes += other.wastedBytes;
  storedLines += other.storedLines;
  exchanges += other.exchanges;
  asynchronousCopies += other.asynchronousCopies;
  return *this;
}

CopyCost CopyCost::operator*(int64_t times) const {
  CopyCost product = *this;
  for (double *sum : {&product.best, &product.worst, &product.cached,
                      &product.wastedBytes, &product.storedLines})
    *sum *= double(times);
  return product;
}

bool CopyCost::improvesOn(const CopyCost &before) const {
  double risk =
      kWorstStoredLineWeight * std::max(0.0, storedLines - before.storedLines);
  if (best + risk > before.best || worst > before.worst ||
      cached > before.cached || asynchronousCopies < before.asynchronousCopies)
    return false;
  if (exchanges > before.exchanges)
    return best < before.best * (1 - kLeastGainByExchange) &&
           cached < before.cached * (1 - kLeastGainByExchange);
  return mean() < before.mean() *
                      (wastedBytes < before.wastedBytes ? 1 : 1 - kLeastGain);
}

std::optional<CopyCost> tf::weigh(const Transfer &transfer,
                                  const Target &target) {
  if (traitsOf(transfer).isLayoutBound ||
      llvm::errorToBool(verifyTransfer(transfer, target)))
    return std::nullopt;
  if (requestedVia(transfer) == Via::Exchange)
    return weighExchange(transfer, target);
  Transfer whole = transfer;
  if (traitsOf(whole).takesSplit && !whole.shard() &&
      llvm::errorToBool(assignSplit(whole, target).moveInto(whole.split)))
    return std::nullopt;
  // Tiles at an edge are few, and their bounds take long.
  if (!llvm::all_of(whole.valid, std::mem_fn(&Entry::isStatic))) {
    if (traitsOf(whole).takesSplit &&
        llvm::errorToBool(planTransfer(whole, target).takeError()))
      return std::nullopt;
    for (auto [valid, extent] : llvm::zip(whole.valid, whole.shape))
      valid = valid.isStatic() ? valid : extent;
  }
  // Only with its causes does the result have samples.
  bool needsSamples = whole.destination.space == Space::Global;
  std::optional<TransferResult> result =
      llvm::expectedToOptional(analyzeTransfer(
          whole, target, {.causes = needsSamples, .verdict = false}));
  if (!result)
    return std::nullopt;
  const Figures *best = leadingFigures(result->efficiency);
  if (!best)
    return CopyCost();
  const Figures &worst = *judgedFigures(result->efficiency);
  double scatter = 0, storedLines = 0;
  const std::optional<SideFigures> &store = (*best)[Traffic::GlobalStore];
  for (const SampleRequest &sample : result->samples) {
    if (!store || sample.traffic != Traffic::GlobalStore)
      continue;
    int64_t lines = countLines(target, sample.access);
    storedLines = double(lines * store->total.requests);
    scatter = double(scatterCostOf(lines, sample.counts.sectors) *
                     store->total.requests);
  }
  return CopyCost{busyCostOf(*best) + scatter,
                  busyCostOf(worst) + scatter,
                  cachedCostOf(*best) + scatter,
                  double(best->wastedBytes(target) + worst.wastedBytes(target)),
                  0,
                  (*best)[Traffic::AsyncSharedStore].has_value(),
                  storedLines};
}

std::optional<TransferResult> tf::analyzeQuickly(const Transfer &transfer,
                                                 const Target &target) {
  return llvm::expectedToOptional(
      analyzeTransfer(transfer, target, {.causes = false}));
}

bool tf::fallsShort(const Efficiency &efficiency, const Target &target) {
  const Figures *figures = judgedFigures(efficiency);
  return figures && figures->widthBytes() &&
         (figures->utilization(target).value_or(kEnoughUtilization) <
              kEnoughUtilization ||
          figures->conflictFactor() > Ratio{1, 1} ||
          figures->widthBytes() < target.widestSharedBytes);
}

double tf::costOf(const CopyProgram &program) {
  CopyCost sum;
  for (const CopyProgram::WeightedCopy &copy : program.copies)
    sum +=
        weigh(copy.transfer, *program.target).value_or(CopyCost()) * copy.times;
  return sum.mean();
}

BestChange::BestChange(const CopyProgram &program,
                       llvm::ArrayRef<size_t> copies)
    : program(program), before(CopyCost()) {
  for (size_t index : copies) {
    const CopyProgram::WeightedCopy &copy = program.copies[index];
    std::optional<CopyCost> cost = weigh(copy.transfer, *program.target);
    if (!cost) {
      before.reset();
      return;
    }
    *before += *cost * copy.times;
  }
}

bool BestChange::offer(Change change) {
  if (!before)
    return false;
  CopyCost after;
  auto add = [&](const Transfer &transfer, size_t copy) {
    std::optional<CopyCost> cost = weigh(transfer, *program.target);
    if (cost)
      after += *cost * program.copies[copy].times;
    return cost && after.mean() < least.value_or(*before).mean();
  };
  for (const auto &[copy, transfer] : change.copies)
    if (!add(transfer, copy))
      return false;
  if (change.exchange && !add(*change.exchange, change.copies.begin()->first))
    return false;
  if (!after.improvesOn(*before))
    return false;
  least = after;
  change.saving = before->mean() - after.mean();
  winner = std::move(change);
  return true;
}
