//===- Wording.h - The phrases that all views share -----------------------===//

#ifndef TF_LIB_REPORT_WORDING_H
#define TF_LIB_REPORT_WORDING_H

#include "Format.h"
#include "tf/Model/Totals.h"

namespace tf::report {

/// An estimate with no figures stands for traffic that could not be counted,
/// which must not read as none.
bool isUncounted(const Efficiency &efficiency);
/// The utilization of a global side at its ideal sectors, if that is below 1.
std::optional<Ratio> limitedUtilization(const SideFigures &side,
                                        const Target &target);

/// "global load".
std::string trafficWords(Traffic traffic);
llvm::StringRef figureName(Cause::Figure figure);
llvm::StringRef repairKindName(Repair::Kind kind);
llvm::StringRef basisName(Basis basis);
llvm::StringRef scopeName(Result::Scope scope);
/// "exact", "at best", "estimate" or "not costed".
llvm::StringRef kindWords(Kind kind);

/// "8 sectors a request, 50% utilization", or the wavefronts and their ideal.
std::string describeRequest(Traffic traffic, const SideFigures &side,
                            const Target &target);
/// "512 requests, 4,096 sectors".
std::string describeCounts(Traffic traffic, const Counts &counts);
/// The kind, the width and each side's request, on one line.
std::string describeEfficiency(const Efficiency &efficiency,
                               const Target &target);
/// "16 B a lane".
std::string describeWidth(const Figures &figures);
/// "file:14:7: name: description", with as much as is known; printable.
std::string describeTransfer(const TransferResult &transfer);
/// "row.cuh:8:3, from kernel.cu:20:5": the callers, the innermost first.
std::string describeCallStack(const TransferResult &transfer);
/// "cp.async.cg from a to b in kernel, 80 times a launch"; printable.
std::string describeExecution(const TransferResult &transfer);
/// "sm_90: 3 transfers, 2 falling short".
std::string describeResult(const Result &result, const Ranking &ranking);
/// The caption of a picture of this corner of the tile.
std::string describeTile(const TransferResult &transfer, int64_t rows,
                         int64_t columns);
/// The caption of a picture of one request.
std::string describeSample(const TransferResult &transfer,
                           const SampleRequest &sample, const Target &target);

/// A label and its text.
using Remark = std::pair<std::string, std::string>;
/// All that a transfer's detail says besides its figures.
std::vector<Remark> remarksOf(const TransferResult &transfer,
                              llvm::StringRef excuse, const Target &target);

/// Each repair: what to do, its figures, its price and the flags to paste.
void addRepairRemarks(std::vector<Remark> &remarks,
                      llvm::ArrayRef<Repair> repairs, const Target &target);

/// Figures and their kind in words: the leading ones, then any worst case.
llvm::SmallVector<std::pair<llvm::StringRef, const Figures *>, 2>
casesOf(const Efficiency &efficiency);

struct TotalsSection {
  /// "totals for the launch, at best".
  std::string title;
  /// By traffic.
  std::vector<Remark> lines;
};
std::vector<TotalsSection> totalsSectionsOf(const Result &result);

/// Number, waste, kind, width, utilization, conflicts and transfer.
using SummaryRow = std::array<std::string, 7>;
SummaryRow summaryHeader(const Ranking &ranking);
SummaryRow summaryRow(const Result &result, const RankedTransfer &ranked,
                      bool isExcused);

} // namespace tf::report

#endif // TF_LIB_REPORT_WORDING_H
