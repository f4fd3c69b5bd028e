//===- Envelope.cpp - The best and the worst of each figure ---------------===//

#include "tf/Model/Envelope.h"

#include "llvm/Support/MathExtras.h"

using namespace tf;

Envelope::Extreme Envelope::Extreme::of(const SideFigures &figures) {
  const Counts &total = figures.total;
  return {figures,
          {total.usefulBytes, total.fetchedSectors},
          {total.idealWavefronts, total.wavefronts},
          figures.sectorEfficiency()};
}

void Envelope::Extreme::widen(const Extreme &other, bool towardsBest) {
  auto take = [](auto &own, const auto &theirs, bool lower) {
    own = lower ? std::min(own, theirs) : std::max(own, theirs);
  };
  for (auto count : {&Counts::requests, &Counts::sectors,
                     &Counts::fetchedSectors, &Counts::wavefronts})
    take(figures.total.*count, other.figures.total.*count, towardsBest);
  take(figures.widthBytes, other.figures.widthBytes, !towardsBest);
  take(bytesPerSector, other.bytesPerSector, !towardsBest);
  take(idealShare, other.idealShare, !towardsBest);
  take(idealSectorShare, other.idealSectorShare, !towardsBest);
}

SideFigures Envelope::Extreme::finish(bool roundUp) const {
  auto scale = [&](int64_t count, Ratio ratio) -> int64_t {
    if (!ratio.denominator)
      return 0;
    return (count * ratio.numerator + (roundUp ? ratio.denominator - 1 : 0)) /
           ratio.denominator;
  };
  SideFigures scaled = figures;
  scaled.total.usefulBytes =
      scale(figures.total.fetchedSectors, bytesPerSector);
  scaled.total.idealWavefronts = scale(figures.total.wavefronts, idealShare);
  scaled.total.idealSectors =
      scale(figures.total.fetchedSectors, idealSectorShare);
  return scaled;
}

void Envelope::addToBest(const SideFigures &figures) {
  if (least)
    least->widen(Extreme::of(figures), true);
  else
    least = Extreme::of(figures);
}

void Envelope::addToWorst(const SideFigures &figures) {
  if (greatest)
    greatest->widen(Extreme::of(figures), false);
  else
    greatest = Extreme::of(figures);
  greatest->figures.bypassesL1 = figures.bypassesL1;
}

void Envelope::allowBytesPerSector(const Target &target, int64_t bytes) {
  if (!greatest)
    return;
  greatest->bytesPerSector =
      std::min(greatest->bytesPerSector, Ratio{bytes, 1});
  greatest->idealSectorShare =
      std::min(greatest->idealSectorShare, Ratio{bytes, target.sectorBytes});
}

std::optional<SideFigures> Envelope::best() const {
  return least ? std::optional(least->finish(true)) : std::nullopt;
}

std::optional<SideFigures> Envelope::worst() const {
  return greatest ? std::optional(greatest->finish(false)) : std::nullopt;
}

SideFigures tf::withoutWaste(const Target &target, SideFigures figures) {
  Counts &total = figures.total;
  total.wavefronts = total.idealWavefronts;
  if (total.fetchedSectors) {
    total.fetchedSectors = std::max<int64_t>(
        total.requests,
        llvm::divideCeil(total.usefulBytes, target.sectorBytes.value));
    total.idealSectors = total.sectors = total.fetchedSectors;
  }
  return figures;
}

SideFigures tf::withEveryLaneApart(SideFigures figures, int wavefrontsPerLane) {
  Counts &total = figures.total;
  int64_t lanes = total.requests * kWarpLanes;
  if (total.fetchedSectors)
    total.sectors = total.fetchedSectors = lanes;
  else
    total.wavefronts = lanes * wavefrontsPerLane;
  return figures;
}
