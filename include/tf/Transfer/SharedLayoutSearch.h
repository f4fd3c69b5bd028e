//===- SharedLayoutSearch.h - One shared layout for all its copies --------===//
//
// A candidate is an order of the tile's digits, which decides the widths, under
// the swizzle that Model/SwizzleSearch.h derives for that order, or with a
// padded pitch. A tile that must keep its order may be padded at several
// leaves. Each candidate is costed by planning every copy on it.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_SHAREDLAYOUTSEARCH_H
#define TF_TRANSFER_SHAREDLAYOUTSEARCH_H

#include "tf/Layout/Views.h"
#include "tf/Model/Efficiency.h"
#include "tf/Transfer/Transfer.h"

#include <functional>

namespace tf {

/// A copy that reads or writes the tile. An open split adapts to each layout.
struct SharedUse {
  Transfer transfer;
  /// The operand that is the tile.
  Role role = Role::Source;
  /// How often it runs, beside the other uses.
  int64_t times = 1;
  /// From the whole tile to the operand; unset if they are the same.
  std::function<llvm::Expected<MemoryTile>(const MemoryTile &)> view;

  /// The copy, were the whole tile laid out as `tile`.
  llvm::Expected<Transfer> on(const MemoryTile &tile) const;
};

struct SharedLayoutOptions {
  /// No copy may become narrower than it is on the present layout.
  bool keepWidths = true;
  /// The most that the tile may take; 0 for all that a block has.
  int64_t maxBytes = 0;
  /// These are tried first, and win among equals.
  std::vector<MemoryTile> preferred;
  /// No others are tried, except the present one.
  bool onlyPreferred = false;
  /// If set, the present order of the elements stays, and conflicts are removed
  /// by a swizzle or by padding. Padding goes only between the steps of the
  /// present leaves that have these strides, in whole vectors of every use.
  /// A use may then be a copy by spans, which rules out a swizzle.
  std::optional<Shape> paddableStrides;
};

struct SharedLayoutChoice {
  MemoryTile tile;
  /// One for each use, with run-time values at their best.
  std::vector<Figures> figures;
  /// busyCostOf each of them, times how often it runs.
  double cost = 0;

  bool isConflictFree() const;
};

/// The bytes from the base to the end of the last element.
int64_t footprintBytes(const MemoryTile &tile);

/// The cheapest layout found for a tile that now has the static layout
/// `present`, which wins among equals. Fails if no layout suits every use.
llvm::Expected<SharedLayoutChoice>
searchSharedLayout(const MemoryTile &present, llvm::ArrayRef<SharedUse> uses,
                   const Target &target,
                   const SharedLayoutOptions &options = {});

} // namespace tf

#endif // TF_TRANSFER_SHAREDLAYOUTSEARCH_H
