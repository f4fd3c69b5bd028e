//===- Advice.cpp - Pitches and alignments that only the author can give --===//

#include "Weighing.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/Geometry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace tf;
using llvm::formatv;

namespace {

/// Makes each stride beyond the dense run a multiple of `unit` elements, and
/// keeps the leaves apart.
Layout alignStrides(const Operand &operand, int64_t unit) {
  const Layout &layout = operand.layout.layout;
  int64_t run = MemoryMap(operand, layout).denseRun();
  Leaves leaves = layout.leaves();
  std::ranges::sort(leaves, {},
                    [](const Leaf &leaf) { return leaf.stride.factor(); });
  // Within one mode a dense run has no rows to pad.
  int64_t row = 1;
  for (const Layout &mode : layout.modes())
    if (MemoryMap(operand, mode).denseRun() > 1)
      row = MemoryMap(operand, mode).denseRun();
  std::map<int64_t, int64_t> padded;
  int64_t oldEnd = row, newEnd = row;
  for (auto [extent, stride] : leaves) {
    if (!stride.isStatic() || extent == 1 || run == 1 ||
        stride.factor() < oldEnd)
      continue;
    int64_t &pitch = padded[stride.factor()];
    pitch = llvm::alignTo(std::max(stride.factor(), newEnd), unit);
    oldEnd = stride.factor() * extent.factor();
    newEnd = pitch * extent.factor();
  }
  return layout.mapLeaves([&](const Leaf &leaf) {
    int64_t stride = leaf.stride.factor();
    if (!leaf.stride.isStatic())
      return Layout(leaf.extent, run > 1
                                     ? Entry::runTime(std::lcm(stride, unit))
                                     : leaf.stride);
    return Layout(leaf.extent,
                  padded.contains(stride) ? padded[stride] : stride);
  });
}

/// Returns what it did, in words; nothing if there was nothing to do.
std::optional<std::string> alignStart(Operand &operand, Role role, int bytes) {
  int64_t unit = bytes * 8 / operand.elementBits;
  ComposedLayout &layout = operand.layout;
  if (operand.alignBytes >= bytes && !(layout.offset % unit) &&
      !(layout.offsetDivisor % unit))
    return std::nullopt;
  operand.alignBytes = std::max<int64_t>(operand.alignBytes, bytes);
  layout.offset -= layout.offset % unit;
  layout.offsetDivisor = std::lcm(layout.offsetDivisor, unit);
  return formatv("align the start of the {0} to {1} B, and promise it",
                 roleName(role), bytes);
}

std::optional<std::string> alignPitch(Operand &operand, Role role, int bytes) {
  Layout layout = alignStrides(operand, bytes * 8 / operand.elementBits);
  if (layout == operand.layout.layout)
    return std::nullopt;
  operand.layout.layout = layout;
  return formatv("make the pitch of the {0} a multiple of {1} B, as in {2}",
                 roleName(role), bytes, toString(layout));
}

} // namespace

std::vector<Change> tf::adviseOnGlobalLayouts(const CopyProgram &program,
                                              size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  const Target &target = *program.target;
  using Step = decltype(&alignStart);
  const llvm::SmallVector<Step, 2> ways[] = {
      {alignStart}, {alignPitch}, {alignStart, alignPitch}};
  std::optional<BestChange> search;
  std::vector<Change> changes;
  auto tileOf = [](const Operand &operand) {
    return std::pair(operand.layout, operand.alignBytes);
  };
  using Tile = std::pair<ComposedLayout, int64_t>;
  std::vector<std::pair<Tile, Tile>> tried;
  // Each piece of advice asks for more than the last, and so must gain more.
  for (llvm::ArrayRef<Step> steps : ways) {
    for (int bytes :
         {target.widestSharedBytes.value, target.sectorBytes.value}) {
      Change change;
      Transfer &advised = change.copies[copy] = transfer;
      llvm::SmallVector<std::string, 4> words;
      for (Role role : kRoles)
        for (Step step : steps)
          if (Operand &operand = advised.operand(role);
              operand.space == Space::Global && !operand.hasPickedRows)
            if (std::optional<std::string> text = step(operand, role, bytes))
              words.push_back(std::move(*text));
      std::pair layouts(tileOf(advised.source), tileOf(advised.destination));
      if (words.empty() || llvm::is_contained(tried, layouts))
        continue;
      tried.push_back(std::move(layouts));
      change.repair.summary = llvm::join(words, "; ");
      if (!search)
        search.emplace(program, copy);
      search->offer(std::move(change));
    }
    if (std::optional<Change> winner = search ? search->take() : std::nullopt)
      changes.insert(changes.begin(), std::move(*winner));
  }
  return changes;
}
