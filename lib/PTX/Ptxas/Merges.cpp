//===- Merges.cpp - Which loads and stores become one ---------------------===//
//
// Accesses to one aligned window of one base gather in a group until something
// may come between them. The bytes that the group uses are then cut into the
// fewest requests.
//
//===----------------------------------------------------------------------===//

#include "Merges.h"

using namespace tf;
using namespace tf::ptx;

bool ptx::clobbers(const Program &program, const Op &op, Space space) {
  if (op.kind != Op::Memory)
    return op.kind == Op::Sync;
  const Access &access = program.accesses[op.access];
  return access.mayWrite(space == Space::Generic ? access.space : space);
}

namespace {

/// ptxas builds vectors of at most four elements, out of words or, in stores,
/// halves.
constexpr int kVectorElements = 4, kWordBytes = 4, kHalfBytes = 2;
constexpr std::array kSpaces = {Space::Generic, Space::Shared, Space::Global};

ByteMask bytesFrom(int first, int count) {
  return llvm::maskTrailingOnes<ByteMask>(count) << first;
}

/// Where an access lies, as far as merging goes.
struct Window {
  Space space;
  bool isReadOnly;
  uint32_t base;
  int unitBytes, sizeBytes;
  int64_t startBytes;

  auto operator<=>(const Window &) const = default;
};

struct Member {
  uint32_t access;
  /// Of its address within the window.
  int positionBytes;
  /// Within the window.
  ByteMask used;
};

struct Group {
  Window window;
  llvm::SmallVector<Member, 4> members;
  /// Of loads: the last store before them was to their window.
  bool followsStore = false;
};

class MergePlanner {
public:
  MergePlanner(const Program &program, const Dominators &dominators,
               llvm::ArrayRef<AddressForm> forms,
               llvm::ArrayRef<ByteMask> usedBytes,
               Aggressiveness aggressiveness)
      : program(program), dominators(dominators), forms(forms),
        usedBytes(usedBytes), aggressiveness(aggressiveness),
        plan(forms.size()) {}

  std::vector<Access::Pieces> run() {
    findProofs();
    for (auto [index, block] : llvm::enumerate(program.blocks)) {
      if (block.header == int(index) ||
          aggressiveness == Aggressiveness::Conservative)
        forget([](const Window &) { return true; });
      for (const Op &op : program.opsOf(index))
        visit(op);
      for (Space space : kSpaces)
        closeStores(space);
    }
    forget([](const Window &) { return true; });
    return std::move(plan);
  }

private:
  /// An access that always runs proves that its address is aligned.
  void findProofs() {
    constexpr size_t kProofsPerBase = 16;
    for (const Op &op : program.ops) {
      if (op.kind != Op::Memory || forms[op.access].isGuarded)
        continue;
      const Access &access = program.accesses[op.access];
      if (access.widthBytes <= kWordBytes ||
          (access.operation != Access::Load &&
           access.operation != Access::Store))
        continue;
      auto &known = proofs[forms[op.access].base];
      bool isNews =
          known.empty() ||
          forms[known.back()->access].block != forms[op.access].block ||
          program.accesses[known.back()->access].widthBytes < access.widthBytes;
      if (isNews && known.size() < kProofsPerBase)
        known.push_back(&op);
    }
  }

  /// A proof is surely used only if it shows that the very same register is
  /// aligned.
  bool believes(const Op &proof, const Op &op) const {
    const Access &wide = program.accesses[proof.access];
    if (aggressiveness == Aggressiveness::Conservative &&
        (proof.sources[0] != op.sources[0] ||
         wide.offsetBytes % wide.widthBytes))
      return false;
    return aggressiveness == Aggressiveness::Aggressive ||
           dominators.dominates(forms[proof.access].block,
                                forms[op.access].block);
  }

  Window windowOf(const Op &op) const {
    const Access &access = program.accesses[op.access];
    const AddressForm &form = forms[op.access];
    int alignBytes =
        1 << std::min(form.alignBits, std::countr_zero<unsigned>(kVectorBytes));
    uint64_t alignedOffset = 0;
    auto prove = [&](uint32_t by) {
      if (program.accesses[by].widthBytes > alignBytes) {
        alignBytes = program.accesses[by].widthBytes;
        alignedOffset = forms[by].offsetBytes;
      }
    };
    for (const Op *proof : proofs.lookup(form.base))
      if (believes(*proof, op))
        prove(proof->access);
    prove(op.access);

    int unit =
        std::max(op.mode.type.bytes(), std::min(access.widthBytes, kWordBytes));
    bool merges = unit >= (access.isLoad() ? kWordBytes : kHalfBytes);
    int size =
        merges ? std::min({alignBytes, kVectorElements * unit, kVectorBytes})
               : unit;
    if (access.widthBytes > size)
      unit = size = access.widthBytes;
    uint64_t position =
        (form.offsetBytes - alignedOffset) & (size - 1) & -access.widthBytes;
    return {access.space, access.isReadOnly,
            form.base,    unit,
            size,         int64_t(form.offsetBytes - position)};
  }

  void visit(const Op &op) {
    // ptxas keeps a store that is overwritten after a shuffle.
    if (op.kind == Op::Collective &&
        aggressiveness == Aggressiveness::Conservative)
      for (Space space : kSpaces)
        closeStores(space);
    if (op.kind != Op::Memory && op.kind != Op::Sync)
      return;
    const Access *access =
        op.kind == Op::Memory ? &program.accesses[op.access] : nullptr;
    if (access && access->isLoad() && !usedBytes[op.access]) {
      plan[op.access].emplace();
      return;
    }
    bool isPlain = access && !access->isVolatile &&
                   llvm::is_contained(kSpaces, access->space);
    bool loads = isPlain && access->operation == Access::Load;
    bool stores = isPlain && access->operation == Access::Store &&
                  !forms[op.access].isGuarded;
    if (loads && isForwarded(op.access)) {
      plan[op.access].emplace();
      return;
    }

    Window window = loads || stores ? windowOf(op) : Window{};
    for (Space space : kSpaces) {
      bool meets =
          !access || access->mayTouch(space) || space == Space::Generic;
      if (meets && !(stores && openStores[size_t(space)].window == window))
        closeStores(space);
    }
    if (!access || !access->isLoad())
      forget([&](const Window &open) {
        return !open.isReadOnly && clobbers(program, op, open.space);
      });
    if (loads)
      addLoad(op.access, window);
    if (stores) {
      Group &group = openStores[size_t(window.space)];
      group.window = window;
      group.members.push_back(
          memberOf(op.access, window, bytesFrom(0, access->widthBytes)));
      lastStores[size_t(window.space)] = op.access;
    }
  }

  Member memberOf(uint32_t access, const Window &window, ByteMask used) const {
    int position = uint64_t(forms[access].offsetBytes) - window.startBytes;
    return {access, position, used << position};
  }

  /// Whether the last store of its space has just written all that it reads.
  bool isForwarded(uint32_t load) const {
    std::optional<uint32_t> store =
        lastStores[size_t(program.accesses[load].space)];
    if (!store || forms[*store].base != forms[load].base ||
        !covers(*store, load))
      return false;
    uint64_t position =
        uint64_t(forms[load].offsetBytes) - forms[*store].offsetBytes;
    int room =
        program.accesses[*store].widthBytes - program.accesses[load].widthBytes;
    return room >= 0 && position <= uint64_t(room);
  }

  /// Whether every lane that runs `later` has run `earlier`.
  bool covers(uint32_t earlier, uint32_t later) const {
    return !forms[earlier].isGuarded &&
           dominators.dominates(forms[earlier].block, forms[later].block) &&
           (aggressiveness != Aggressiveness::Conservative ||
            !forms[later].isGuarded);
  }

  void addLoad(uint32_t access, const Window &window) {
    std::optional<uint32_t> store = lastStores[size_t(window.space)];
    Group alone{window,
                {memberOf(access, window, usedBytes[access])},
                store && forms[*store].base == window.base &&
                    uint64_t(forms[*store].offsetBytes) - window.startBytes <
                        uint64_t(window.sizeBytes)};
    auto &open = openLoads[{window.isReadOnly, window.space}];
    auto group = open.find(window);
    if (group != open.end() && covers(group->second.members[0].access, access))
      return group->second.members.push_back(alone.members[0]);
    if (!forms[access].isGuarded) {
      Group &slot = open[window];
      std::swap(slot, alone);
    }
    close(alone);
  }

  /// `isLost` sees only a window's space, and whether it is read-only.
  void forget(llvm::function_ref<bool(const Window &)> isLost) {
    for (auto &[kind, open] : openLoads) {
      if (!isLost({kind.second, kind.first}))
        continue;
      for (const auto &[window, group] : open)
        close(group);
      open.clear();
    }
    for (Space space : kSpaces)
      if (isLost({space}))
        lastStores[size_t(space)].reset();
  }

  void closeStores(Space space) {
    close(std::exchange(openStores[size_t(space)], {}));
  }

  void close(const Group &group) {
    if (group.members.empty())
      return;
    ByteMask used = 0;
    for (const Member &member : group.members) {
      used |= member.used;
      plan[member.access].emplace();
    }
    cut(group, used, 0, group.window.sizeBytes);
    for (const Member &member : group.members) {
      Access::Pieces &pieces = plan[member.access];
      if (pieces->size() == 1 &&
          pieces->front() ==
              Access::Piece{0, program.accesses[member.access].widthBytes})
        pieces.reset();
    }
  }

  /// A range is one request if all its units are used, or for a load three of
  /// four. Otherwise each half is looked at.
  void cut(const Group &group, ByteMask used, int first, int sizeBytes) {
    int unit = group.window.unitBytes, units = sizeBytes / unit, usedUnits = 0;
    for (int at = first; at < first + sizeBytes; at += unit)
      usedUnits += (used & bytesFrom(at, unit)) != 0;
    if (!usedUnits)
      return;
    bool loads = program.accesses[group.members[0].access].isLoad();
    auto widthOf = [&](const Member &member) {
      return program.accesses[member.access].widthBytes;
    };
    // ptxas does not always fill a gap that was just stored to, or one where a
    // vector follows a scalar.
    bool isSure =
        !group.followsStore &&
        std::ranges::is_sorted(group.members, std::greater(), widthOf);
    bool fillsGap = loads && units == kVectorElements &&
                    (isSure || aggressiveness != Aggressiveness::Conservative);
    if (usedUnits < units - fillsGap) {
      cut(group, used, first, sizeBytes / 2);
      return cut(group, used, first + sizeBytes / 2, sizeBytes / 2);
    }
    // One element alone shrinks to the aligned part of it that is used.
    while (loads && units == 1 && sizeBytes > 1 &&
           !(used & ~bytesFrom(first, sizeBytes))) {
      int half = sizeBytes / 2;
      if ((used & bytesFrom(first, half)) &&
          (used & bytesFrom(first + half, half)))
        break;
      first += used & bytesFrom(first, half) ? 0 : half;
      sizeBytes = half;
    }
    assign(group, first, sizeBytes);
  }

  /// The first member that uses the range makes the request for those it
  /// covers.
  void assign(const Group &group, int first, int sizeBytes) {
    const Member *leader = nullptr;
    for (const Member &member : group.members) {
      if (!(member.used & bytesFrom(first, sizeBytes)) ||
          (leader && covers(leader->access, member.access)))
        continue;
      leader = &member;
      int width = program.accesses[member.access].widthBytes;
      bool staysAsItIs = forms[member.access].isGuarded && width < sizeBytes;
      plan[member.access]->push_back(
          staysAsItIs ? Access::Piece{0, width}
                      : Access::Piece{first - member.positionBytes, sizeBytes});
    }
  }

  const Program &program;
  const Dominators &dominators;
  llvm::ArrayRef<AddressForm> forms;
  llvm::ArrayRef<ByteMask> usedBytes;
  Aggressiveness aggressiveness;
  /// By base.
  llvm::DenseMap<uint32_t, llvm::SmallVector<const Op *, 2>> proofs;
  std::map<std::pair<bool, Space>, std::map<Window, Group>> openLoads;
  /// By space.
  std::array<Group, size_t(Space::Register)> openStores{};
  std::array<std::optional<uint32_t>, size_t(Space::Register)> lastStores;
  std::vector<Access::Pieces> plan;
};

} // namespace

std::vector<Access::Pieces> ptx::planMerges(const Program &program,
                                            const Dominators &dominators,
                                            llvm::ArrayRef<AddressForm> forms,
                                            llvm::ArrayRef<ByteMask> usedBytes,
                                            Aggressiveness aggressiveness) {
  return MergePlanner(program, dominators, forms, usedBytes, aggressiveness)
      .run();
}
