//===- Summary.cpp - From each instruction's counts to transfers ----------===//

#include "Summary.h"

#include "AccessKinds.h"
#include "tf/Model/Causes.h"
#include "tf/Model/Notes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace tf;
using namespace tf::ptx;
using llvm::formatv;
using llvm::StringRef;

namespace {

std::string placeOf(const SourceLocation &location) {
  return formatv("{0}:{1}", location.file, location.line);
}

/// Drops the innermost frames that lie in CUDA's own headers: `__ldg` or
/// `wmma::load_matrix_sync` is the access, not a place to look for it. CUB and
/// other libraries keep theirs.
std::vector<SourceLocation>
withoutIntrinsics(std::vector<SourceLocation> stack) {
  static const llvm::Regex header(
      "(^|/)(sm_[0-9]+_[a-z_]+|cuda_(pipeline|awbarrier|fp|bf)[a-z0-9_]*|"
      "(device|texture|surface)[a-z_]*_functions|crt/[a-z_]+)\\.h(pp)?$|"
      "/include/((cccl/)?cuda/(std/|__)|cooperative_groups)");
  stack.erase(stack.begin(), std::find_if(stack.begin(), stack.end() - 1,
                                          [](const SourceLocation &frame) {
                                            return !header.match(frame.file);
                                          }));
  return stack;
}

/// The requests of one transfer.
struct Row {
  /// Those that make the requests, and those of the line that make none.
  std::vector<const Op *> ops;
  ClassTally counted;
  /// The accesses and classes that were added up.
  std::vector<std::pair<uint32_t, RequestClass>> sources;
};

/// The instructions of one kind at one call stack.
struct Line {
  AccessKind kind;
  std::vector<SourceLocation> stack;
  std::map<RequestClass, Row> rows;
  /// They made no request: ptxas merges them into others, or they did not run.
  std::vector<const Op *> idleOps;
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
    for (const Op *op : listedOps())
      addToLines(*op);
    for (Line &line : lines) {
      if (line.rows.empty())
        line.rows[{}];
      for (auto &[requestClass, row] : line.rows) {
        llvm::append_range(row.ops, line.idleOps);
        std::optional<TransferResult> transfer =
            describe(line, requestClass, row);
        if (!transfer)
          continue;
        for (const auto &source : row.sources)
          transferOf[source] = result.transfers.size();
        result.transfers.push_back(std::move(*transfer));
      }
    }
    if (launch.keepsSharedPatterns)
      listSharedBuffers();
    explanation.warpInstructions = tally.warpInstructions;
    return std::move(explanation);
  }

private:
  /// In the order of the text.
  std::vector<const Op *> listedOps() const {
    std::vector<const Op *> ops;
    // If nothing ran, blocks that we did not walk may yet run any of them.
    bool listsAll = !doubts.empty() && !tally.requests;
    for (const Op &op : program.ops)
      if (op.kind == Op::Memory && (listsAll || tally.accesses[op.access].ran ||
                                    tally.accesses[op.access].unknownBranch))
        ops.push_back(&op);
    std::ranges::sort(ops, {}, &Op::access);
    return ops;
  }

  Line &lineOf(const Op &op, Space space) {
    AccessKind kind = kindOfAccess(program, op, space);
    std::vector<SourceLocation> stack = program.callStackOf(op.origin);
    std::vector<std::string> key = {kind.instruction, kind.description.str(),
                                    kind.hidesRequests ? "hidden" : ""};
    llvm::append_range(key, llvm::map_range(stack, placeOf));
    auto [entry, isNew] = lineAt.try_emplace(std::move(key), lines.size());
    if (isNew)
      lines.push_back({std::move(kind), withoutIntrinsics(std::move(stack))});
    return lines[entry->second];
  }

  void addToLines(const Op &op) {
    const AccessTally &site = tally.accesses[op.access];
    if (Space space = program.accesses[op.access].space;
        site.classes.empty() && space != Space::Const && space != Space::Param)
      lineOf(op, space).idleOps.push_back(&op);
    uint64_t lowestShared = 0;
    for (const auto &[counted, requests] : site.classes) {
      // What stands in for an unknown index may overrun into later variables.
      RequestClass shown = counted;
      lowestShared = lowestShared ? lowestShared : counted.sharedBuffer;
      if (site.unknownAddress && counted.sharedBuffer)
        shown.sharedBuffer = lowestShared;
      Row &row = lineOf(op, counted.space).rows[shown];
      row.ops.push_back(&op);
      row.counted.merge(requests);
      row.sources.emplace_back(op.access, counted);
    }
  }

  static void addOnce(std::vector<std::string> &list, const std::string &text) {
    if (!text.empty() && !llvm::is_contained(list, text))
      list.push_back(text);
  }

  /// Whether a load would cost less if only the lanes of the kernel's last
  /// store ran it.
  bool maySkipSomeLanes(uint32_t load) const {
    std::optional<uint32_t> store = program.accesses[load].lastStore;
    if (!store)
      return false;
    auto figuresOf = [&](uint32_t access) {
      ClassTally total = tally.accesses[access].total();
      for (const auto &side : total.sides)
        if (side)
          return side->figures;
      return SideFigures();
    };
    SideFigures stored = figuresOf(*store);
    Counts loaded = figuresOf(load).total;
    if (stored.total.requests < loaded.requests)
      return true;
    // With fewer lanes, a request still takes one sector or one wavefront.
    return loaded.sectors + loaded.wavefronts > loaded.requests &&
           stored.total.sectors &&
           stored.total.usefulBytes / kWarpLanes <
               stored.total.requests * stored.widthBytes;
  }

  std::vector<std::string> doubtsAbout(const Row &row) const {
    std::vector<std::string> reasons;
    std::optional<uint32_t> branch;
    for (const Op *op : row.ops) {
      const AccessTally &site = tally.accesses[op->access];
      if (site.unknownAddress)
        addOnce(
            reasons,
            "an address depends on unknown data, taken as unrelated values");
      if (site.unknownPredicate)
        addOnce(reasons, "which lanes take part depends on unknown data, so "
                         "all are taken to");
      if (site.dependsOnFill && !site.readsPart)
        addOnce(reasons, kAsyncFillDoubt.str());
      addOnce(reasons, program.accesses[op->access].doubt.str());
      if (maySkipSomeLanes(op->access))
        addOnce(reasons, "ptxas may load only in the lanes that go on to the "
                         "kernel's last store");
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

  std::string globalName(uint64_t buffer) const {
    if (!buffer)
      return "";
    const PlacedVariable *placed =
        regionOf(buffer) == uint64_t(Space::Global)
            ? program.variableAt(Space::Global,
                                 buffer - regionBase(Space::Global))
            : nullptr;
    return placed ? shortName(*placed->variable)
                  : launch.regions[regionOf(buffer)].name;
  }

  std::string sharedName(uint64_t buffer) const {
    const PlacedVariable *placed = program.sharedVariableAt(buffer);
    return placed ? shortName(*placed->variable) : "";
  }

  /// nvcc names a kernel's `tile` after the whole kernel.
  static std::string shortName(const Variable &variable) {
    std::string name = llvm::demangle(variable.name);
    size_t scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
  }

  void nameBuffers(const Access &access, const RequestClass &requestClass,
                   TransferResult &transfer) const {
    std::string global = globalName(requestClass.globalBuffer),
                shared = sharedName(requestClass.sharedBuffer);
    if (access.operation == Access::AsyncCopy) {
      transfer.sourceBuffer = global;
      transfer.destinationBuffer = shared;
      return;
    }
    (access.mayWrite(requestClass.space) ? transfer.destinationBuffer
                                         : transfer.sourceBuffer) =
        global + shared;
  }

  void addWidthCause(const Row &row, const Figures &figures,
                     TransferResult &transfer) const {
    auto whyUnmerged = [&](const Op *op) {
      return program.accesses[op->access].whyUnmerged;
    };
    int width = figures.widthBytes();
    if (!width || width >= launch.target.widestSharedBytes ||
        llvm::is_contained(llvm::map_range(row.ops, whyUnmerged), ""))
      return;
    if (const auto &loads = figures[Traffic::GlobalLoad];
        loads && !transfer.causes.empty())
      transfer.notes.emplace_back(
          "neighbouring loads use more of the same sectors, and L1 may serve "
          "them, so less is wasted in L2 and DRAM than in these requests");
    transfer.causes.push_back(
        {Cause::Figure::Width,
         formatv("each lane moves adjacent bytes in separate instructions of "
                 "{0} B, since {1}",
                 width, whyUnmerged(row.ops.front()))});
  }

  std::string describeUncosted(const Line &line, const Row &row) const {
    int64_t requests = row.counted.uncostedRequests,
            bytes = row.counted.bulkBytes;
    return formatv("{0} ({1}{2} request{3}{4})", line.kind.uncosted,
                   doubtsAbout(row).empty() ? "" : "an estimated ", requests,
                   requests == 1 ? "" : "s",
                   bytes ? formatv(", {0} B", bytes).str() : "");
  }

  /// Nothing for a row that surely makes no request.
  std::optional<TransferResult> describe(const Line &line,
                                         const RequestClass &requestClass,
                                         const Row &row) const {
    const AccessKind &kind = line.kind;
    TransferResult transfer{
        .location = line.stack.front(),
        .callStack = {line.stack.begin() + 1, line.stack.end()},
        .kernel = program.kernel->name.str(),
        .description = kind.description.str(),
        .instruction = kind.instruction};
    nameBuffers(program.accesses[row.ops.front()->access], requestClass,
                transfer);
    if (kind.hidesRequests) {
      transfer.efficiency =
          Estimate{{}, kLeftOutOfTotals.str() + describeUncosted(line, row)};
      return transfer;
    }
    if (!kind.uncosted.empty()) {
      transfer.efficiency = Uncosted{describeUncosted(line, row)};
      return transfer;
    }

    Figures figures;
    for (const auto &side : row.counted.sides) {
      if (!side)
        continue;
      const SampleRequest &sample = side->costliest;
      figures[sample.traffic] = side->figures;
      transfer.samples.push_back(sample);
      if (std::optional<Cause> cause = explainRequest(launch.target, sample))
        transfer.causes.push_back(*cause);
    }
    if (const auto &global = row.counted.sides[0];
        global && global->costliestRank.first == 0 &&
        wastedBytes(launch.target, global->figures.total) > 0)
      transfer.causes.push_back(
          {Cause::Figure::Utilization, kArrayWalkCause.str()});
    addWidthCause(row, figures, transfer);
    bool merges = llvm::any_of(row.ops, [&](const Op *op) {
      const Access::Pieces &pieces = program.accesses[op->access].pieces;
      return pieces && !pieces->empty();
    });
    for (const Op *op : row.ops)
      if (const Access &access = program.accesses[op->access];
          access.pieces && merges != access.pieces->empty())
        addOnce(transfer.notes, access.change.str());

    std::vector<std::string> reasons = doubtsAbout(row);
    if (figures == Figures() &&
        reasons.size() == (tally.requests ? doubts.size() : 0))
      return std::nullopt;
    if (reasons.empty())
      transfer.efficiency = Exact{figures};
    else
      transfer.efficiency = Estimate{figures, llvm::join(reasons, "; ")};
    return transfer;
  }

  /// Notes where an instruction whose addresses no swizzle or padding could
  /// follow meets shared memory.
  void findFixedLayouts(const Op &op) {
    const Access &access = program.accesses[op.access];
    if (!access.isBulk() && (access.operation != Access::Other ||
                             access.widthBytes || access.isPrefetch))
      return;
    const AccessTally &site = tally.accesses[op.access];
    auto fix = [&](SharedBuffer &buffer, uint64_t address) {
      buffer.fixedFrom = std::min<uint64_t>(buffer.fixedFrom, address);
      buffer.fixedBy = kindOfAccess(program, op, Space::Shared).instruction;
    };
    bool mayBeAnywhere =
        access.mayTouch(Space::Shared)
            ? site.unknownAddress || site.classes.empty()
            : access.space != Space::Tensor &&
                  StringRef(program.opcodeOf(op.origin)).contains(".shared");
    for (SharedBuffer &buffer : explanation.sharedBuffers) {
      if (mayBeAnywhere)
        fix(buffer, 0);
      for (const auto &[requestClass, counted] : site.classes)
        if (requestClass.sharedBuffer == uint64_t(buffer.address))
          fix(buffer, counted.lowestUncostedAddress);
    }
  }

  void listSharedBuffers() {
    const std::vector<PlacedVariable> &variables =
        program.variablesIn(Space::Shared);
    for (auto [variable, address] : variables)
      explanation.sharedBuffers.push_back(
          {shortName(*variable), address, variable->sizeBytes});
    for (const Op *op : listedOps())
      findFixedLayouts(*op);
    for (const auto &[hash, pattern] : tally.sharedPatterns) {
      const PlacedVariable *placed =
          program.sharedVariableAt(pattern.requestClass.sharedBuffer);
      if (!placed)
        continue;
      size_t transfer = transferOf[{pattern.access, pattern.requestClass}];
      explanation.sharedBuffers[placed - variables.data()].patterns.push_back(
          {transfer, pattern.operation, pattern.lanes, pattern.requests,
           explanation.result.transfers[transfer].instruction == "wmma.load",
           pattern.asyncCopy});
    }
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
  std::vector<Line> lines;
  std::map<std::vector<std::string>, size_t> lineAt;
  /// By access and class.
  std::map<std::pair<uint32_t, RequestClass>, size_t> transferOf;
  Explanation explanation;
};

} // namespace

Explanation ptx::summarize(const LaunchState &launch, const Tally &tally,
                           llvm::ArrayRef<std::string> doubts) {
  return Summarizer(launch, tally, doubts).run();
}
