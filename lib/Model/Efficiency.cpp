//===- Efficiency.cpp - Figures, and how far to trust them ----------------===//

#include "tf/Model/Efficiency.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <limits>

using namespace tf;

namespace {

using Wide = __int128;

int64_t saturate(Wide value) {
  return int64_t(std::min<Wide>(value, std::numeric_limits<int64_t>::max()));
}

} // namespace

std::strong_ordering Ratio::operator<=>(const Ratio &other) const {
  auto scaled = [](const Ratio &ratio, const Ratio &by) {
    return ratio.denominator
               ? Wide(ratio.numerator) * std::max<int64_t>(by.denominator, 1)
               : 0;
  };
  return scaled(*this, other) <=> scaled(other, *this);
}

llvm::StringRef tf::trafficName(Traffic traffic) {
  constexpr llvm::StringRef kNames[] = {"global_load", "global_store",
                                        "shared_load", "shared_store",
                                        "async_shared_store"};
  return kNames[size_t(traffic)];
}

bool tf::isGlobal(Traffic traffic) {
  return traffic == Traffic::GlobalLoad || traffic == Traffic::GlobalStore;
}

Basis tf::basisOf(const Target &target, Traffic traffic) {
  if (traffic == Traffic::AsyncSharedStore)
    return target.asyncDestinationRules.basis;
  return (isGlobal(traffic) ? target.globalRules : target.sharedRules).basis;
}

Ratio SideFigures::utilization(const Target &target) const {
  return {total.usefulBytes,
          saturate(Wide(total.fetchedSectors) * target.sectorBytes.value)};
}

int Figures::widthBytes() const {
  int narrowest = 0;
  for (const auto &side : sides)
    if (side && (!narrowest || side->widthBytes < narrowest))
      narrowest = side->widthBytes;
  return narrowest;
}

std::optional<Ratio> Figures::utilization(const Target &target) const {
  std::optional<Ratio> lowest;
  for (Traffic traffic : kAllTraffic)
    if (const auto &side = (*this)[traffic]; side && isGlobal(traffic))
      if (Ratio own = side->utilization(target); !lowest || own < *lowest)
        lowest = own;
  return lowest;
}

std::optional<Ratio> Figures::conflictFactor() const {
  std::optional<Ratio> greatest;
  for (Traffic traffic : kAllTraffic)
    if (const auto &side = (*this)[traffic]; side && !isGlobal(traffic))
      greatest = std::max(greatest.value_or(Ratio()), side->conflictFactor());
  return greatest;
}

int64_t tf::wastedBytes(const Target &target, const Counts &counts) {
  return saturate(Wide(counts.fetchedSectors - counts.idealSectors) *
                      target.sectorBytes.value +
                  Wide(counts.wavefronts - counts.idealWavefronts) *
                      target.wavefrontBytes());
}

int64_t Figures::wastedBytes(const Target &target) const {
  Wide wasted = 0;
  for (const auto &side : sides)
    if (side)
      wasted += tf::wastedBytes(target, side->total);
  return saturate(wasted);
}

llvm::StringRef tf::kindName(Kind kind) {
  constexpr llvm::StringRef kNames[] = {"exact", "bound", "estimate",
                                        "uncosted"};
  return kNames[size_t(kind)];
}

const Figures *tf::leadingFigures(const Efficiency &efficiency) {
  if (const auto *exact = std::get_if<Exact>(&efficiency))
    return &exact->achieved;
  if (const auto *bound = std::get_if<Bound>(&efficiency))
    return &bound->best;
  if (const auto *estimate = std::get_if<Estimate>(&efficiency))
    return &estimate->likely;
  return nullptr;
}

const Figures *tf::worstFigures(const Efficiency &efficiency) {
  const auto *bound = std::get_if<Bound>(&efficiency);
  return bound && bound->worst ? &*bound->worst : nullptr;
}

const Figures *tf::judgedFigures(const Efficiency &efficiency) {
  const Figures *worst = worstFigures(efficiency);
  return worst ? worst : leadingFigures(efficiency);
}
