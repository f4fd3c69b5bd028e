//===- Transfer.h - One copy of a tile ------------------------------------===//
//
// A Transfer is all that the analysis and the lowering know about a copy. Views
// are already applied to its layouts.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_TRANSFER_H
#define TF_TRANSFER_TRANSFER_H

#include "tf/Layout/ShardLayout.h"
#include "tf/Target/Target.h"

#include <array>

namespace tf {

enum class Space : uint8_t { Global, Shared, Register };
llvm::StringRef spaceName(Space space);

/// The atom that makes a copy: see Atom.h. `Auto` leaves the choice to the
/// plan.
enum class Via : uint8_t {
#define TF_ATOM(Name, Spelling) Name,
#include "tf/Transfer/Atoms.def"
};
inline bool movesSpans(Via via) {
  return via == Via::Spans || via == Via::Sectors;
}
/// The name that pins an atom, such as "cp.async.cg".
llvm::StringRef viaName(Via via);
llvm::Expected<Via> parseVia(llvm::StringRef name);

enum class Role : uint8_t { Source, Destination };
inline constexpr std::array kRoles = {Role::Source, Role::Destination};
llvm::StringRef roleName(Role role);
inline Role otherRole(Role role) {
  return role == Role::Source ? Role::Destination : Role::Source;
}

/// One T for the source and one for the destination.
template <typename T>
struct ByRole {
  T source{}, destination{};

  T &operator[](Role role) {
    return role == Role::Source ? source : destination;
  }
  const T &operator[](Role role) const {
    return role == Role::Source ? source : destination;
  }
  bool operator==(const ByRole &) const = default;
};

struct Operand {
  Space space = Space::Global;
  /// 4, 8, 16, 32 or 64.
  int elementBits = 0;
  /// In memory: offsets from the base, one mode for each extent of the tile.
  ComposedLayout layout;
  /// In memory: a power of two that divides the base address.
  int64_t alignBytes = 0;
  /// In registers.
  ShardLayout shard;

  /// Mode 0 is addressed by run-time indices: see pickRows.
  bool hasPickedRows = false;

  bool inMemory() const { return space != Space::Register; }
};

struct Transfer {
  Shape shape;
  Operand source, destination;
  /// The element types differ, even if their sizes do not.
  bool converts = false;
  /// Global to shared only: the copy may complete later, so cp.async is
  /// preferred wherever it is legal.
  bool asynchronous = false;

  /// Between two memories: which thread moves what. Unset while it is open.
  std::optional<ShardLayout> split;
  /// The threads of the block. A split may use fewer; the rest stay idle.
  int blockThreads = 0;

  Via via = Via::Auto;
  /// The pinned width, or 0.
  int widthBytes = 0;

  /// If not empty, only coordinates below these extents are read from memory,
  /// and only those are written to global memory or from registers. Elsewhere
  /// in a destination the fill value arrives.
  llvm::SmallVector<Entry, 4> valid;
  /// The fill value is all zero bits, the only one that cp.async has.
  bool fillsWithZero = true;

  /// A register operand's shard, or else `split`; null while that is open.
  const ShardLayout *shard() const;

  Operand &operand(Role role) {
    return role == Role::Source ? source : destination;
  }
  const Operand &operand(Role role) const {
    return role == Role::Source ? source : destination;
  }
  /// Whether `valid` applies to this operand.
  bool isMasked(Role role) const;
  bool hasRunTimeExtent() const;
};

/// Has run-time indices pick the rows of the first global operand. Its layout
/// then says what is still known: the pitch divides each row's distance from
/// the start.
llvm::Error pickRows(Transfer &transfer);

/// The part of verifyTransfer that holds for tensors of any size.
llvm::Error verifyOperands(const Transfer &transfer);

/// Checks shapes, alignments, limits, and that the destination does not overlap
/// itself. Whether a pinned instruction is legal is for the plan to say.
llvm::Error verifyTransfer(const Transfer &transfer, const Target &target);

} // namespace tf

#endif // TF_TRANSFER_TRANSFER_H
