//===- GlobalShadow.h - Which blocks have touched each global byte --------===//
//
// Each byte has a state: the accesses that a later one may race with. Bytes
// with the same past share a state, and a page keeps one state for each of its
// largest equal pieces, so a kernel of whole lines needs little memory. The
// bytes that were written are kept too, since two blocks may write one value.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_CHECKS_GLOBALSHADOW_H
#define TF_LIB_PTX_CHECKS_GLOBALSHADOW_H

#include "Hazards.h"

#include <deque>
#include <memory>

namespace tf::ptx {

/// An access of one block.
struct BlockStamp {
  uint32_t block = 0;
  Stamp stamp;
};

class GlobalShadow {
public:
  struct Access {
    BlockStamp by;
    uint64_t address;
    uint64_t sizeBytes;
    /// What a weak write stores; null if that is not known.
    const uint8_t *data = nullptr;
    /// It is strong and its result is used, so it has seen the strong writes.
    bool observes = false;
  };
  struct Race {
    uint64_t address;
    BlockStamp earlier;
  };
  /// Says whether another block's access is ordered before the present one.
  /// Null where blocks never order each other, which takes far less memory.
  using IsOrdered = llvm::function_ref<bool(BlockStamp)>;

  /// Checks an access against those of other blocks, and remembers it.
  std::optional<Race> record(const Access &access, IsOrdered isOrdered);

private:
  using StateId = uint32_t;
  enum Kind : uint8_t { WeakRead, WeakWrite, StrongRead, StrongWrite, kKinds };
  /// One access, and the past that it was added to. State 0 is no past.
  struct State {
    /// For each kind, the state that added the latest such access.
    std::array<StateId, kKinds> latest{};
    /// The state that added the access of this kind before this one.
    StateId previous = 0;
    BlockStamp by;
  };
  struct Transition {
    StateId next = 0;
    /// Added an access that this one is not ordered after.
    StateId rival = 0;
    /// Both are weak writes, which race only if their values differ.
    bool mayAgree = false;
  };
  static constexpr int kPageShift = 12;
  static constexpr uint64_t kPageBytes = 1 << kPageShift;
  struct Page {
    int pieceShift = kPageShift;
    llvm::SmallVector<StateId, 2> states = {0};
    std::unique_ptr<std::array<uint8_t, kPageBytes>> written;

    void split(int newShift);
  };

  Page &pageAt(uint64_t address);
  StateId findUnordered(StateId latest, uint32_t block,
                        IsOrdered isOrdered) const;
  Transition computeTransition(StateId from, const Access &access,
                               IsOrdered isOrdered);
  Transition transition(StateId from, const Access &access,
                        IsOrdered isOrdered);
  std::optional<Race> recordInPage(const Access &access, IsOrdered isOrdered);

  std::deque<State> states{1};
  /// By region.
  std::vector<std::vector<Page>> pages;
  /// Those of `transitionsBlock`, by old state and stamp.
  llvm::DenseMap<std::pair<StateId, uint64_t>, Transition> transitions;
  uint32_t transitionsBlock = 0;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_CHECKS_GLOBALSHADOW_H
