//===- AnalyzeTransferEfficiency.cpp - Attributes, remarks, reports -------===//

#include "tf/Analysis/EfficiencyAnalysis.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Transforms/Passes.h"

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

namespace {

class AnalyzeTransferEfficiency
    : public tf::impl::AnalyzeTransferEfficiencyPassBase<
          AnalyzeTransferEfficiency> {
public:
  using Base::Base;

  void runOnOperation() override {
    if (failed(analyze()))
      signalPassFailure();
  }

private:
  LogicalResult analyze();
  llvm::Expected<ReportOptions> readReportOptions() const;
  LogicalResult emitRemarks(const EfficiencyAnalysis &analysis, bool hasCauses);
  LogicalResult writeReport(const EfficiencyAnalysis &analysis,
                            const ReportOptions &options);
  LogicalResult fail(llvm::Error error) {
    return emitError(getOperation().getLoc(), llvm::toString(std::move(error)));
  }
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
  if (llvm::Error error = parseGateFlags({minWidth, minUtilization,
                                          maxConflicts, baseline, waive})
                              .moveInto(options.gate))
    return error;
  return options;
}

LogicalResult
AnalyzeTransferEfficiency::emitRemarks(const EfficiencyAnalysis &analysis,
                                       bool hasCauses) {
  FailureOr<EfficiencyAnalysis> withCauses;
  for (const TransferSet::Copy &copy : analysis.copies()) {
    auto filtered = remark::analysis(copy.op->getLoc(),
                                     remark::RemarkOpts::name("Efficiency")
                                         .category(kRemarkCategory)
                                         .function(kernelNameOf(copy.op)));
    if (!filtered && !remarks)
      return success();
    // The engine shows that it wants remarks only once one is begun.
    if (!hasCauses && failed(withCauses)) {
      withCauses = EfficiencyAnalysis::run(getOperation(), target, {});
      if (failed(withCauses))
        return failure();
    }
    std::string summary = summarizeTransfer(
        (hasCauses ? analysis : *withCauses).resultOf(copy), *copy.target);
    if (filtered)
      filtered << StringRef(summary);
    else
      emitRemark(copy.op->getLoc(), summary);
  }
  return success();
}

LogicalResult
AnalyzeTransferEfficiency::writeReport(const EfficiencyAnalysis &analysis,
                                       const ReportOptions &options) {
  llvm::Expected<Result> result = analysis.toResult();
  if (!result)
    return fail(result.takeError());
  ReportOutcome outcome = reportResult(*result, options);
  for (const Finding &finding : outcome.findings)
    emitError(finding.transfer
                  ? analysis.copies()[*finding.transfer].op->getLoc()
                  : getOperation().getLoc(),
              finding.message);
  seenOutcomes |= 1U << unsigned(outcome.exitCode);
  return success(outcome.exitCode == ExitCode::Success);
}

LogicalResult AnalyzeTransferEfficiency::analyze() {
  llvm::Expected<ReportOptions> options = readReportOptions();
  if (!options)
    return fail(options.takeError());
  bool reports =
      options->format != ReportFormat::None || options->gate.isEnabled();
  AnalysisOptions wanted{.causes = reports || remarks,
                         .picture = options->needsTilePicture()};
  FailureOr<EfficiencyAnalysis> analysis =
      EfficiencyAnalysis::run(getOperation(), target, wanted);
  if (failed(analysis))
    return failure();

  auto name =
      StringAttr::get(&getContext(), TileFerryDialect::kEfficiencyAttrName);
  for (const TransferSet::Copy &copy : analysis->copies())
    copy.op->setDiscardableAttr(name, analysis->attributeOf(copy));
  if (failed(emitRemarks(*analysis, wanted.causes)))
    return failure();
  return reports ? writeReport(*analysis, *options) : success();
}
