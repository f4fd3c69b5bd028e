//===- Gate.h - Judging a result by thresholds and a baseline -------------===//

#ifndef TF_LIB_REPORT_GATE_H
#define TF_LIB_REPORT_GATE_H

#include "tf/Report/Options.h"

namespace tf::report {

/// The findings in program order. A transfer whose entry in `excuses` is not
/// empty has none. Fails if the baseline cannot be used.
llvm::Expected<std::vector<Finding>>
runGate(const Result &result, llvm::ArrayRef<std::string> excuses,
        const GateOptions &options);

} // namespace tf::report

#endif // TF_LIB_REPORT_GATE_H
