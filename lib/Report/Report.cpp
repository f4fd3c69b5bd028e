//===- Report.cpp - Gating a result and writing its report ----------------===//

#include "Gate.h"
#include "Wording.h"

#include "tf/Report/Views.h"
#include "tf/Support/OutputFile.h"

#include "llvm/Support/FileSystem.h"

using namespace tf;
using namespace tf::report;

namespace {

llvm::Error writeReport(const Result &result, const ReportOptions &options) {
  if (options.format == ReportFormat::None)
    return llvm::Error::success();
  llvm::StringRef path = options.outputFile;
  return writeOutputFile(path.empty() ? "-" : path, [&](llvm::raw_ostream &os) {
    if (options.format == ReportFormat::Text)
      printTextReport(os, result, options.pictures);
    else if (options.format == ReportFormat::Json)
      printJsonReport(os, result);
    else
      printHtmlReport(os, result);
  });
}

ReportOutcome badInput(llvm::Error error) {
  return {ExitCode::BadInput,
          {{.code = ExitCode::BadInput,
            .message = printable(llvm::toString(std::move(error)))}}};
}

} // namespace

ReportOutcome tf::reportResult(const Result &result,
                               const ReportOptions &options) {
  ReportOutcome outcome;
  if (llvm::Error error =
          runGate(result, options.gate).moveInto(outcome.findings))
    return badInput(std::move(error));
  for (const Finding &finding : outcome.findings)
    if (outcome.exitCode != ExitCode::Regression)
      outcome.exitCode = finding.code;

  // A failing result must not become the baseline, or a rerun would pass.
  if (outcome.exitCode != ExitCode::Success &&
      llvm::sys::fs::equivalent(options.outputFile, options.gate.baselineFile))
    return outcome;
  if (llvm::Error error = writeReport(result, options))
    return badInput(std::move(error));
  return outcome;
}

void tf::printFindings(llvm::raw_ostream &os, llvm::ArrayRef<Finding> findings,
                       llvm::StringRef tool) {
  for (const Finding &finding : findings) {
    std::string place = printable(formatLocation(finding.location));
    os << (place.empty() ? tool.str() : place) + ": error: " + finding.message +
              "\n";
  }
}
