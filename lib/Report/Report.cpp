//===- Report.cpp - Gating a result and writing its report ----------------===//

#include "Annotations.h"
#include "Gate.h"
#include "Wording.h"

#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"
#include "tf/Support/OutputFile.h"

using namespace tf;
using namespace tf::report;

namespace {

bool replacesBaseline(const ReportOptions &options) {
  return options.format != ReportFormat::None &&
         isSameFile(options.outputFile, options.gate.baselineFile);
}

/// Fails if the report would replace a file that it is made from.
llvm::Error reserveReportFile(const Result &result,
                              const ReportOptions &options) {
  for (const TransferResult &transfer : result.transfers) {
    recordInput(transfer.location.file);
    for (const SourceLocation &caller : transfer.callStack)
      recordInput(caller.file);
  }
  if (options.format == ReportFormat::None)
    return llvm::Error::success();
  if (replacesBaseline(options)) {
    if (options.format != ReportFormat::Json)
      return makeError("cannot write '{0}': it is the baseline, which only a "
                       "JSON report may replace",
                       options.outputFile);
    forgetInput(options.gate.baselineFile);
  }
  return reserveOutput(options.outputFile);
}

llvm::Error writeReport(const Result &result, const Annotations &annotations,
                        const ReportOptions &options) {
  if (options.format == ReportFormat::None)
    return llvm::Error::success();
  llvm::StringRef path = options.outputFile;
  return writeOutputFile(path.empty() ? "-" : path, [&](llvm::raw_ostream &os) {
    if (options.format == ReportFormat::Text)
      printText(os, result, annotations, options.pictures);
    else if (options.format == ReportFormat::Json)
      printJson(os, result, annotations);
    else
      printHtml(os, result, annotations);
  });
}

llvm::Expected<ReportOutcome> gateAndWrite(const Result &result,
                                           const ReportOptions &options) {
  FileGuard guard;
  if (llvm::Error error = reserveReportFile(result, options))
    return error;
  Annotations annotations = annotate(result);
  if (llvm::Error error =
          excuseByName(result, options.gate.excusedNames, annotations))
    return error;
  ReportOutcome outcome;
  if (llvm::Error error = runGate(result, annotations.excuses, options.gate)
                              .moveInto(outcome.findings))
    return error;
  bool hasNotes = false;
  for (const Finding &finding : outcome.findings) {
    hasNotes |= finding.isNote();
    if (!finding.isNote() && outcome.exitCode != ExitCode::Regression)
      outcome.exitCode = finding.code;
  }

  if (replacesBaseline(options)) {
    // A failing result must not become the baseline, or a rerun would pass. Nor
    // must one with no figures, which waivers can let through.
    if (outcome.exitCode != ExitCode::Success || !analyzedAnyAccess(result))
      return outcome;
    forgetInput(options.gate.baselineFile);
  } else if (hasNotes) {
    annotations.notes.emplace_back(
        "some figures were not compared, since the baseline was counted by "
        "older rules; store a new one");
  }
  if (llvm::Error error = writeReport(result, annotations, options))
    return error;
  return outcome;
}

} // namespace

ReportOutcome tf::reportResult(const Result &result,
                               const ReportOptions &options) {
  llvm::Expected<ReportOutcome> outcome = gateAndWrite(result, options);
  if (outcome)
    return std::move(*outcome);
  return {ExitCode::BadInput,
          {{.code = ExitCode::BadInput,
            .message = printable(llvm::toString(outcome.takeError()))}}};
}

void tf::printFindings(llvm::raw_ostream &os, llvm::ArrayRef<Finding> findings,
                       llvm::StringRef tool) {
  for (const Finding &finding : findings) {
    std::string place = printable(formatLocation(finding.location));
    os << (place.empty() ? tool.str() : place) +
              (finding.isNote() ? ": note: " : ": error: ") + finding.message +
              "\n";
  }
}
