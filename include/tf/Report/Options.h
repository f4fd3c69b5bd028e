//===- Options.h - Reporting and gating a result --------------------------===//
//
// All that a tool needs: fill ReportOptions, analyze, call reportResult, show
// its findings as located errors and exit with its code. docs/reference/gate.md
// has the formats and the gate's rules.
//
//===----------------------------------------------------------------------===//

#ifndef TF_REPORT_OPTIONS_H
#define TF_REPORT_OPTIONS_H

#include "tf/Model/Result.h"

namespace tf {

enum class ReportFormat : uint8_t { None, Text, Json, Html };

/// Reasons for which the gate cannot prove a transfer, and which it may accept.
struct Waivers {
  bool openSplit = false;
  bool estimate = false;
  bool uncosted = false;
  /// The instruction or the width was left to TileFerry.
  bool choice = false;
  /// The baseline lacks the transfer, or has it with another tile.
  bool newTransfer = false;
};

struct GateOptions {
  std::optional<int> minWidthBytes;
  /// From 0 to 1.
  std::optional<Ratio> minUtilization;
  /// The most wavefronts for each ideal one: 1 allows no bank conflict.
  std::optional<Ratio> maxConflicts;
  /// A stored JSON report that no transfer may fall below; or empty.
  std::string baselineFile;
  Waivers waivers;
  /// Transfers that are not judged, each by its name, a buffer or FILE:LINE.
  std::vector<std::string> excusedNames;
  /// The indices of the copies in IR that leave their instruction to TileFerry.
  /// It compiles them itself, so they are proven; but it may have chosen
  /// otherwise for an older baseline.
  std::vector<size_t> unpinnedCopies;
  /// The indices of the accesses in IR that lie in no gpu.module or gpu.launch,
  /// where release 0.1.0 did not look.
  std::vector<size_t> accessesOutsideGpuOps;

  bool hasThreshold() const {
    return minWidthBytes || minUtilization || maxConflicts;
  }
  bool isEnabled() const { return hasThreshold() || !baselineFile.empty(); }
};

struct ReportOptions {
  ReportFormat format = ReportFormat::Text;
  /// Replaced atomically. "-" is standard output, where a text report has
  /// colour if that is a terminal.
  std::string outputFile = "-";
  /// Draw the compact pictures in a text report.
  bool pictures = false;
  GateOptions gate;

  /// Whether the analysis should fill TransferResult::picture.
  bool needsTilePicture() const {
    return format == ReportFormat::Html ||
           (format == ReportFormat::Text && pictures);
  }
};

/// "text", "json", "html" or "none".
llvm::Expected<ReportFormat> parseReportFormat(llvm::StringRef text);

/// The gate's flags as users typed them, so that every tool reads them alike.
/// One that would turn the gate on is an error if it is given and empty, as an
/// unset shell variable leaves it.
struct GateFlags {
  /// min-width: bytes, as "16" or "16B".
  std::optional<std::string> minWidth;
  /// min-utilization: "0.75" or "75%".
  std::optional<std::string> minUtilization;
  /// max-conflicts: "1", "1.5" or "2x".
  std::optional<std::string> maxConflicts;
  /// baseline: a path.
  std::optional<std::string> baseline;
  /// waive: a comma-separated list of open-split, estimate, uncosted, choice
  /// and new; or all.
  std::string waive;
  /// excuse: a comma-separated list of names.
  std::string excuse;
};
llvm::Expected<GateOptions> parseGateFlags(const GateFlags &flags);

/// The exit codes of every tool that reports.
enum class ExitCode : uint8_t {
  Success = 0,
  BadInput = 1,
  /// A figure is below a threshold or the baseline. It outranks Unproven.
  Regression = 2,
  Unproven = 3
};

/// One reason to fail; or, with the code Success, a note on what was not
/// judged.
struct Finding {
  ExitCode code;
  /// The index in Result::transfers; unset if it is about none of them.
  std::optional<size_t> transfer;
  /// The transfer's place, or an empty one.
  SourceLocation location;
  /// Without the place and without "error:".
  std::string message;

  bool isNote() const { return code == ExitCode::Success; }
};

struct ReportOutcome {
  ExitCode exitCode = ExitCode::Success;
  std::vector<Finding> findings;
};

/// Gates `result`, and renders and writes its report. A baseline that cannot be
/// read, or a file that cannot be written or is an input, is a BadInput
/// finding. The baseline may be the file of a JSON report too; it is then
/// replaced only if the gate passes.
ReportOutcome reportResult(const Result &result, const ReportOptions &options);

/// Prints "file:line:column: error: message" (or "note:") for each finding.
/// `tool` stands in for a missing place.
void printFindings(llvm::raw_ostream &os, llvm::ArrayRef<Finding> findings,
                   llvm::StringRef tool);

/// One line for a remark, with the kind, the figures and the leading cause:
/// "exact: 4 B a lane, global store 8 sectors a request, 50% utilization;
/// limited by: each lane holds only 2 consecutive elements of a row".
std::string summarizeTransfer(const TransferResult &transfer,
                              const Target &target);

} // namespace tf

#endif // TF_REPORT_OPTIONS_H
