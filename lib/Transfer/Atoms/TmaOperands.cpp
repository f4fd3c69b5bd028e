//===- TmaOperands.cpp - What TMA asks of each side of a copy -------------===//

#include "TmaOperands.h"

#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"
#include "tf/Target/TmaRules.h"

using namespace tf;

std::optional<Role> tf::globalRoleOf(const Transfer &transfer) {
  std::pair spaces(transfer.source.space, transfer.destination.space);
  if (spaces == std::pair(Space::Global, Space::Shared))
    return Role::Source;
  if (spaces == std::pair(Space::Shared, Space::Global))
    return Role::Destination;
  return std::nullopt;
}

bool tf::startsOnMultiple(const Operand &operand, int64_t bytes) {
  const ComposedLayout &layout = operand.layout;
  return powerOfTwoIn(layout.offset | layout.offsetDivisor) *
             operand.elementBits >=
         bytes * 8;
}

Swizzle tf::swizzleOfMode(int mode, int elementBits) {
  int chunk = llvm::Log2_32(tma::kChunkBytes * 8 / elementBits);
  return llvm::cantFail(
      Swizzle::fromParameters({mode, chunk, tma::kWidestSwizzleMode}));
}

llvm::Expected<int> tf::matchSwizzleMode(const Operand &shared,
                                         int64_t startBytes) {
  auto swizzleOf = [&](int mode) {
    return swizzleOfMode(mode, shared.elementBits);
  };
  const Swizzle &swizzle = shared.layout.swizzle;
  int mode = 0;
  while (mode <= tma::kWidestSwizzleMode && swizzleOf(mode) != swizzle)
    ++mode;
  if (mode > tma::kWidestSwizzleMode)
    return makeError("its swizzle is {0} on elements, but those of 32, 64 and "
                     "128 B are {1}, {2} and {3}",
                     toString(swizzle), toString(swizzleOf(1)),
                     toString(swizzleOf(2)), toString(swizzleOf(3)));
  int64_t periodBytes = swizzle.period() * shared.elementBits / 8;
  if (shared.alignBytes < std::max(startBytes, periodBytes))
    return makeError("it is aligned to {0} B, but needs {1} B{2}",
                     shared.alignBytes, std::max(startBytes, periodBytes),
                     periodBytes > startBytes ? ", its swizzle's period" : "");
  if (!startsOnMultiple(shared, startBytes))
    return makeError("it may start off a multiple of {0} B", startBytes);
  return mode;
}
