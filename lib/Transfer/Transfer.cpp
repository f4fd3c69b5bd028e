//===- Transfer.cpp - One copy of a tile ----------------------------------===//

#include "tf/Transfer/Transfer.h"

#include "tf/Layout/Corner.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

#include <numeric>

using namespace tf;
using llvm::Error;
using llvm::StringRef;

namespace {

Error verifyOperand(const Operand &operand, StringRef role,
                    const Shape &shape) {
  int bits = operand.elementBits;
  if (bits < 4 || bits > 64 || !llvm::isPowerOf2_32(bits))
    return makeError("the {0} has elements of {1} bits, but they must have 4, "
                     "8, 16, 32 or 64",
                     role, bits);
  if (!operand.inMemory())
    return operand.shard.verify(shape);

  if (Error error = operand.layout.verify())
    return error;
  const Layout &layout = operand.layout.layout;
  if (!layout.hasStaticShape())
    return makeError("the {0} {1} has a run-time extent; copy a window of a "
                     "static size, and mask its edge with valid extents",
                     role, toString(layout));
  if (layout.shape() != shape)
    return makeError("shapes differ: the {0} is {1}, but the tile is {2}", role,
                     shapeToString(layout.shape()), shapeToString(shape));
  if (operand.alignBytes <= 0 || operand.alignBytes > kMaxOffset ||
      !llvm::isPowerOf2_64(operand.alignBytes))
    return makeError("the {0}'s alignment, {1} B, is not a power of two up to "
                     "2^48",
                     role, operand.alignBytes);
  if (operand.alignBytes * 8 < bits)
    return makeError(
        "the {0} is aligned to {1} B, less than its {2} B elements", role,
        operand.alignBytes, bits / 8);
  return Error::success();
}

Error verifyValid(const Transfer &transfer) {
  if (transfer.valid.empty())
    return Error::success();
  if (!transfer.source.inMemory() && !transfer.destination.inMemory())
    return makeError("valid extents need an operand in memory");
  if (transfer.valid.size() != transfer.shape.size())
    return makeError("there are {0} valid extents, but the tile {1} has {2} "
                     "modes",
                     transfer.valid.size(), shapeToString(transfer.shape),
                     transfer.shape.size());
  for (auto [mode, valid] : llvm::enumerate(transfer.valid))
    if (valid.factor() < 1 ||
        (valid.isStatic() && valid.factor() > transfer.shape[mode]))
      return makeError(
          "the valid extent of mode {0} is {1}, but must be from 1 "
          "to {2}",
          mode, toString(valid), transfer.shape[mode]);
  return Error::success();
}

Error verifySplit(const Transfer &transfer, const Target &target) {
  bool betweenMemories =
      transfer.source.inMemory() && transfer.destination.inMemory();
  if (transfer.split) {
    if (!betweenMemories)
      return makeError("a register operand already says which thread holds "
                       "what, so the copy takes no split");
    if (Error error = transfer.split->verify(transfer.shape))
      return error;
  }
  int64_t threads =
      transfer.shard() ? transfer.shard()->threads() : transfer.blockThreads;
  if (threads > target.maxThreadsPerBlock)
    return makeError(
        "the copy has {0} threads, but a block of {1} has at most {2}", threads,
        target.name, target.maxThreadsPerBlock.value);
  if (const ShardLayout *shard = transfer.shard()) {
    if (transfer.blockThreads && shard->threads() > transfer.blockThreads)
      return makeError("the split has {0} threads, but the block has {1}",
                       shard->threads(), transfer.blockThreads);
    return Error::success();
  }
  if (transfer.blockThreads < 1)
    return makeError("a copy with no split needs the size of its block");
  int64_t elements = transfer.source.layout.layout.size().factor();
  if (elements > kMaxBlockElements)
    return makeError("the tile {0} has {1} elements, but one block copies at "
                     "most {2}",
                     shapeToString(transfer.shape), elements,
                     kMaxBlockElements);
  return Error::success();
}

/// A tile that overhangs a narrow tensor runs into the next row, but only where
/// it is masked.
ComposedLayout writtenLayout(const Transfer &transfer) {
  const Operand &to = transfer.destination;
  Shape written = transfer.shape;
  if (transfer.isMasked(Role::Destination))
    for (auto [extent, valid] : llvm::zip_equal(written, transfer.valid))
      if (valid.isStatic())
        extent = valid.factor();
  return cornerLayout({to.layout, to.elementBits, to.alignBytes}, written);
}

} // namespace

StringRef tf::spaceName(Space space) {
  constexpr StringRef kNames[] = {"global", "shared", "register"};
  return kNames[size_t(space)];
}

const ShardLayout *Transfer::shard() const {
  if (!source.inMemory())
    return &source.shard;
  if (!destination.inMemory())
    return &destination.shard;
  return split ? &*split : nullptr;
}

bool Transfer::hasRunTimeExtent() const {
  return llvm::any_of(valid, [](Entry extent) { return !extent.isStatic(); });
}

bool Transfer::isMasked(Role role) const {
  if (valid.empty() || !operand(role).inMemory())
    return false;
  // What is not written is not read either; ptxas would skip such a load
  // anyway.
  return role == Role::Source || destination.space == Space::Global ||
         !source.inMemory();
}

Error tf::pickRows(Transfer &transfer) {
  Operand &operand = transfer.source.space == Space::Global
                         ? transfer.source
                         : transfer.destination;
  std::vector<Layout> modes(operand.layout.layout.modes());
  if (operand.space != Space::Global || !operand.layout.swizzle.isIdentity() ||
      !modes[0].isLeaf() || modes[0].leaf().stride == 0)
    return makeError(
        "picked rows need global memory with no swizzle and one pitch, "
        "but the layout is {0}",
        toString(operand.layout));
  int64_t pitch = std::abs(modes[0].leaf().stride.factor());
  modes[0] = Layout(modes[0].leaf().extent, Entry::runTime(pitch));
  operand.layout.layout = Layout::tuple(std::move(modes));
  operand.layout.offsetDivisor = std::gcd(operand.layout.offsetDivisor, pitch);
  operand.hasPickedRows = true;
  return Error::success();
}

StringRef tf::roleName(Role role) {
  return role == Role::Source ? "source" : "destination";
}

Error tf::verifyOperands(const Transfer &transfer) {
  for (Role role : kRoles)
    if (Error error = verifyOperand(transfer.operand(role), roleName(role),
                                    transfer.shape))
      return error;
  if (Error error = verifyValid(transfer))
    return error;
  if (transfer.destination.inMemory())
    if (Error error = verifyInjective(writtenLayout(transfer)))
      return makeError("the destination overlaps itself: {0}",
                       llvm::toString(std::move(error)));
  return Error::success();
}

Error tf::verifyTransfer(const Transfer &transfer, const Target &target) {
  if (Error error = verifyOperands(transfer))
    return error;
  if (transfer.widthBytes < 0 ||
      (transfer.widthBytes && !llvm::isPowerOf2_32(transfer.widthBytes)))
    return makeError("the width, {0} B, is not a power of two",
                     transfer.widthBytes);
  if (transfer.widthBytes && llvm::all_of(kRoles, [&](Role role) {
        const Operand &operand = transfer.operand(role);
        return !operand.inMemory() ||
               transfer.widthBytes < operand.elementBits / 8;
      }))
    return makeError("the width, {0} B, is less than one element",
                     transfer.widthBytes);
  return verifySplit(transfer, target);
}
