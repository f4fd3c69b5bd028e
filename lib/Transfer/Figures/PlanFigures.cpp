//===- PlanFigures.cpp - A plan's figures over all run-time values --------===//

#include "PlanFigures.h"

#include "Count.h"
#include "tf/Model/Envelope.h"

using namespace tf;

namespace {

/// Up to this many partial tiles, each is costed.
constexpr size_t kMaxEdgeCases = 256;

using Extents = llvm::SmallVector<Entry, 4>;

/// The extents that one mode can have, in rising order: at most `count` of
/// them, half from each end.
llvm::SmallVector<int64_t> extentsOf(Entry valid, int64_t whole,
                                     int64_t count) {
  if (valid.isStatic())
    return {valid.factor()};
  int64_t all = llvm::divideCeil(whole, valid.factor());
  llvm::SmallVector<int64_t> extents;
  for (int64_t n = 0; n < std::min(all, count); ++n)
    extents.push_back(std::min(
        whole,
        valid.factor() *
            (1 + n + (n < count / 2 ? 0 : std::max<int64_t>(0, all - count)))));
  return extents;
}

/// The partial tiles to cost, and whether they are all that there are. If not,
/// they take each mode through its extents with the others least and whole.
std::pair<std::vector<Extents>, bool> edgeCases(const Transfer &transfer) {
  auto cross = [&](llvm::function_ref<int64_t(size_t mode)> countFor) {
    std::vector<Extents> cases(1);
    for (auto [mode, valid] : llvm::enumerate(transfer.valid)) {
      std::vector<Extents> longer;
      for (int64_t extent :
           extentsOf(valid, transfer.shape[mode], countFor(mode)))
        for (const Extents &start :
             llvm::ArrayRef(cases).take_back(kMaxEdgeCases + 1))
          longer.emplace_back(start).push_back(extent);
      cases = std::move(longer);
    }
    return cases;
  };
  std::vector<Extents> cases = cross([](size_t) { return kMaxEdgeCases + 1; });
  if (cases.size() <= kMaxEdgeCases)
    return {cases, true};
  cases.clear();
  for (auto [varied, valid] : llvm::enumerate(transfer.valid))
    if (!valid.isStatic())
      llvm::append_range(cases, cross([&, varied = varied](size_t mode) {
                           return mode == varied ? kMaxEdgeCases / 4 : 2;
                         }));
  return {cases, false};
}

class FigureEnvelopes {
public:
  FigureEnvelopes(const Target &target, bool withSamples)
      : target(target), withSamples(withSamples) {}

  void addPath(const Path &path) {
    addCase(path, path, kBindingWork);
    if (path.transfer.hasRunTimeExtent())
      addEdges(path);
  }

  PlanFigures finish(const Plan &plan) {
    PlanFigures result;
    auto trafficIn = [](const Path &path, Role role) {
      return vectorAtomOf(path.via).trafficOf(path.geometry.memory[role]->space,
                                              role);
    };
    for (Role role : kRoles) {
      if (!plan.paths.front().geometry.memory[role])
        continue;
      result.best[trafficIn(plan.paths.front(), role)] = envelopes[role].best();
      result.worst[trafficIn(plan.paths.back(), role)] =
          envelopes[role].worst();
      if (samples[role])
        result.samples.push_back(*samples[role]);
    }
    return result;
  }

private:
  /// `path` is `running` itself for a whole tile, or else one of its edges.
  void addCase(const Path &path, const Path &running, int64_t work) {
    for (Role role : kRoles)
      if (path.geometry.memory[role])
        addSide({target, path, running, role}, work);
  }

  void addSide(const CountedSide &side, int64_t work) {
    const Path &path = side.path;
    Role role = side.role;
    bool wholeTile = &path == &side.running && !side.isEmptyTile;
    SideCounter counter(side);
    const Geometry &geometry = path.geometry;
    auto enumerate = [&](Role which, int64_t limit) {
      return enumerateBindings(
          *geometry.memory[which], which,
          geometry.steps ? llvm::ArrayRef(geometry.steps->block)
                         : llvm::ArrayRef<Step>(),
          counter.sensitivityOf(which), std::max<int64_t>(limit, 1));
    };
    int64_t limit = work / counter.work();
    BindingSet own = enumerate(role, limit), other{{Binding()}};
    if (counter.needsOtherSide())
      other = enumerate(otherRole(role), limit / own.bindings.size());

    Envelope &envelope = envelopes[role];
    for (const Binding &opposite : other.bindings) {
      if (counter.needsOtherSide())
        counter.bindOtherSide(opposite);
      for (const Binding &binding : own.bindings) {
        counter.bind(binding);
        SideFigures figures =
            counter.count(withSamples && wholeTile ? &samples[role] : nullptr);
        envelope.addToWorst(
            own.coversWorst && other.coversWorst
                ? figures
                : withEveryLaneApart(
                      figures,
                      vectorAtomOf(path.via).mostWavefrontsPerLane(side)));
        if (wholeTile)
          envelope.addToBest(own.coversBest && other.coversBest
                                 ? figures
                                 : withoutWaste(target, figures));
      }
    }
  }

  void addEdges(const Path &path) {
    auto [cases, complete] = edgeCases(path.transfer);
    Transfer edge = path.transfer;
    edge.via = path.via;
    for (const Extents &extents : cases) {
      edge.valid = extents;
      if (auto planned = llvm::expectedToOptional(planPath(edge, target)))
        addCase(*planned, path, kBindingWork / std::ssize(cases));
    }
    // Zeros have a rule of their own, and may cost more than data.
    if (path.traits().bypassesL1)
      addSide({target, path, path, Role::Destination, /*isEmptyTile=*/true},
              kBindingWork);
    for (Role role : kRoles)
      if (!complete && !path.masks.runTimeModes(role).empty())
        envelopes[role].allowBytesPerSector(target, narrowestPiece(path, role));
  }

  /// The fewest bytes that a lane can move in one access of an edge tile.
  static int64_t narrowestPiece(const Path &path, Role role) {
    const SidePlan &side = path.sides[role];
    int64_t bytes = side.widthBytes();
    for (const Access &access : side.accesses) {
      bytes = std::min<int64_t>(bytes, access.widthBytes);
      llvm::ArrayRef<int> values = side.valuesOf(access.values);
      for (size_t i = 1; path.traits().isAsynchronous && i < values.size(); ++i)
        if (path.masks.canPartAtRunTime(path.geometry, role, values[0],
                                        values[i]))
          bytes = std::min(bytes, path.geometry.memory[role]->bytesIn(i));
    }
    return bytes;
  }

  const Target &target;
  bool withSamples;
  ByRole<Envelope> envelopes;
  ByRole<std::optional<SampleRequest>> samples;
};

} // namespace

PlanFigures tf::figuresOf(const Plan &plan, const Target &target,
                          bool withSamples) {
  FigureEnvelopes collector(target, withSamples);
  for (const Path &path : plan.paths)
    collector.addPath(path);
  return collector.finish(plan);
}
