//===- Matrices.cpp - Fitting ldmatrix and stmatrix to any layouts --------===//
//
// A matrix is 8 rows of 16 B. Plainly, four neighbouring lanes hold one row, a
// 32-bit register each. Transposed, a row's 16-bit elements lie in every fourth
// lane, and a register holds elements of two rows. Rows may be anywhere, so any
// registers that follow one of these two patterns make matrices.
//
//===----------------------------------------------------------------------===//

#include "PathPlanner.h"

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
  if (transfer.operand(role).elementBits > kMatrixRegisterBits)
    return makeError("a matrix holds elements of at most {0} bits, not {1}",
                     kMatrixRegisterBits, transfer.operand(role).elementBits);
  if (transfer.widthBytes && transfer.widthBytes * 8 < kMatrixRegisterBits)
    return makeError("a matrix gives each lane {0} B, but the width is pinned "
                     "to {1} B",
                     kMatrixRegisterBits / 8, transfer.widthBytes);
  return Error::success();
}

/// Whether every lane has `value` where the pattern puts it, in an aligned row.
/// `patternKnown` spares the walk over lanes where one value stands for all.
bool fitsPattern(const Target &target, const Placement &placement,
                 Opcode opcode, int value, bool patternKnown) {
  int across = lanesPerRow(target);
  int64_t perRegister = kMatrixRegisterBits / placement.map().elementBits;
  bool plain = opcode == Opcode::Matrix;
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
  int perRegister = kMatrixRegisterBits / placement.map().elementBits;
  bool plain = side.opcode == Opcode::Matrix;
  if (side.order.size() % perRegister ||
      (!plain && placement.map().elementBits != kTransposedElementBits))
    return false;
  for (size_t i = 0; i < side.order.size(); i += plain ? perRegister : 1)
    if ((plain && runs.length[i] < perRegister) ||
        !fitsPattern(runs.target, placement, side.opcode, side.order[i],
                     i && placement.isUniform()))
      return false;
  return true;
}

} // namespace

llvm::Expected<ByRole<SidePlan>> Runs::cutMatrices() {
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
  SidePlan &side = sides[role] = {Opcode::Matrix, order};
  if (!fits(*this, *placement[role], side)) {
    // The thread's own order pairs the rows that its fragment pairs.
    side.opcode = Opcode::MatrixTransposed;
    if (placement[role]->map().elementBits == kTransposedElementBits)
      std::ranges::sort(side.order);
    if (!fits(*this, *placement[role], side))
      return makeError(
          "the layouts fit no matrix: each {0} neighbouring lanes must hold "
          "one "
          "aligned {1} B row, a register each, or with 16-bit elements every "
          "fourth lane must hold the next element of one",
          lanesPerRow(target), target.matrixRowBytes.value);
  }

  int perRegister = kMatrixRegisterBits / placement[role]->map().elementBits;
  int widest = widestAccess(path.transfer, target, Space::Shared) * 8 /
               kMatrixRegisterBits;
  for (int begin = 0, end = order.size(); begin < end;) {
    int registers =
        std::bit_floor(unsigned(std::min(widest, (end - begin) / perRegister)));
    side.accesses.push_back({{begin, registers * perRegister},
                             registers * kMatrixRegisterBits / 8,
                             threads});
    begin += registers * perRegister;
  }
  return sides;
}
