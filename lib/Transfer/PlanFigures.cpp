//===- PlanFigures.cpp - A plan's figures over all run-time values --------===//

#include "PlanFigures.h"

#include "Count.h"
#include "Envelope.h"
#include "PathPlanner.h"

using namespace tf;

namespace {

/// Past this many partial tiles, the worst case of an edge is a crude one.
constexpr int64_t kMaxEdgeCases = 4096;

class Collector {
public:
  Collector(const Target &target, bool withSamples)
      : target(target), withSamples(withSamples) {}

  void addPath(const Path &path) {
    addCase(path, /*wholeTile=*/true, kBindingWork);
    if (path.transfer.hasRunTimeExtent())
      addEdges(path);
  }

  PlanFigures finish(const Plan &plan) {
    PlanFigures result;
    auto trafficIn = [](const Path &path, Role role) {
      return trafficOf(path.geometry.memory[role]->space, role,
                       path.sides[role].isAsync());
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
  void addCase(const Path &path, bool wholeTile, int64_t work) {
    for (Role role : kRoles)
      if (path.geometry.memory[role])
        addSide(path, role, wholeTile, work);
  }

  void addSide(const Path &path, Role role, bool wholeTile, int64_t work) {
    SideCounter counter(target, path, role);
    const Geometry &geometry = path.geometry;
    auto enumerate = [&](Role which, int64_t limit) {
      return enumerateBindings(
          *geometry.memory[which],
          geometry.steps ? llvm::ArrayRef(geometry.steps->block)
                         : llvm::ArrayRef<Step>(),
          counter.sensitivityOf(which), std::max<int64_t>(limit, 1));
    };
    int64_t limit = work / counter.work();
    BindingSet own = enumerate(role, limit), other{{Binding()}};
    if (counter.needsDestination())
      other = enumerate(Role::Destination, limit / own.bindings.size());

    Envelope &envelope = envelopes[role];
    for (const Binding &destination : other.bindings) {
      if (counter.needsDestination())
        counter.bindDestination(destination);
      for (const Binding &binding : own.bindings) {
        counter.bind(binding);
        SideFigures figures =
            counter.count(withSamples && wholeTile ? &samples[role] : nullptr);
        envelope.addToWorst(own.coversWorst && other.coversWorst
                                ? figures
                                : withEveryLaneApart(figures));
        if (wholeTile)
          envelope.addToBest(own.coversBest && other.coversBest
                                 ? figures
                                 : withoutWaste(target, figures));
      }
    }
  }

  /// Tries every valid extent of each mode, with the others least and whole.
  void addEdges(const Path &path) {
    const Transfer &transfer = path.transfer;
    std::vector<llvm::SmallVector<Entry, 4>> cases;
    for (auto [mode, valid] : llvm::enumerate(transfer.valid)) {
      if (valid.isStatic())
        continue;
      for (bool othersWhole : {true, false}) {
        llvm::SmallVector<Entry, 4> extents;
        for (auto [other, extent] : llvm::zip(transfer.valid, transfer.shape))
          extents.push_back(othersWhole && !other.isStatic()
                                ? extent
                                : std::min(other.factor(), extent));
        for (int64_t extent = valid.factor();
             extent < transfer.shape[mode] &&
             std::ssize(cases) <= kMaxEdgeCases;
             extent += valid.factor()) {
          extents[mode] = extent;
          cases.push_back(extents);
        }
      }
    }
    bool complete = std::ssize(cases) <= kMaxEdgeCases;
    Transfer edge = transfer;
    edge.via = path.via();
    for (const auto &extents : cases) {
      edge.valid = extents;
      if (auto planned = llvm::expectedToOptional(planPath(edge, target)))
        addCase(*planned, /*wholeTile=*/false,
                complete ? 4 * kBindingWork / std::ssize(cases) : 0);
    }
  }

  const Target &target;
  bool withSamples;
  ByRole<Envelope> envelopes;
  ByRole<std::optional<SampleRequest>> samples;
};

} // namespace

PlanFigures tf::figuresOf(const Plan &plan, const Target &target,
                          bool withSamples) {
  Collector collector(target, withSamples);
  for (const Path &path : plan.paths)
    collector.addPath(path);
  return collector.finish(plan);
}
