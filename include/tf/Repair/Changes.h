//===- Changes.h - Ways to make copies cheaper ----------------------------===//
//
// Reports print these changes and the optimizer applies them. Each function
// returns only what the ranking of docs/reference/repairs.md finds worth doing.
//
//===----------------------------------------------------------------------===//

#ifndef TF_REPAIR_CHANGES_H
#define TF_REPAIR_CHANGES_H

#include "tf/Model/Result.h"
#include "tf/Repair/CopyProgram.h"

#include <map>

namespace tf {

struct Change {
  /// Its kind, summary and price; with an exchange, its figures too.
  Repair repair;
  /// What the copies become, by their index.
  std::map<size_t, Transfer> copies;
  /// The new layout of a whole buffer.
  std::optional<MemoryTile> tile;
  /// A copy between registers that now follows a load or precedes a store.
  std::optional<Transfer> exchange;
  /// In costOf's units, times how often the copies run.
  double saving = 0;
};

/// Whether the copy wastes traffic, or is narrower than the target allows.
bool fallsShort(const Efficiency &efficiency, const Target &target);

/// Of all the program's copies, on the scale of savings.
double costOf(const CopyProgram &program);

/// The best layout for the copies as they are, and a better one that also
/// needs other splits; the best first. `maxBytes` is as in SharedLayoutOptions.
std::vector<Change> changeSharedLayout(const CopyProgram &program,
                                       const CopyProgram::Buffer &buffer,
                                       int64_t maxBytes = 0);

std::optional<Change> changeRegisterLayout(const CopyProgram &program,
                                           const CopyProgram::Registers &uses);

/// Another split for a copy between two memories that has one.
std::optional<Change> changeSplit(const CopyProgram &program, size_t copy);

/// Another instruction or width than the pinned ones.
std::optional<Change> changePins(const CopyProgram &program, size_t copy);

/// For a load or a store whose register layout stays: exchanges between that
/// and a better one, the best first.
std::vector<Change> changeRoute(const CopyProgram &program, size_t copy);

/// Pitches and alignments of global memory that would help, the best first.
std::vector<Change> adviseOnGlobalLayouts(const CopyProgram &program,
                                          size_t copy);

} // namespace tf

#endif // TF_REPAIR_CHANGES_H
