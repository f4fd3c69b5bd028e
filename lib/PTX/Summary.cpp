//===- Summary.cpp - From each instruction's counts to transfers ----------===//

#include "Summary.h"

#include "tf/Model/Causes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// A kind of access: what the instructions of one transfer have in common.
struct Category {
  /// "ld.global".
  std::string instruction;
  StringRef description;
  /// Why it is not costed; or empty.
  StringRef uncosted;
  /// Its requests, though not costed, would show in the totals.
  bool hidesRequests = false;
  /// Which of the tally's sides it takes.
  std::array<bool, 2> sides{};
};

/// The first words of the opcode: "wmma.load".
std::string stemOf(const std::string &opcode, size_t words) {
  llvm::SmallVector<StringRef> parts;
  StringRef(opcode).split(parts, '.');
  return llvm::join(llvm::ArrayRef(parts).take_front(words), ".");
}

Category categoryOfUncosted(const Access &access, const std::string &opcode) {
  constexpr StringRef kBulk =
      "the profiler counts no sectors or wavefronts for a bulk copy (TMA)";
  if (access.isBulk())
    return {access.isTensor ? "cp.async.bulk.tensor" : "cp.async.bulk",
            access.operation == Access::BulkLoad ? "TMA, global to shared"
                                                 : "TMA, shared to global",
            kBulk};
  if (StringRef(opcode).contains(".bulk"))
    return {stemOf(opcode, 4), "TMA", kBulk};
  // ptxas builds these from a loop of shared loads and swaps.
  bool isEmulated = access.space == Space::Shared &&
                    !StringRef(opcode).contains(".exch") &&
                    !StringRef(opcode).contains(".cas") &&
                    !StringRef(opcode).ends_with("u32") &&
                    !StringRef(opcode).ends_with("s32") &&
                    !StringRef(opcode).ends_with("b32");
  if (access.operation == Access::Atomic)
    return {stemOf(opcode, 1) + (access.space == Space::Shared   ? ".shared"
                                 : access.space == Space::Global ? ".global"
                                                                 : ""),
            "atomic", "the model has no rule for atomics", isEmulated};
  if (access.operation == Access::Call)
    return {"call", "a call that is not followed",
            "its target is indirect, has no body in this file or recurses too "
            "deeply",
            true};
  bool isLoadOrStore = llvm::is_contained(
      {"ld", "st", "ldmatrix", "stmatrix", "wmma", "cp", "tensormap"},
      stemOf(opcode, 1));
  return {stemOf(opcode, 2), "memory access",
          "the model has no rule for this instruction", isLoadOrStore};
}

/// A generic access has one for each space that it was seen to reach.
llvm::SmallVector<Category, 1> categoriesOf(const Access &access,
                                            const AccessTally &site,
                                            const std::string &opcode) {
  if (access.operation > Access::AsyncCopy)
    return {categoryOfUncosted(access, opcode)};
  if (access.operation == Access::AsyncCopy)
    return {{access.bypassesL1 ? "cp.async.cg" : "cp.async.ca",
             "global to shared",
             "",
             false,
             {true, true}}};
  bool loads = access.isLoad();
  std::string verb = loads ? "ld" : "st";
  bool isMatrix = access.operation == Access::LoadMatrix ||
                  access.operation == Access::StoreMatrix;
  bool isUnseen = access.space == Space::Generic && !site.sides[1] &&
                  !site.uncostedRequests;
  llvm::SmallVector<Category, 1> categories;
  if (access.space == Space::Global || site.sides[0] || isUnseen)
    categories.push_back({verb + ".global",
                          loads ? "global to registers" : "registers to global",
                          "",
                          false,
                          {true, false}});
  if (access.space == Space::Shared || site.sides[1])
    categories.push_back({verb + (isMatrix ? "matrix" : ".shared"),
                          loads ? "shared to registers" : "registers to shared",
                          "",
                          false,
                          {false, true}});
  if (access.space == Space::Local || site.uncostedRequests)
    categories.push_back(
        {verb + ".local", loads ? "local to registers" : "registers to local",
         "local memory is not costed: ptxas decides what stays there"});
  return categories;
}

std::string placeOf(const SourceLocation &location) {
  return formatv("{0}:{1}", location.file, location.line);
}

/// The instructions of one transfer.
struct Line {
  Category category;
  std::vector<const Op *> ops;
  /// The kernel's own line, where that is a call.
  std::string calledFrom;
};

class Summarizer {
public:
  Summarizer(const LaunchState &launch, const Tally &tally,
             llvm::ArrayRef<std::string> doubts)
      : launch(launch), program(launch.program), tally(tally), doubts(doubts) {}

  Explanation run() {
    Result &result = explanation.result;
    result.target = &launch.target;
    result.scope = Result::Scope::WholeLaunch;
    std::vector<size_t> transferOfAccess(program.accesses.size());
    for (const Line &line : groupByLine()) {
      std::optional<TransferResult> transfer = describe(line);
      if (!transfer)
        continue;
      for (const Op *op : line.ops)
        if (line.category.sides[1])
          transferOfAccess[op->access] = result.transfers.size();
      result.transfers.push_back(std::move(*transfer));
    }
    if (launch.keepsSharedPatterns)
      listSharedBuffers(transferOfAccess);
    explanation.warpInstructions = tally.warpInstructions;
    return std::move(explanation);
  }

private:
  std::vector<Line> groupByLine() const {
    std::vector<const Op *> ops;
    // If nothing ran, blocks that we did not walk may yet run any of them.
    bool listsAll = !doubts.empty() && !tally.requests;
    for (const Op &op : program.ops)
      if (op.kind == Op::Memory && (listsAll || tally.accesses[op.access].ran ||
                                    tally.accesses[op.access].unknownBranch))
        ops.push_back(&op);
    llvm::sort(ops,
               [](const Op *a, const Op *b) { return a->origin < b->origin; });

    std::vector<Line> lines;
    std::map<std::array<std::string, 4>, size_t> indexOf;
    for (const Op *op : ops) {
      std::string place = placeOf(program.locationOf(op->origin));
      std::string outermost = placeOf(program.callStackOf(op->origin).back());
      for (Category &category : categoriesOf(program.accesses[op->access],
                                             tally.accesses[op->access],
                                             program.opcodeOf(op->origin))) {
        auto [entry, isNew] =
            indexOf.try_emplace({place, outermost, category.instruction,
                                 category.description.str()},
                                lines.size());
        if (isNew)
          lines.push_back(
              {std::move(category), {}, outermost == place ? "" : outermost});
        lines[entry->second].ops.push_back(op);
      }
    }
    return lines;
  }

  static void addOnce(std::vector<std::string> &list, const std::string &text) {
    if (!text.empty() && !llvm::is_contained(list, text))
      list.push_back(text);
  }

  std::vector<std::string> doubtsAbout(const Line &line) const {
    std::vector<std::string> reasons;
    std::optional<uint32_t> branch;
    for (const Op *op : line.ops) {
      const AccessTally &site = tally.accesses[op->access];
      if (site.unknownAddress)
        addOnce(
            reasons,
            "an address depends on unknown data, taken as unrelated values");
      if (site.unknownPredicate)
        addOnce(reasons, "which lanes take part depends on unknown data, so "
                         "all are taken to");
      addOnce(reasons, program.accesses[op->access].doubt.str());
      branch = branch ? branch : site.unknownBranch;
    }
    if (branch)
      reasons.push_back(formatv(
          "the branch at {0} depends on unknown data, so both sides are "
          "taken, and a loop is left the second time",
          placeOf(program.locationOf(*branch))));
    llvm::append_range(reasons, doubts);
    return reasons;
  }

  std::string bufferAt(const SampleRequest &sample) const {
    uint64_t address = sample.access.address[firstLane(sample.access.active)];
    if (isGlobal(sample.traffic))
      return regionOf(address) < launch.regions.size()
                 ? launch.regions[regionOf(address)].name
                 : "";
    const PlacedVariable *placed = program.sharedVariableAt(address);
    return placed ? shortName(*placed->variable) : "";
  }

  /// nvcc names a kernel's `tile` after the whole kernel.
  static std::string shortName(const Variable &variable) {
    std::string name = llvm::demangle(variable.name);
    size_t scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
  }

  void addSide(const Line &line, size_t side, Figures &figures,
               TransferResult &transfer) const {
    SideTally sum;
    for (const Op *op : line.ops)
      if (const auto &counted = tally.accesses[op->access].sides[side])
        sum.merge(*counted);
    if (!sum.figures.total.requests)
      return;
    const SampleRequest &sample = sum.costliest;
    figures[sample.traffic] = sum.figures;
    transfer.samples.push_back(sample);
    if (std::optional<Cause> cause = explainRequest(launch.target, sample))
      transfer.causes.push_back(*cause);
    bool reads = sample.traffic == Traffic::GlobalLoad ||
                 sample.traffic == Traffic::SharedLoad;
    (reads ? transfer.sourceBuffer : transfer.destinationBuffer) =
        bufferAt(sample);
  }

  void addWidthCause(const Line &line, const Figures &figures,
                     TransferResult &transfer) const {
    const Target &target = launch.target;
    int width = figures.widthBytes();
    if (width && width < target.widestSharedBytes &&
        llvm::all_of(
            line.ops,
            [&](const Op *op) {
              return program.accesses[op->access].hasNeighbour;
            }))
      transfer.causes.push_back(
          {Cause::Figure::Width,
           formatv("each lane moves adjacent bytes in separate instructions of "
                   "{0} B, as a compiler "
                   "does where it cannot prove their alignment or that they "
                   "share a mask",
                   width)});
  }

  std::string describeUncosted(const Line &line) const {
    Counts requests, bytes;
    for (const Op *op : line.ops) {
      requests += {tally.accesses[op->access].uncostedRequests};
      bytes += {tally.accesses[op->access].bulkBytes};
    }
    return formatv("{0} ({1}{2} request{3}{4})", line.category.uncosted,
                   doubtsAbout(line).empty() ? "" : "an estimated ",
                   requests.requests, requests.requests == 1 ? "" : "s",
                   bytes.requests ? formatv(", {0} B", bytes.requests).str()
                                  : "");
  }

  /// Nothing for a line that surely makes no request.
  std::optional<TransferResult> describe(const Line &line) const {
    const Category &category = line.category;
    TransferResult transfer{.location = program.locationOf(line.ops[0]->origin),
                            .kernel = program.kernel->name.str(),
                            .description = category.description.str(),
                            .instruction = category.instruction};
    if (!line.calledFrom.empty())
      transfer.notes.push_back("called from " + line.calledFrom);
    if (category.hidesRequests) {
      transfer.efficiency =
          Estimate{{}, "left out of the totals: " + describeUncosted(line)};
      return transfer;
    }
    if (!category.uncosted.empty()) {
      transfer.efficiency = Uncosted{describeUncosted(line)};
      return transfer;
    }

    Figures figures;
    for (size_t side : {0, 1})
      if (category.sides[side])
        addSide(line, side, figures, transfer);
    addWidthCause(line, figures, transfer);
    bool merges = llvm::any_of(line.ops, [&](const Op *op) {
      const Access::Pieces &pieces = program.accesses[op->access].pieces;
      return pieces && !pieces->empty();
    });
    for (const Op *op : line.ops)
      if (const Access &access = program.accesses[op->access];
          access.pieces && merges != access.pieces->empty())
        addOnce(transfer.notes, access.change.str());

    std::vector<std::string> reasons = doubtsAbout(line);
    if (figures == Figures() &&
        reasons.size() == (tally.requests ? doubts.size() : 0))
      return std::nullopt;
    if (reasons.empty())
      transfer.efficiency = Exact{figures};
    else
      transfer.efficiency = Estimate{figures, llvm::join(reasons, "; ")};
    return transfer;
  }

  void listSharedBuffers(llvm::ArrayRef<size_t> transferOfAccess) {
    const std::vector<PlacedVariable> &variables =
        program.variablesIn(Space::Shared);
    for (auto [variable, address] : variables)
      explanation.sharedBuffers.push_back(
          {shortName(*variable), address, variable->sizeBytes});
    for (const auto &[hash, pattern] : tally.sharedPatterns)
      if (const PlacedVariable *placed = program.sharedVariableAt(
              pattern.lanes.address[firstLane(pattern.lanes.active)]))
        explanation.sharedBuffers[placed - variables.data()].patterns.push_back(
            {transferOfAccess[pattern.access], pattern.operation, pattern.lanes,
             pattern.requests});
    for (SharedBuffer &buffer : explanation.sharedBuffers)
      llvm::sort(buffer.patterns,
                 [](const SharedPattern &a, const SharedPattern &b) {
                   return std::tie(a.transfer, a.access.address) <
                          std::tie(b.transfer, b.access.address);
                 });
    explanation.sharedPatternsAreComplete = !tally.droppedSharedPatterns;
  }

  const LaunchState &launch;
  const Program &program;
  const Tally &tally;
  llvm::ArrayRef<std::string> doubts;
  Explanation explanation;
};

} // namespace

Explanation ptx::summarize(const LaunchState &launch, const Tally &tally,
                           llvm::ArrayRef<std::string> doubts) {
  return Summarizer(launch, tally, doubts).run();
}
