//===- Tma.cpp - Cutting a tile into the boxes of a tensor map ------------===//

#include "tf/Transfer/Tma.h"

#include "TmaOperands.h"
#include "tf/Support/Error.h"
#include "tf/Target/TmaRules.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;
using llvm::Error;

namespace {

/// One thread issues them in turn, so with more cp.async serves better.
constexpr int64_t kMostBoxes = 32;
/// The last dimension is the slide.
constexpr size_t kMostDimensions = tma::kLargestRank - 1;

/// A digit of a coordinate in which both layouts are linear.
struct Part {
  int mode;
  int64_t step, extent;
  int64_t sharedStride;
  Entry stride;
  int leaf;
  int64_t scale;

  /// What is left once the first `count` are one.
  Part above(int64_t count) const {
    return {mode,           step * count, extent / count, sharedStride * count,
            stride * count, leaf,         scale * count};
  }
};

class TmaPlanner {
public:
  TmaPlanner(const Transfer &transfer, Role globalRole)
      : transfer(transfer), global(transfer.operand(globalRole)),
        shared(globalRole == Role::Source ? transfer.destination
                                          : transfer.source),
        bits(global.elementBits), plan{globalRole} {}

  llvm::Expected<TmaPlan> run() {
    for (auto step : {&TmaPlanner::checkOperands, &TmaPlanner::findParts,
                      &TmaPlanner::checkRows, &TmaPlanner::checkShared,
                      &TmaPlanner::growBox, &TmaPlanner::checkDimensions,
                      &TmaPlanner::repeatBox})
      if (Error error = (this->*step)())
        return error;
    return std::move(plan);
  }

private:
  double bytesIn(int64_t elements) const { return double(elements) * bits / 8; }
  std::string sizeText(Entry elements) const {
    return llvm::formatv("{0}{1} B",
                         elements.isStatic() ? "" : "any multiple of ",
                         llvm::format("%.15g", bytesIn(elements.factor())));
  }
  bool isMultiple(Entry elements, int64_t bytes) const {
    return elements.factor() * bits % (bytes * 8) == 0;
  }
  bool isMasked(size_t mode) const {
    return mode < transfer.valid.size() &&
           transfer.valid[mode] != Entry(transfer.shape[mode]);
  }
  bool isOneRun() const {
    return parts.size() == 1 && masked.empty() &&
           shared.layout.swizzle.isIdentity();
  }

  Error checkOperands() {
    for (int mode = 0; mode < std::ssize(transfer.shape); ++mode)
      if (isMasked(mode))
        masked.push_back(mode);
    if (transfer.converts)
      return makeError("it cannot convert the element type");
    if (global.hasPickedRows)
      return makeError("a box's rows are evenly spaced, not picked by indices");
    if (!masked.empty() && !transfer.fillsWithZero &&
        plan.global == Role::Source)
      return makeError("it can fill only with zero");
    if (!global.layout.swizzle.isIdentity())
      return makeError("it cannot swizzle global memory");
    if (!shared.layout.layout.isStatic())
      return makeError(
          "a box is dense in shared memory, but the tile there has "
          "a run-time stride");
    if (global.alignBytes < tma::kChunkBytes ||
        !startsOnMultiple(global, tma::kChunkBytes))
      return makeError("a box starts at a multiple of {0} B in global memory, "
                       "but this tile may not",
                       tma::kChunkBytes);
    plan.tileBytes = llvm::divideCeil(sizeOf(transfer.shape) * bits, 8);
    return Error::success();
  }

  Error cutMode(int mode, const MemoryMap &far, const MemoryMap &near) {
    for (int64_t step = 1; step < transfer.shape[mode];) {
      auto holdsStep = [&](const Digit &digit) {
        return digit.mode == mode && digit.step * digit.extent > step;
      };
      const Digit &one = *llvm::find_if(far.digits, holdsStep),
                  &other = *llvm::find_if(near.digits, holdsStep);
      auto [end, later] =
          std::minmax({one.step * one.extent, other.step * other.extent});
      if (later % end)
        return makeError(
            "the two layouts cut mode {0} at {1} and at {2}, so no "
            "box suits both",
            mode, end, later);
      if (isMasked(mode) && one.step > 1)
        return makeError("a valid extent must be one dimension of the tensor "
                         "map, but mode {0} has several global strides",
                         mode);
      parts.push_back(
          {mode, step, end / step, other.stride.factor() * (step / other.step),
           one.stride * (step / one.step), one.leaf, step / one.step});
      step = end;
    }
    return Error::success();
  }

  /// In shared memory's order, with neighbours joined.
  Error findParts() {
    MemoryMap far(global, global.layout.layout),
        near(shared, shared.layout.layout);
    for (int mode = 0; mode < std::ssize(transfer.shape); ++mode)
      if (Error error = cutMode(mode, far, near))
        return error;
    llvm::sort(parts, [](const Part &one, const Part &other) {
      return std::tie(one.sharedStride, one.mode, one.step) <
             std::tie(other.sharedStride, other.mode, other.step);
    });
    for (size_t i = 1; i < parts.size();) {
      Part &low = parts[i - 1], next = low.above(low.extent), high = parts[i];
      if (isMasked(low.mode) || isMasked(high.mode) ||
          !high.stride.isStatic() || high.stride != next.stride ||
          high.sharedStride != next.sharedStride) {
        ++i;
        continue;
      }
      low.extent *= high.extent;
      parts.erase(parts.begin() + i);
    }
    return Error::success();
  }

  Error checkRows() {
    if (parts.empty() || parts[0].sharedStride != 1 ||
        parts[0].stride != Entry(1))
      return makeError("a box's rows are contiguous on both sides, but no mode "
                       "has stride 1 in both layouts");
    if (!isMultiple(parts[0].extent, tma::kChunkBytes))
      return makeError(
          "it moves whole pieces of {0} B, but the contiguous runs "
          "have {1}",
          tma::kChunkBytes, sizeText(parts[0].extent));
    Entry valid = isMasked(parts[0].mode) ? transfer.valid[parts[0].mode] : 0;
    // A store writes all of the piece in which the map's extent ends.
    bool endsAnywhere = valid.isStatic() && plan.global == Role::Source;
    if (!isMultiple(valid, endsAnywhere ? 1 : tma::kChunkBytes))
      return makeError(
          "along a row, {0} is a multiple of {1} B, but this one is {2}",
          endsAnywhere       ? "a valid extent"
          : valid.isStatic() ? "a store's valid extent"
                             : "a run-time valid extent",
          endsAnywhere ? 1 : tma::kChunkBytes, sizeText(valid));
    return Error::success();
  }

  Error checkShared() {
    llvm::Expected<int> mode = matchSwizzleMode(
        shared, isOneRun() ? tma::kChunkBytes : tma::kBoxAlignBytes);
    if (!mode)
      return makeError("the shared tile does not suit it: {0}",
                       llvm::toString(mode.takeError()));
    plan.swizzleBytes = *mode ? tma::kChunkBytes << *mode : 0;
    if (*mode && !isMultiple(parts[0].extent, plan.swizzleBytes))
      return makeError(
          "under the {0} B swizzle a box's rows have {0} B, but the "
          "contiguous runs have {1}",
          plan.swizzleBytes, sizeText(parts[0].extent));
    return Error::success();
  }

  /// How many of `part` a box that has `elements` so far can take; at least 1.
  int64_t boxExtent(const Part &part, int64_t elements) const {
    bool isRow = plan.dimensions.empty();
    if (isRow && plan.swizzleBytes)
      return plan.swizzleBytes * 8 / bits;
    // The rest of a masked mode goes to further boxes, which must be aligned.
    auto largest = [&](int64_t bytes) {
      for (int64_t count =
               std::min<int64_t>(part.extent, tma::kLargestBoxExtent *
                                                  (isRow && bits < 8 ? 2 : 1));
           count; --count)
        if (part.extent % count == 0 &&
            (count == part.extent || isMultiple(elements * count, bytes)))
          return count;
      return int64_t{0};
    };
    int64_t aligned = isMasked(part.mode) ? largest(tma::kBoxAlignBytes) : 0;
    return aligned ? aligned : largest(tma::kChunkBytes);
  }

  void addDimension(const Part &part, int64_t box) {
    TmaDimension &dimension = plan.dimensions.emplace_back(
        box, box, part.stride, part.leaf, part.scale);
    if (!isMasked(part.mode))
      return;
    Entry valid = transfer.valid[part.mode];
    dimension.extent =
        valid.isStatic() ? valid.factor() : transfer.shape[part.mode];
    dimension.maskedMode = part.mode;
    llvm::erase(masked, part.mode);
  }

  /// Takes parts while they are dense in shared memory.
  Error growBox() {
    if (isOneRun()) {
      parts.clear();
      return Error::success();
    }
    for (int64_t elements = 1; !parts.empty();) {
      Part part = parts.front();
      bool hasRoom =
          isMasked(part.mode)
              ? part.step == 1
              : plan.dimensions.empty() ||
                    plan.dimensions.size() + masked.size() < kMostDimensions;
      if (part.sharedStride != elements || !hasRoom)
        break;
      int64_t box = boxExtent(part, elements);
      if (box == 1)
        break;
      addDimension(part, box);
      elements *= box;
      parts.front() = part.above(box);
      if (box == part.extent)
        parts.erase(parts.begin());
    }
    while (!masked.empty()) {
      int mode = masked.front();
      const Part *lowest = llvm::find_if(parts, [&](const Part &part) {
        return part.mode == mode && part.step == 1;
      });
      addDimension(lowest != parts.end() ? *lowest : Part{mode}, 1);
    }
    return Error::success();
  }

  Error checkStride(Entry stride) const {
    if (stride.factor() >= 0 && isMultiple(stride, tma::kChunkBytes) &&
        bytesIn(stride.factor()) < double(tma::kStrideLimitBytes))
      return Error::success();
    return makeError("global strides are multiples of {0} B, from 0 to 2^40, "
                     "but one is {1}",
                     tma::kChunkBytes, sizeText(stride));
  }

  Error checkDimensions() {
    if (plan.dimensions.size() > kMostDimensions)
      return makeError(
          "a tensor map has {0} dimensions, but the rows, the valid "
          "extents and the tile's start need {1}",
          tma::kLargestRank, plan.dimensions.size() + 1);
    for (size_t i = 1; i < plan.dimensions.size(); ++i)
      if (Error error = checkStride(plan.dimensions[i].stride))
        return error;
    return Error::success();
  }

  /// The parts that are left number the boxes.
  Error repeatBox() {
    TmaBox &first = plan.boxes.emplace_back();
    first.maskedOrigin.resize(transfer.shape.size());
    first.stepsByLeaf.resize(global.layout.layout.leaves().size());
    for (const Part &part : parts) {
      if (Error error = checkStride(part.stride))
        return error;
      if (part.sharedStride <= 0 ||
          !isMultiple(part.sharedStride, tma::kBoxAlignBytes))
        return makeError(
            "a box is dense in shared memory and starts at a "
            "multiple of {0} B, but the tile there has a stride of {1}",
            tma::kBoxAlignBytes, sizeText(part.sharedStride));
      size_t known = plan.boxes.size();
      if (part.extent * int64_t(known) > kMostBoxes)
        return makeError("a box is dense in shared memory, and the tile there "
                         "would take more than {0} of them",
                         kMostBoxes);
      for (size_t i = known; i < known * part.extent; ++i) {
        TmaBox box = plan.boxes[i - known];
        if (isMasked(part.mode))
          box.maskedOrigin[part.mode] += part.step;
        else
          box.stepsByLeaf[part.leaf] += part.scale;
        box.sharedElements += part.sharedStride;
        plan.boxes.push_back(std::move(box));
      }
    }
    return Error::success();
  }

  const Transfer &transfer;
  const Operand &global, &shared;
  int bits;
  TmaPlan plan;
  /// Those that no dimension has taken yet.
  llvm::SmallVector<Part, 8> parts;
  llvm::SmallVector<int, 4> masked;
};

} // namespace

std::string TmaPlan::instruction() const {
  return dimensions.empty() ? "cp.async.bulk"
                            : "cp.async.bulk.tensor." +
                                  llvm::utostr(dimensions.size() + 1) + "d";
}

llvm::Expected<TmaPlan> tf::planTma(const Transfer &transfer,
                                    const Target &target) {
  if (!target.hasBulkCopy)
    return makeError("{0} has no TMA", target.name);
  std::optional<Role> global = globalRoleOf(transfer);
  if (!global)
    return makeError(
        "it copies between global and shared memory only, not from "
        "{0} to {1}",
        spaceName(transfer.source.space),
        spaceName(transfer.destination.space));
  if (int64_t bytes =
          sizeOf(transfer.shape) * transfer.operand(*global).elementBits / 8;
      bytes > target.sharedBytesPerBlock)
    return makeError(
        "the tile has {0} B, but a block has {1} B of shared memory", bytes,
        target.sharedBytesPerBlock.value);
  return TmaPlanner(transfer, *global).run();
}

llvm::Expected<TmaPlan> tf::planPinnedTma(const Transfer &transfer,
                                          const Target &target) {
  llvm::Expected<TmaPlan> plan = planTma(transfer, target);
  if (!plan)
    return makeError("TMA cannot make this copy: {0}",
                     llvm::toString(plan.takeError()));
  if (transfer.split || transfer.widthBytes)
    return makeError(
        "TMA copies a whole tile at once, and takes no split or width");
  return plan;
}
