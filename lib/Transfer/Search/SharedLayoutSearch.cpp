//===- SharedLayoutSearch.cpp - One shared layout for all its copies ------===//

#include "tf/Transfer/SharedLayoutSearch.h"

#include "DigitOrders.h"
#include "Figures/Count.h"
#include "FirstError.h"
#include "SplitSearch.h"
#include "tf/Model/Cost.h"
#include "tf/Model/SwizzleSearch.h"
#include "tf/Transfer/Atom.h"

using namespace tf;

namespace {

/// A swizzle is derived from at most this many requests of each use.
/// Where it is linear they are all alike, masks aside.
constexpr int64_t kSampledRequests = 48, kSampledLinearRequests = 2;
/// Padding tries many layouts on its samples, so it takes fewer.
constexpr int64_t kSampledPaddingRequests = 3;

Swizzle onElements(const ByteSwizzle &swizzle, int elementBits) {
  llvm::SmallVector<int64_t> bases;
  for (int64_t bits = elementBits; bits < 8 << swizzle.bases.size(); bits *= 2)
    bases.push_back((bits < 8 ? bits : swizzle(bits / 8) * 8) / elementBits);
  return llvm::cantFail(Swizzle::fromBases(bases));
}

class LayoutSearch {
public:
  LayoutSearch(const MemoryTile &present, llvm::ArrayRef<SharedUse> uses,
               const Target &target, const SharedLayoutOptions &options)
      : present(present), uses(uses), target(target), options(options) {}

  llvm::Expected<SharedLayoutChoice> run() {
    Demand demand;
    consider(present, options.paddableStrides ? &demand : nullptr);
    if (best && options.keepWidths)
      for (const Figures &figures : best->figures)
        leastWidths.push_back(figures.widthBytes());
    for (const MemoryTile &tile : options.preferred)
      consider(tile);
    if (options.paddableStrides)
      exploreInOrder(*options.paddableStrides, demand);
    else if (!options.onlyPreferred && !isSettled())
      explore();
    if (!best)
      return firstError.get();
    return std::move(*best);
  }

private:
  /// What the uses ask of the banks under one layout.
  struct Demand {
    std::vector<SharedRequest> requests;
    int atomBytes = 0;
    /// The least that each use could cost under any swizzle.
    llvm::SmallVector<double> floors;
  };

  void explore() {
    consider(tileOf(present.layout));
    std::vector<Layout> dense = denseLayouts(present, uses, target);
    // Among equals the present order stays, unless it wastes room on padding.
    const Layout &own = present.layout.layout;
    bool isPadded = own.offsetRange().second >= own.size().factor();
    std::vector<Layout> orders = dense;
    if (!llvm::is_contained(dense, own))
      orders.insert(isPadded ? orders.end() : orders.begin(), own);
    for (const Layout &layout : orders)
      swizzle(layout);
    for (const Layout &layout :
         llvm::ArrayRef(dense).take_front(present.layout.layout.rank()))
      for (int bytes = narrowestAtom(); bytes < target.wavefrontBytes();
           bytes *= 2)
        if (!isWideAndClear(0))
          if (auto padded = padRows(layout, bytes * 8 / present.elementBits))
            consider(tileOf({*padded}));
  }

  void exploreInOrder(llvm::ArrayRef<int64_t> paddableStrides,
                      const Demand &demand) {
    auto hasConflicts = [&] { return best && !best->isConflictFree(); };
    int atom = std::max(demand.atomBytes, narrowestAtom());
    if (hasConflicts() && llvm::all_of(uses, [](const SharedUse &use) {
          return traitsOf(use.transfer).takesSplit;
        })) {
      ComposedLayout swizzled = present.layout;
      swizzled.swizzle = onElements(
          searchSwizzle(target, demand.requests, atom), present.elementBits);
      consider(tileOf(swizzled));
    }
    if (hasConflicts())
      consider(
          padLeaves(present, paddableStrides, atom, demand.requests, target));
  }

  void swizzle(const Layout &layout) {
    Demand demand;
    if (isSettled() || !consider(tileOf({layout}), &demand))
      return;
    int narrowest = narrowestAtom();
    for (int atom = std::max(demand.atomBytes, narrowest); atom >= narrowest;
         atom /= 2) {
      ByteSwizzle found = searchSwizzle(target, demand.requests, atom);
      std::optional<bool> isClear =
          consider(tileOf({layout, onElements(found, present.elementBits)}),
                   nullptr, demand.floors);
      if (isClear.value_or(false))
        return;
    }
  }

  /// A swizzle or a pad that moves less than this cuts a width that must stay.
  int narrowestAtom() const {
    int bytes = std::max<int>(target.bankBytes, present.elementBits / 8);
    for (int width : leastWidths)
      bytes = std::max(bytes, width);
    return bytes;
  }

  MemoryTile tileOf(ComposedLayout layout) const {
    return {std::move(layout), present.elementBits,
            std::max<int64_t>(present.alignBytes, target.wavefrontBytes())};
  }

  bool isWideAndClear(int widthBytes) const {
    return best && llvm::all_of(best->figures, [&](const Figures &figures) {
             return !figures.wastedBytes(target) &&
                    figures.widthBytes() >= widthBytes;
           });
  }
  bool isSettled() const { return isWideAndClear(target.widestSharedBytes); }

  llvm::Expected<Plan> planOn(const MemoryTile &tile, const SharedUse &use) {
    llvm::Expected<Transfer> transfer = use.on(tile);
    if (!transfer)
      return transfer.takeError();
    if (transfer->shard())
      return planTransfer(*transfer, target);
    llvm::Expected<FoundSplit> found = searchSplits(*transfer, target);
    if (!found)
      return found.takeError();
    return std::move(found->plan);
  }

  void addDemand(const SharedUse &use, const Path &path, Demand &demand) const {
    const SidePlan &side = path.sides[use.role];
    demand.atomBytes = std::max<int>(
        demand.atomBytes, vectorAtomOf(path.via).contiguousBytes(target, side));
    if (!use.transfer.shard())
      return;
    SideCounter counter(target, path, use.role);
    int64_t warps = path.geometry.warps();
    int64_t count = warps * std::ssize(side.accesses);
    // An odd step meets every residue of the powers of two in the layouts.
    bool isLinear = xorBases(path.transfer.operand(use.role).layout) &&
                    xorBases(use.transfer.shard()->threadValue);
    int64_t samples = isLinear                  ? kSampledLinearRequests
                      : options.paddableStrides ? kSampledPaddingRequests
                                                : kSampledRequests;
    int64_t step = count / samples | 1;
    for (int64_t index = 0; index < count; index += step) {
      const Access &access = side.accesses[index / warps];
      if (access.wider.size)
        continue;
      SampleRequest sample = counter.request(access, index % warps);
      demand.requests.push_back({sample.access, sample.operation,
                                 std::min<int64_t>(use.times, INT32_MAX) *
                                     std::min(step, count - index)});
    }
  }

  /// The figures of a use whose atom takes no split, such as spans. Its global
  /// base is taken to start a sector.
  llvm::Expected<Figures> countUnsplit(const MemoryTile &tile,
                                       const SharedUse &use, Demand *demand) {
    llvm::Expected<Transfer> transfer = use.on(tile);
    if (!transfer)
      return transfer.takeError();
    int64_t &alignBytes = transfer->operand(otherRole(use.role)).alignBytes;
    alignBytes = std::max<int64_t>(alignBytes, target.sectorBytes);
    llvm::Expected<TransferResult> result = analyzeTransfer(
        *transfer, target, {.causes = demand != nullptr, .verdict = false});
    if (!result)
      return result.takeError();
    const Figures &figures = *leadingFigures(result->efficiency);
    for (const SampleRequest &sample : result->samples) {
      const std::optional<SideFigures> &side = figures[sample.traffic];
      // The narrow requests for the ends of rows are not typical.
      if (demand && side && !isGlobal(sample.traffic) &&
          sample.access.widthBytes == side->widthBytes)
        demand->requests.push_back({sample.access, sample.operation,
                                    side->total.requests * use.times});
    }
    if (demand)
      demand->atomBytes = std::max(demand->atomBytes, transfer->widthBytes);
    return figures;
  }

  /// The figures of one use. Its requests are added to `demand`, if given.
  llvm::Expected<Figures> count(const MemoryTile &tile, const SharedUse &use,
                                Demand *demand) {
    if (options.paddableStrides && !traitsOf(use.transfer).takesSplit)
      return countUnsplit(tile, use, demand);
    llvm::Expected<Plan> plan = planOn(tile, use);
    if (!plan)
      return plan.takeError();
    if (demand)
      addDemand(use, plan->paths.front(), *demand);
    return countNominal(target, plan->paths.front());
  }

  /// The least that a use could cost under any swizzle of the same order.
  double floorOf(const SharedUse &use, Figures figures) const {
    for (std::optional<SideFigures> &side : figures.sides)
      if (side)
        side->total.wavefronts = side->total.idealWavefronts;
    return use.transfer.shard() ? busyCostOf(figures) * double(use.times) : 0;
  }

  /// Costs every use on `tile`. It gives up, and returns nothing, as soon as a
  /// use proves illegal or the tile cannot beat the best so far; with `demand`,
  /// only if no swizzle of it could. `floors`, if given, has the least that
  /// each use can cost.
  std::optional<SharedLayoutChoice> evaluate(const MemoryTile &tile,
                                             Demand *demand,
                                             llvm::ArrayRef<double> floors) {
    SharedLayoutChoice choice{tile};
    double floor = 0;
    for (auto [index, use] : llvm::enumerate(uses)) {
      std::optional<Figures> counted =
          firstError.check(count(tile, use, demand));
      if (!counted)
        return std::nullopt;
      const Figures &figures = choice.figures.emplace_back(*counted);
      choice.cost += busyCostOf(figures) * double(use.times);
      floor += floorOf(use, figures);
      double rest =
          floors.empty() ? 0 : llvm::sum_of(floors.drop_front(index + 1));
      if ((!leastWidths.empty() && figures.widthBytes() < leastWidths[index]) ||
          (best && (demand ? floor : choice.cost + rest) >= best->cost))
        return std::nullopt;
      if (demand)
        demand->floors.push_back(floorOf(use, figures));
    }
    return choice;
  }

  /// Keeps `tile` if it is the best so far. Returns whether it is free of bank
  /// conflicts, or nothing if `evaluate` gave up on it.
  std::optional<bool> consider(const MemoryTile &tile, Demand *demand = nullptr,
                               llvm::ArrayRef<double> floors = {}) {
    for (const auto &[known, outcome] : tried)
      if (!demand && known.layout == tile.layout &&
          known.alignBytes == tile.alignBytes)
        return outcome;
    std::optional<SharedLayoutChoice> choice = evaluate(tile, demand, floors);
    std::optional<bool> &outcome =
        tried.emplace_back(tile, std::nullopt).second;
    if (!choice)
      return outcome;
    outcome = choice->isConflictFree();
    int64_t maxBytes =
        options.maxBytes ? options.maxBytes : target.sharedBytesPerBlock.value;
    if ((!best || choice->cost < best->cost) &&
        (&tile == &present || footprintBytes(tile) <= maxBytes))
      best = std::move(choice);
    return outcome;
  }

  const MemoryTile &present;
  llvm::ArrayRef<SharedUse> uses;
  const Target &target;
  const SharedLayoutOptions &options;
  llvm::SmallVector<int> leastWidths;
  std::vector<std::pair<MemoryTile, std::optional<bool>>> tried;
  std::optional<SharedLayoutChoice> best;
  FirstError firstError;
};

} // namespace

llvm::Expected<Transfer> SharedUse::on(const MemoryTile &tile) const {
  llvm::Expected<MemoryTile> seen = view ? view(tile) : tile;
  if (!seen)
    return seen.takeError();
  Transfer result = transfer;
  result.operand(role).layout = std::move(seen->layout);
  result.operand(role).alignBytes = seen->alignBytes;
  return result;
}

bool SharedLayoutChoice::isConflictFree() const {
  return llvm::all_of(figures, [](const Figures &each) {
    return each.conflictFactor() <= Ratio{1, 1};
  });
}

int64_t tf::footprintBytes(const MemoryTile &tile) {
  return llvm::divideCeilSigned(
      (tile.layout.offsetRange().second + 1) * tile.elementBits, 8);
}

llvm::Expected<SharedLayoutChoice>
tf::searchSharedLayout(const MemoryTile &present,
                       llvm::ArrayRef<SharedUse> uses, const Target &target,
                       const SharedLayoutOptions &options) {
  return LayoutSearch(present, uses, target, options).run();
}
