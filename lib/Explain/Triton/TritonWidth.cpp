//===- TritonWidth.cpp - How wide Triton makes a global access ------------===//
//
// TileFerry orders a thread's values as memory has them. Triton keeps the order
// of its registers, and joins only the first ones that follow each other along
// one dimension.
//
//===----------------------------------------------------------------------===//

#include "TritonLayouts.h"

#include "tf/Layout/Algebra.h"
#include "tf/Model/Notes.h"
#include "tf/Transfer/Analyze.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tf {

/// Triton knows a pointer to be aligned to this at most, on any GPU.
constexpr int64_t kWidestBytes = 16;

/// How many of a thread's first values Triton joins in `memory`.
static int64_t joinedValuesOf(const Transfer &transfer, const Operand &memory) {
  const ShardLayout &shard = *transfer.shard();
  auto indexOf = [&](int64_t value) {
    return value < shard.values(transfer.shape)
               ? shard.indexOf(transfer.shape, 0, value).value_or(0)
               : 0;
  };
  int64_t joined = 1, pitch = indexOf(1);
  while (pitch && indexOf(joined) == joined * pitch)
    joined *= 2;
  int64_t modePitch = 1;
  for (auto [extent, mode] :
       zip(transfer.shape, memory.layout.layout.modes())) {
    if (modePitch == pitch && extent > 1 &&
        coalesce(mode).leaves().front().stride == Entry(1))
      return std::min(joined, extent);
    modePitch *= extent;
  }
  return 1;
}

/// The widest global access of the copy, on the target that allows the most.
static std::optional<int> widestGlobalBytesOf(const Transfer &transfer) {
  std::optional<TransferResult> result = expectedToOptional(analyzeTransfer(
      transfer, allTargets().back(), {.causes = false, .verdict = false}));
  const Figures *figures =
      result ? leadingFigures(result->efficiency) : nullptr;
  if (!figures)
    return std::nullopt;
  int widest = 0;
  for (Traffic traffic : kAllTraffic)
    if (isGlobal(traffic) && (*figures)[traffic])
      widest = std::max(widest, (*figures)[traffic]->widthBytes);
  return widest;
}

void pinTritonsWidth(Transfer &transfer, std::vector<std::string> &notes) {
  if (transfer.widthBytes || transfer.via == Via::Tma)
    return;
  int64_t bytes = 0;
  for (Role role : kRoles)
    if (const Operand &operand = transfer.operand(role);
        operand.space == Space::Global)
      bytes = std::max<int64_t>(
          bytes,
          divideCeil(joinedValuesOf(transfer, operand) * operand.elementBits,
                     8));
  bytes = std::min(bytes, kWidestBytes);
  if (!bytes || widestGlobalBytesOf(transfer).value_or(0) <= bytes)
    return;
  transfer.widthBytes = int(bytes);
  notes.push_back(formatv("{0}, {1} B: it joins only a thread's first "
                          "registers along one dimension, up to {2} B",
                          kTritonWidthNote, bytes, kWidestBytes));
}

} // namespace tf
