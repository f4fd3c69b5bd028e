//===- Summary.h - From each instruction's counts to a report's transfers -===//

#ifndef TF_LIB_PTX_REPORT_SUMMARY_H
#define TF_LIB_PTX_REPORT_SUMMARY_H

#include "Tally.h"
#include "tf/PTX/Explain.h"

namespace tf::ptx {

/// One transfer for each call stack, kind of access, buffer and width. Each of
/// `doubts` makes every figure an estimate.
Explanation summarize(const LaunchState &launch, const Tally &tally,
                      llvm::ArrayRef<std::string> doubts);

} // namespace tf::ptx

#endif // TF_LIB_PTX_REPORT_SUMMARY_H
