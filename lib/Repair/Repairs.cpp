//===- Repairs.cpp - The repairs that a report lists ----------------------===//

#include "tf/Repair/Repairs.h"

#include "Weighing.h"
#include "tf/Layout/Notation.h"
#include "tf/Model/Totals.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using llvm::formatv;

namespace {

/// Names its tiler if the old one had one, since --tiler may still be given.
std::string spell(ShardLayout shard, const ShardLayout &old,
                  const Shape &tile) {
  if (shard.tiler.empty() && !old.tiler.empty())
    shard.tiler = shard.viewedShape(tile);
  return toString(shard);
}

/// The flags of tf-explain that turn `old` into `now`.
decltype(Repair::flags) flagsFor(const Transfer &old, const Transfer &now,
                                 const Efficiency &after,
                                 const Target &target) {
  decltype(Repair::flags) flags;
  for (Role role : kRoles) {
    const Operand &was = old.operand(role), &is = now.operand(role);
    if (std::tie(was.layout, was.alignBytes, was.shard) !=
        std::tie(is.layout, is.alignBytes, is.shard))
      flags.emplace_back(role == Role::Source ? "src" : "dst",
                         spaceName(is.space).str() + " " +
                             (is.inMemory()
                                  ? formatv("{0} align={1}",
                                            toString(is.layout), is.alignBytes)
                                  : spell(is.shard, was.shard, now.shape)));
  }
  if (old.split != now.split)
    flags.emplace_back("threads", spell(*now.split, *old.split, now.shape));
  if (old.via != now.via)
    flags.emplace_back("via", viaName(now.via));
  if (old.widthBytes == now.widthBytes)
    return flags;
  // No pin can say a width that depends on the side, or on run-time values.
  Transfer pinned = now;
  pinned.widthBytes = leadingFigures(after)->widthBytes();
  std::optional<TransferResult> pasted = analyzeQuickly(pinned, target);
  if (!pasted ||
      *leadingFigures(pasted->efficiency) != *leadingFigures(after) ||
      *judgedFigures(pasted->efficiency) != *judgedFigures(after))
    return {};
  flags.emplace_back("width", std::to_string(pinned.widthBytes));
  return flags;
}

class RepairSearch {
public:
  RepairSearch(const CopyProgram &program, llvm::ArrayRef<size_t> transfers,
               Result &result)
      : program(program), transfers(transfers), result(result),
        wanted(transfers.size()) {}

  void run() {
    chooseCopies();
    for (const CopyProgram::Buffer &buffer : program.buffers)
      if (isWanted(buffer.uses))
        addBuffer(buffer);
    for (const CopyProgram::Registers &uses : program.registers)
      if (isWanted(uses))
        add(changeRegisterLayout(program, uses));
    for (size_t copy = 0; copy < wanted.size(); ++copy) {
      if (!wanted[copy])
        continue;
      add(changeSplit(program, copy));
      add(changePins(program, copy));
      for (auto find : {changeRoute, adviseOnGlobalLayouts})
        for (const Change &change : find(program, copy))
          add(change);
    }
    for (auto &[order, repair] : found)
      resultOf(std::get<0>(order)).repairs.push_back(std::move(repair));
  }

private:
  TransferResult &resultOf(size_t copy) const {
    return result.transfers[transfers[copy]];
  }

  void chooseCopies() {
    size_t chosen = 0;
    for (const RankedTransfer &ranked : rankByWaste(result).transfers) {
      const size_t *copy = llvm::lower_bound(transfers, ranked.index);
      if (copy != transfers.end() && *copy == ranked.index &&
          fallsShort(result.transfers[*copy].efficiency, *result.target))
        wanted[copy - transfers.begin()] = ++chosen <= kMaxRepairedCopies;
    }
    if (chosen > kMaxRepairedCopies)
      result.notes.push_back(
          formatv("repairs were sought for the {0} most wasteful copies only",
                  kMaxRepairedCopies));
  }

  bool isWanted(llvm::ArrayRef<CopyProgram::Use> uses) const {
    return llvm::any_of(
        uses, [&](const CopyProgram::Use &use) { return wanted[use.copy]; });
  }

  void addBuffer(const CopyProgram::Buffer &buffer) {
    std::vector<Change> changes = changeSharedLayout(program, buffer);
    for (const Change &change : changes)
      add(change);
    if (!changes.empty() || (buffer.uses.size() < 2 && !buffer.isReadable))
      return;
    for (const CopyProgram::Use &use : buffer.uses) {
      TransferResult &transfer = resultOf(use.copy);
      const Figures *figures = leadingFigures(transfer.efficiency);
      if (figures && figures->conflictFactor() > Ratio{1, 1})
        transfer.notes.push_back(
            formatv("no layout of '{0}' was found that serves all its readers "
                    "and writers better than this one",
                    buffer.name));
    }
  }

  void add(const std::optional<Change> &change) {
    if (!change)
      return;
    for (const auto &[copy, transfer] : change->copies)
      if (std::optional<Repair> repair = predict(*change, copy))
        found.try_emplace({copy, -change->saving, found.size()},
                          std::move(*repair));
  }

  /// Nothing if the change leaves this copy's figures as they are.
  std::optional<Repair> predict(const Change &change, size_t copy) const {
    const Transfer &transfer = change.copies.at(copy);
    Repair repair = change.repair;
    if (!change.exchange) {
      std::optional<TransferResult> after =
          analyzeQuickly(transfer, *program.target);
      if (!after)
        return std::nullopt;
      repair.instruction = after->instruction;
      repair.after = after->efficiency;
    }
    const Efficiency &before = resultOf(copy).efficiency;
    const Figures *figures = leadingFigures(repair.after);
    if (!figures || !leadingFigures(before) ||
        (*figures == *leadingFigures(before) &&
         *judgedFigures(repair.after) == *judgedFigures(before)))
      return std::nullopt;
    if (!change.exchange || repair.kind == Repair::Kind::Order)
      repair.flags = flagsFor(program.copies[copy].transfer, transfer,
                              repair.after, *program.target);
    return repair;
  }

  const CopyProgram &program;
  llvm::ArrayRef<size_t> transfers;
  Result &result;
  std::vector<bool> wanted;
  /// By copy, then by falling saving.
  std::map<std::tuple<size_t, double, size_t>, Repair> found;
};

} // namespace

void tf::addRepairs(const CopyProgram &program,
                    llvm::ArrayRef<size_t> transfers, Result &result) {
  RepairSearch(program, transfers, result).run();
}
