//===- SharedLayouts.cpp - Another layout for a shared buffer -------------===//

#include "Weighing.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Target/TmaRules.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transfer/Tma.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;

namespace {

/// The tile in each mode of wgmma and TMA that keeps its contiguous dimension,
/// the widest swizzle first.
std::vector<MemoryTile> tensorCoreLayouts(const MemoryTile &present) {
  const Layout &layout = present.layout.layout;
  Shape shape = layout.shape();
  llvm::SmallVector<std::pair<int64_t, size_t>, 4> byStride;
  for (auto [mode, part] : llvm::enumerate(layout.modes()))
    byStride.emplace_back(shape[mode] > 1 ? std::abs(part(1)) : kMaxOffset,
                          mode);
  llvm::sort(byStride);
  std::vector<MemoryTile> tiles;
  for (int swizzleMode = tma::kWidestSwizzleMode; swizzleMode >= 0;
       --swizzleMode) {
    int64_t span = (tma::kChunkBytes << swizzleMode) * 8 / present.elementBits;
    size_t along = byStride.front().second;
    if (shape.size() < 2 || shape[along] % span)
      continue;
    int64_t rows = shape[byStride[1].second], stride = span;
    std::vector<Layout> modes(shape.size());
    modes[along] =
        coalesce(Layout::flat({{span, 1}, {shape[along] / span, span * rows}}));
    for (size_t mode : llvm::drop_begin(llvm::make_second_range(byStride))) {
      modes[mode] = Layout(shape[mode], stride);
      stride *=
          mode == byStride[1].second ? rows * shape[along] / span : shape[mode];
    }
    tiles.push_back({{Layout::tuple(std::move(modes)),
                      swizzleOfMode(swizzleMode, present.elementBits)},
                     present.elementBits,
                     std::max(present.alignBytes,
                              int64_t{tma::kBoxAlignBytes} << swizzleMode)});
  }
  return tiles;
}

/// Row-major, column-major or the like.
bool isPlain(const ComposedLayout &layout) {
  return layout.swizzle.isIdentity() &&
         layout.layout.offsetRange().second + 1 == layout.layout.size() &&
         llvm::all_of(layout.layout.modes(), [](const Layout &mode) {
           return coalesce(mode).isLeaf();
         });
}

class BufferRepair {
public:
  BufferRepair(const CopyProgram &program, const CopyProgram::Buffer &buffer,
               int64_t maxBytes)
      : program(program), buffer(buffer), options{.maxBytes = maxBytes} {
    options.onlyPreferred = bool(buffer.isReadable);
    for (const CopyProgram::Use &use : buffer.uses) {
      copies.insert(use.copy);
      options.onlyPreferred |= traitsOf(transferOf(use)).needsTensorCoreLayout;
    }
    // Whoever pads or swizzles may have a reader in mind that is not shown, and
    // these modes suit most readers.
    if (options.onlyPreferred || !isPlain(buffer.tile.layout))
      options.preferred = tensorCoreLayouts(buffer.tile);
    llvm::erase_if(options.preferred,
                   [&](const MemoryTile &tile) { return !isReadable(tile); });
  }

  std::vector<Change> run() {
    BestChange best(program, copies.getArrayRef());
    std::vector<Change> changes;
    bool isSolved = best.isClean();
    for (bool resplits : {false, true}) {
      if (resplits && (isSolved || llvm::none_of(copies, [&](size_t copy) {
                         return canResplit(program.copies[copy].transfer);
                       })))
        break;
      std::optional<SharedLayoutChoice> choice = search(resplits);
      std::optional<Change> change;
      if (choice)
        change = changeTo(*choice, resplits);
      if (!change || !best.offer(std::move(*change)))
        continue;
      changes.insert(changes.begin(), *best.take());
      isSolved = llvm::none_of(choice->figures, [&](const Figures &figures) {
        return figures.wastedBytes(*program.target);
      });
    }
    return changes;
  }

private:
  const Transfer &transferOf(const CopyProgram::Use &use) const {
    return program.copies[use.copy].transfer;
  }
  SharedUse sharedUseOf(const CopyProgram::Use &use) const {
    return {transferOf(use), use.role, program.copies[use.copy].times,
            use.view};
  }

  bool isReadable(const MemoryTile &tile) const {
    return (!buffer.isReadable || buffer.isReadable(tile)) &&
           llvm::all_of(buffer.uses, [&](const CopyProgram::Use &use) {
             if (!traitsOf(transferOf(use)).needsTensorCoreLayout)
               return true;
             auto moved = llvm::expectedToOptional(sharedUseOf(use).on(tile));
             return moved && weigh(*moved, *program.target);
           });
  }

  std::optional<SharedLayoutChoice> search(bool resplits) const {
    std::vector<SharedUse> uses;
    for (const CopyProgram::Use &use : buffer.uses) {
      if (traitsOf(transferOf(use)).needsTensorCoreLayout)
        continue;
      uses.push_back(sharedUseOf(use));
      if (resplits && canResplit(transferOf(use)))
        uses.back().transfer.split.reset();
    }
    return llvm::expectedToOptional(
        searchSharedLayout(buffer.tile, uses, *program.target, options));
  }

  std::optional<Change> changeTo(const SharedLayoutChoice &choice,
                                 bool resplits) const {
    const MemoryTile &tile = choice.tile;
    if (tile.layout == buffer.tile.layout &&
        tile.alignBytes == buffer.tile.alignBytes)
      return std::nullopt;
    Change change{{Repair::Kind::SharedLayout, summarize(choice, resplits)}};
    change.tile = tile;
    change.repair.sharedBytes =
        footprintBytes(tile) - footprintBytes(buffer.tile);
    for (const CopyProgram::Use &use : buffer.uses) {
      Transfer &copy =
          change.copies.try_emplace(use.copy, transferOf(use)).first->second;
      SharedUse shared{copy, use.role, 1, use.view};
      if (llvm::errorToBool(shared.on(tile).moveInto(copy)))
        return std::nullopt;
    }
    for (Transfer &copy : llvm::make_second_range(change.copies))
      if (resplits && canResplit(copy) &&
          llvm::errorToBool(
              assignSplit(copy, *program.target).moveInto(copy.split)))
        return std::nullopt;
    return change;
  }

  std::string summarize(const SharedLayoutChoice &choice, bool resplits) const {
    std::string text = llvm::formatv(
        "lay {0} out as {1}",
        buffer.name.empty() ? "the shared tile" : "'" + buffer.name + "'",
        toString(choice.tile.layout));
    if (choice.tile.alignBytes > buffer.tile.alignBytes)
      text += llvm::formatv(", aligned to {0} B", choice.tile.alignBytes);
    if (resplits)
      text += ", and deal its elements to the threads anew";
    if (!choice.isConflictFree())
      text += copies.size() > 1 ? "; no layout was found that frees all its "
                                  "copies of conflicts, and this is the best "
                                  "compromise"
                                : "; no layout was found with fewer conflicts";
    return text;
  }

  const CopyProgram &program;
  const CopyProgram::Buffer &buffer;
  SharedLayoutOptions options;
  llvm::SmallSetVector<size_t, 4> copies;
};

} // namespace

std::vector<Change> tf::changeSharedLayout(const CopyProgram &program,
                                           const CopyProgram::Buffer &buffer,
                                           int64_t maxBytes) {
  // Elements that share a place must go on sharing it.
  if (!buffer.tile.layout.isStatic() ||
      llvm::errorToBool(verifyInjective(buffer.tile.layout)))
    return {};
  return BufferRepair(program, buffer, maxBytes).run();
}
