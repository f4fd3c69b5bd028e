//===- Envelope.h - The best and the worst of each figure -----------------===//

#ifndef TF_MODEL_ENVELOPE_H
#define TF_MODEL_ENVELOPE_H

#include "tf/Model/Efficiency.h"

namespace tf {

/// Bounds each figure of one side, on its own, over the cases that it is given.
class Envelope {
public:
  /// The first case says whether the best bypasses L1, and the last the worst.
  void addToBest(const SideFigures &figures);
  void addToWorst(const SideFigures &figures);
  void add(const SideFigures &figures) {
    addToBest(figures);
    addToWorst(figures);
  }
  /// Lets the worst case use as little as this of each sector.
  void allowBytesPerSector(const Target &target, int64_t bytes);

  std::optional<SideFigures> best() const;
  std::optional<SideFigures> worst() const;

private:
  struct Extreme {
    SideFigures figures;
    /// Useful bytes a sector, and the ideal counts over the real ones.
    Ratio bytesPerSector, idealShare, idealSectorShare;

    static Extreme of(const SideFigures &figures);
    void widen(const Extreme &other, bool towardsBest);
    /// Scales the useful and the ideal counts so that they give the ratios.
    SideFigures finish(bool roundUp) const;
  };
  std::optional<Extreme> least, greatest;
};

/// The same bytes and requests, with no sector wasted and no conflict.
SideFigures withoutWaste(const Target &target, SideFigures figures);

/// The same bytes and requests, with each lane in sectors or wavefronts alone.
SideFigures withEveryLaneApart(SideFigures figures, int wavefrontsPerLane = 1);

} // namespace tf

#endif // TF_MODEL_ENVELOPE_H
