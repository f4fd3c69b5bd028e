//===- Matrices.cpp - Fitting ldmatrix and stmatrix to any layouts --------===//
//
// A matrix is 8 rows of 16 B. Plainly, four neighbouring lanes hold one row, a
// 32-bit register each. Transposed, a row's 16-bit elements lie in every fourth
// lane, and a register holds elements of two rows. Rows may be anywhere, so any
// registers that follow one of these two patterns make matrices.
//
//===----------------------------------------------------------------------===//

#include "tf/Transfer/Matrices.h"

#include "VectorAtom.h"
#include "tf/Support/Error.h"

#include <bit>

using namespace tf;
using llvm::Error;

namespace {

constexpr int kTransposedElementBits = 16;

int lanesPerRow(const Target &target) { return kWarpLanes / target.matrixRows; }

Error checkOperands(const Path &path, const Target &target, Role role) {
  const Transfer &transfer = path.transfer;
  if ((transfer.source.inMemory() && transfer.destination.inMemory()) ||
      transfer.operand(role).space != Space::Shared)
    return makeError("ldmatrix and stmatrix copy between shared memory and "
                     "registers only, not from {0} to {1}",
                     spaceName(transfer.source.space),
                     spaceName(transfer.destination.space));
  bool loads = role == Role::Source;
  if (!(loads ? target.hasLoadMatrix : target.hasStoreMatrix))
    return makeError("{0} has no {1}", target.name,
                     loads ? "ldmatrix" : "stmatrix");
  if (transfer.operand(role).elementBits > kRegisterBits)
    return makeError("a matrix holds elements of at most {0} bits, not {1}",
                     kRegisterBits, transfer.operand(role).elementBits);
  if (transfer.widthBytes && transfer.widthBytes * 8 < kRegisterBits)
    return makeError("a matrix gives each lane {0} B, but the width is pinned "
                     "to {1} B",
                     kRegisterBits / 8, transfer.widthBytes);
  return Error::success();
}

/// Whether every lane has `value` where the pattern puts it, in an aligned row.
/// `patternKnown` spares the walk over lanes where one value stands for all.
bool fitsPattern(const Target &target, const Placement &placement, bool plain,
                 int value, bool patternKnown) {
  int across = lanesPerRow(target);
  int64_t perRegister = kRegisterBits / placement.map().elementBits;
  auto leaderOf = [&](int lane) {
    return plain ? lane - lane % across : lane % across;
  };
  auto distanceOf = [&](int lane) -> int64_t {
    return plain ? lane % across * perRegister : lane / across;
  };
  if (!patternKnown && !placement.lanesFollow(value, leaderOf, distanceOf))
    return false;
  LaneMask leaders = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane)
    leaders |= LaneMask{1} << leaderOf(lane);
  return placement.alignment(value, leaders) >=
         placement.map().elementsIn(target.matrixRowBytes);
}

bool fits(const Runs &runs, const Placement &placement, const SidePlan &side) {
  int perRegister = kRegisterBits / placement.map().elementBits;
  bool plain = !side.transposed;
  if (side.order.size() % perRegister ||
      (!plain && placement.map().elementBits != kTransposedElementBits))
    return false;
  for (size_t i = 0; i < side.order.size(); i += plain ? perRegister : 1)
    if ((plain && runs.length[i] < perRegister) ||
        !fitsPattern(runs.target, placement, plain, side.order[i],
                     i && placement.isUniform()))
      return false;
  return true;
}

llvm::Expected<ByRole<SidePlan>> cutMatrices(const Runs &runs) {
  const auto &[target, path, placement, order, length] = runs;
  Role role = placement.source ? Role::Source : Role::Destination;
  if (Error error = checkOperands(path, target, role))
    return error;
  SetId threads = path.masks.movers(role, order.front());
  auto isWhole = [](LaneMask lanes) { return !lanes || !~lanes; };
  if (path.geometry.threads % kWarpLanes ||
      !path.masks.runTimeModes(role).empty() ||
      !llvm::all_of(path.masks[threads], isWhole) ||
      llvm::any_of(order, [&](int value) {
        return path.masks.movers(role, value) != threads;
      }))
    return makeError(
        "ldmatrix and stmatrix need every lane of a warp, but here "
        "some lanes are masked or idle");

  ByRole<SidePlan> sides;
  SidePlan &side = sides[role] = {order};
  if (!fits(runs, *placement[role], side)) {
    // The thread's own order pairs the rows that its fragment pairs.
    side.transposed = true;
    if (placement[role]->map().elementBits == kTransposedElementBits)
      std::ranges::sort(side.order);
    if (!fits(runs, *placement[role], side))
      return makeError(
          "the layouts fit no matrix: each {0} neighbouring lanes must hold "
          "one aligned {1} B row, a register each, or with 16-bit elements "
          "every "
          "fourth lane must hold the next element of one",
          lanesPerRow(target), target.matrixRowBytes.value);
  }

  int perRegister = kRegisterBits / placement[role]->map().elementBits;
  int widest =
      widestAccess(path.transfer, target, Space::Shared) * 8 / kRegisterBits;
  for (int begin = 0, end = order.size(); begin < end;) {
    int registers =
        std::bit_floor(unsigned(std::min(widest, (end - begin) / perRegister)));
    side.accesses.push_back({{begin, registers * perRegister},
                             registers * kRegisterBits / 8,
                             threads});
    begin += registers * perRegister;
  }
  return sides;
}

struct MatrixAtom : VectorAtom {
  MatrixAtom() : VectorAtom({.isWarpCollective = true}) {}

  Preference preferenceFor(const Transfer &transfer) const override {
    auto joins = [&](Space from, Space to) {
      return transfer.source.space == from && transfer.destination.space == to;
    };
    return joins(Space::Shared, Space::Register) ||
                   joins(Space::Register, Space::Shared)
               ? Preference::IfCheapest
               : Preference::Never;
  }

  llvm::Expected<ByRole<SidePlan>> cut(Runs &runs) const override {
    return cutMatrices(runs);
  }

  std::string instruction(const Path &path) const override {
    bool loads = path.transfer.source.inMemory();
    const SidePlan &side = loads ? path.sides.source : path.sides.destination;
    return llvm::formatv("{0}matrix.x{1}{2}", loads ? "ld" : "st",
                         side.widthBytes() * 8 / kRegisterBits,
                         side.transposed ? ".trans" : "");
  }

  int contiguousBytes(const Target &target, const SidePlan &) const override {
    return target.matrixRowBytes;
  }

  std::optional<std::string> explainWidth(const SidePlan &side) const override {
    return llvm::formatv("each lane holds only {0} B of matrices",
                         side.widthBytes());
  }

  void
  forEachRequest(const WarpAccess &at,
                 llvm::function_ref<void(SampleRequest)> visit) const override {
    llvm::ArrayRef<int> values = at.plan().valuesOf(at.access.values);
    LaneAccess rows{at.target.matrixRowBytes,
                    at.path.masks[at.access.threads][at.warp]};
    int count = at.access.widthBytes * kWarpLanes / rows.widthBytes;
    rows.active &= llvm::maskTrailingOnes<LaneMask>(count);
    for (int lane = 0; lane < count; ++lane) {
      MatrixRow row = matrixRowOf(at.target, at.plan().transposed,
                                  at.map().elementBits, lane);
      rows.address[lane] = at.offsets.addressBytes(
          at.warp * kWarpLanes + row.lane, values[row.position]);
    }
    visit({trafficOf(Space::Shared, at.role), rows,
           countShared(at.target, rows, SharedOperation::Matrix),
           SharedOperation::Matrix});
  }

  std::optional<int> formOf(const CountedSide &,
                            const Access &) const override {
    return std::nullopt;
  }
};

} // namespace

const Atom &tf::atomForMatrix() {
  static const MatrixAtom atom;
  return atom;
}
