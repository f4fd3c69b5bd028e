//===- Stage.cpp - One side of a tile, laid out in shared memory ----------===//

#include "Stage.h"

using namespace tf;
using namespace tf::planner;

namespace {

/// Wavefronts that a stage of twice the size must save, as a share of them all.
constexpr double kSizePenalty = 0.5;

class StageSearch {
public:
  StageSearch(const Box &box, Role role, const Mapping &mapping,
              const Target &target)
      : side(box.sides[role]), role(role), mapping(mapping), target(target),
        span(spanOf(box, role, mapping.tile, target)),
        global(globalStrides(side, mapping)), pads(global.size()) {
    for (int axis : side.order)
      for (auto [index, part] : llvm::enumerate(mapping.parts))
        if (part.axis == axis)
          order.push_back(int(index));
    row = side.runOf(mapping.tile.extents, box.extents);
    rowsAreAligned =
        !(role == Role::Destination && mapping.tile.seamAxis) &&
        box.alignmentOf(role, mapping.tile.extents, mapping.tile) >= span;
  }

  Stage search() {
    Stage best = evaluate();
    int64_t choices = side.elementsIn(target.wavefrontBytes()) / span;
    for (bool improved = true; std::exchange(improved, false);) {
      for (int index : paddableParts()) {
        for (int64_t pad = 0; pad < choices && !isIdeal(best); ++pad) {
          int64_t before = std::exchange(pads[index], pad * span);
          Stage stage = evaluate();
          if (scoreOf(stage) < scoreOf(best)) {
            best = std::move(stage);
            improved = true;
          } else {
            pads[index] = before;
          }
        }
      }
    }
    return best;
  }

private:
  /// The parts that lanes differ in, unless padding would cut a span.
  llvm::SmallVector<int> paddableParts() const {
    llvm::SmallVector<int> parts;
    int64_t lanes = 1;
    for (auto [index, part] : llvm::enumerate(mapping.parts)) {
      if (part.level != Part::Level::Thread || lanes >= kWarpLanes)
        continue;
      lanes *= part.extent;
      if (!isInRow(int(index)) || (rowsAreAligned && global[index] % span == 0))
        parts.push_back(int(index));
    }
    return parts;
  }

  bool isInRow(int index) const {
    int64_t run = 1;
    for (int each : order) {
      if (global[each] != run || run >= row)
        return false;
      if (each == index)
        return true;
      run *= mapping.parts[each].extent;
    }
    return false;
  }

  double idealWavefronts(int64_t vector) const {
    return std::max(1.0, side.bytesIn(vector) * kWarpLanes /
                             target.wavefrontBytes());
  }
  bool isIdeal(const Stage &stage) const {
    return stage.reorderWavefronts <= idealWavefronts(mapping.vector[role]) &&
           stage.spanWavefronts <= idealWavefronts(span);
  }
  double scoreOf(const Stage &stage) const {
    double size = double(stage.elements) / double(mapping.tile.size());
    return (stage.reorderWavefronts / double(mapping.vector[role]) +
            stage.spanWavefronts / double(span)) *
           (1 + kSizePenalty * size);
  }

  double wavefrontsOf(const LaneAccess &access, bool loads) const {
    return double(
        countShared(target, access,
                    loads ? SharedOperation::Load : SharedOperation::Store)
            .wavefronts);
  }

  /// The first spans of the tile, as one request.
  LaneAccess spanRequest(const PartStrides &strides) const {
    LaneAccess access{int(side.bytesIn(span)), ~LaneMask{0}};
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      auto rest = uint32_t(lane * span);
      int64_t offset = 0;
      for (const int *index = order.begin(); rest && index != order.end();
           ++index) {
        auto extent = uint32_t(mapping.parts[*index].extent);
        offset += rest % extent * strides[*index];
        rest /= extent;
      }
      access.address[lane] = int64_t(side.bytesIn(offset & -span));
    }
    return access;
  }

  Stage evaluate() const {
    Stage stage{PartStrides(global.size())};
    int64_t size = 1, last = 0;
    bool cutsRows = false;
    for (int index : order) {
      int64_t kept =
          mapping.shifted[role] && global[index] >= row ? 0 : global[index];
      int64_t stride = size + ((kept - size) & (span - 1)) + pads[index];
      stage.strides[index] = stride;
      size = stride * mapping.parts[index].extent;
      last += size - stride;
      cutsRows |= stride != global[index] &&
                  global[index] < side.elementsIn(target.wavefrontBytes());
    }
    stage.elements = last + span;
    // With odd extents, the first warp alone is not typical.
    int64_t other = std::max<int64_t>(mapping.threads / kWarpLanes, 1) / 2;
    for (int64_t warp : {int64_t{0}, other})
      stage.reorderWavefronts +=
          wavefrontsOf(firstRequest(side, mapping, stage.strides,
                                    mapping.vector[role], warp, 0),
                       role == Role::Source) /
          2;
    stage.spanWavefronts = idealWavefronts(span);
    if (cutsRows && rowsAreAligned)
      stage.spanWavefronts =
          wavefrontsOf(spanRequest(stage.strides), role != Role::Source);
    return stage;
  }

  const Side &side;
  Role role;
  const Mapping &mapping;
  const Target &target;
  int64_t span, row;
  bool rowsAreAligned;
  PartStrides global, pads;
  /// The parts, in the order of this side's memory.
  llvm::SmallVector<int, 12> order;
};

} // namespace

int64_t planner::spanOf(const Box &box, Role role, const Tile &tile,
                        const Target &target) {
  const Side &side = box.sides[role];
  int64_t span =
      std::min(side.elementsIn(target.widestSharedBytes), side.baseAlignment);
  return side.elementBits >= 8 && side.runOf(tile.extents, box.extents) >= span
             ? span
             : 0;
}

Stage planner::layOutStage(const Box &box, Role role, const Mapping &mapping,
                           const Target &target) {
  return StageSearch(box, role, mapping, target).search();
}
