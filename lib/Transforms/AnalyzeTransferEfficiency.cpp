//===- AnalyzeTransferEfficiency.cpp - Attributes, remarks, reports -------===//

#include "tf/Analysis/EfficiencyAnalysis.h"
#include "tf/Analysis/KernelProgram.h"
#include "tf/Analysis/Launches.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Repair/Repairs.h"
#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"
#include "tf/Target/LaunchRules.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Remarks.h"

#include <atomic>

namespace tf {
#define GEN_PASS_DEF_ANALYZETRANSFEREFFICIENCYPASS
#include "tf/Transforms/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

/// One bit for each ExitCode that was seen.
static std::atomic<unsigned> seenOutcomes;

ExitCode tf::gravestGateOutcome() {
  for (ExitCode code :
       {ExitCode::BadInput, ExitCode::Regression, ExitCode::Unproven})
    if (seenOutcomes & (1U << unsigned(code)))
      return code;
  return ExitCode::Success;
}

/// Adds the places that an inliner left in `location`, the innermost first.
static void addCallers(Location location, std::vector<SourceLocation> &stack) {
  auto call = location->findInstanceOf<CallSiteLoc>();
  if (!call)
    return;
  addCallers(call.getCallee(), stack);
  if (SourceLocation caller = sourceLocationOf(call.getCaller()); caller.line)
    stack.push_back(std::move(caller));
  addCallers(call.getCaller(), stack);
}

static bool isUnpinned(TransferOpInterface op) {
  StringRef via = op.describeTransfer().via;
  return via.empty() || via == "auto";
}

namespace {

class AnalyzeTransferEfficiency
    : public tf::impl::AnalyzeTransferEfficiencyPassBase<
          AnalyzeTransferEfficiency> {
public:
  using Base::Base;

  void runOnOperation() override {
    repaired.reset();
    if (failed(analyze()))
      signalPassFailure();
  }

private:
  LogicalResult analyze();
  llvm::Error readBlock();
  llvm::Expected<ReportOptions> readReportOptions() const;
  LogicalResult emitRemarks(const EfficiencyAnalysis &analysis, bool hasCauses);
  LogicalResult writeReport(const EfficiencyAnalysis &analysis,
                            ReportOptions options);
  LogicalResult fail(llvm::Error error) {
    return emitError(getOperation().getLoc(), llvm::toString(std::move(error)));
  }
  llvm::Expected<Result> resultWithRepairs(const EfficiencyAnalysis &analysis);

  /// Set once remarks have needed it, so that a report need not search again.
  std::optional<Result> repaired;
  std::optional<LaunchExtents> defaultBlock;
};

} // namespace

llvm::Expected<ReportOptions>
AnalyzeTransferEfficiency::readReportOptions() const {
  ReportOptions options{.pictures = pictures};
  if (!reportFile.empty())
    options.outputFile = reportFile;
  if (!report.empty()) {
    if (llvm::Error error = parseReportFormat(report).moveInto(options.format))
      return error;
  } else if (reportFile.empty() && !pictures) {
    options.format = ReportFormat::None;
  }
  // A printed pipeline states every option, so an unused one needs a value.
  auto unlessOff = [](const std::string &text) {
    return text == "off" ? std::nullopt : std::optional(text);
  };
  if (llvm::Error error =
          parseGateFlags({unlessOff(minWidth), unlessOff(minUtilization),
                          unlessOff(maxConflicts), unlessOff(baseline), waive,
                          excuse})
              .moveInto(options.gate))
    return error;
  return options;
}

llvm::Expected<Result> AnalyzeTransferEfficiency::resultWithRepairs(
    const EfficiencyAnalysis &analysis) {
  llvm::Expected<Result> result = analysis.toResult();
  if (!result)
    return result;
  std::vector<size_t> copies;
  for (auto [index, entry] : llvm::enumerate(analysis.entries()))
    if (!entry.access)
      copies.push_back(index);
  llvm::Expected<KernelProgram> found =
      KernelProgram::of(getOperation(), *result->target);
  if (!found)
    return found.takeError();
  addRepairs(found->program, copies, *result);
  return result;
}

LogicalResult
AnalyzeTransferEfficiency::emitRemarks(const EfficiencyAnalysis &analysis,
                                       bool hasCauses) {
  FailureOr<EfficiencyAnalysis> withCauses;
  for (auto [index, entry] : llvm::enumerate(analysis.entries())) {
    auto filtered = remark::analysis(entry.op->getLoc(),
                                     remark::RemarkOpts::name("Efficiency")
                                         .category(kRemarkCategory)
                                         .function(kernelNameOf(entry.op)));
    if (!filtered && !remarks)
      return success();
    // The engine shows that it wants remarks only once one is begun.
    if (!hasCauses && failed(withCauses)) {
      withCauses =
          EfficiencyAnalysis::run(getOperation(), target, {}, defaultBlock);
      if (failed(withCauses))
        return failure();
    }
    const EfficiencyAnalysis &explained = hasCauses ? analysis : *withCauses;
    // With several targets there is no one result, and so there are no repairs.
    if (index == 0)
      repaired = llvm::expectedToOptional(resultWithRepairs(explained));
    std::string summary = summarizeTransfer(
        repaired ? repaired->transfers[index] : explained.resultOf(entry),
        analysis.targetOf(entry));
    if (filtered)
      filtered << StringRef(summary);
    else
      emitRemark(entry.op->getLoc(), summary);
  }
  return success();
}

LogicalResult
AnalyzeTransferEfficiency::writeReport(const EfficiencyAnalysis &analysis,
                                       ReportOptions options) {
  llvm::Expected<Result> result = repaired ? std::move(*repaired)
                                  : options.format == ReportFormat::None
                                      ? analysis.toResult()
                                      : resultWithRepairs(analysis);
  if (!result)
    return fail(result.takeError());
  for (auto [index, transfer, entry] :
       llvm::enumerate(result->transfers, analysis.entries())) {
    addCallers(entry.op->getLoc(), transfer.callStack);
    if (!entry.access && isUnpinned(cast<TransferOpInterface>(entry.op)))
      options.gate.unpinnedCopies.push_back(index);
    if (entry.access && !entry.op->getParentOfType<gpu::GPUModuleOp>() &&
        !entry.op->getParentOfType<gpu::LaunchOp>())
      options.gate.accessesOutsideGpuOps.push_back(index);
  }
  FileGuard guard;
  recordInput(sourceLocationOf(getOperation().getLoc()).file);
  ReportOutcome outcome = reportResult(*result, options);
  for (const Finding &finding : outcome.findings) {
    Location place = finding.transfer
                         ? analysis.entries()[*finding.transfer].op->getLoc()
                         : getOperation().getLoc();
    if (finding.isNote())
      emitRemark(place, finding.message);
    else
      emitError(place, finding.message);
  }
  seenOutcomes |= 1U << unsigned(outcome.exitCode);
  return success(outcome.exitCode == ExitCode::Success);
}

llvm::Error AnalyzeTransferEfficiency::readBlock() {
  if (block.empty())
    return llvm::Error::success();
  LaunchExtents given{{1, 1, 1}};
  if (block.size() > given.extents.size())
    return makeError("block= takes one to three numbers, as in block=8,32,1");
  llvm::copy(block, given.extents.begin());
  defaultBlock = given;
  // Every target allows the same blocks.
  return verifyBlockShape(given.extents, defaultTarget());
}

LogicalResult AnalyzeTransferEfficiency::analyze() {
  llvm::Expected<ReportOptions> options = readReportOptions();
  if (!options)
    return fail(options.takeError());
  if (llvm::Error error = readBlock())
    return fail(std::move(error));
  if (failed(inheritAlignments(getOperation())))
    return failure();
  bool reports =
      options->format != ReportFormat::None || options->gate.isEnabled();
  AnalysisOptions wanted{.causes = reports || remarks,
                         .picture = options->needsTilePicture()};
  FailureOr<EfficiencyAnalysis> analysis =
      EfficiencyAnalysis::run(getOperation(), target, wanted, defaultBlock);
  if (failed(analysis))
    return failure();

  auto name =
      StringAttr::get(&getContext(), TileFerryDialect::kEfficiencyAttrName);
  for (const EfficiencyAnalysis::Entry &entry : analysis->entries())
    entry.op->setDiscardableAttr(name, analysis->attributeOf(entry));
  if (failed(emitRemarks(*analysis, wanted.causes)))
    return failure();
  return reports ? writeReport(*analysis, std::move(*options)) : success();
}
