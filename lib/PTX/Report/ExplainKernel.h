//===- ExplainKernel.h - Walks one kernel and reports on it ---------------===//

#ifndef TF_LIB_PTX_REPORT_EXPLAINKERNEL_H
#define TF_LIB_PTX_REPORT_EXPLAINKERNEL_H

#include "Launch/Arguments.h"
#include "tf/PTX/Explain.h"

namespace tf::ptx {

llvm::Expected<Explanation>
explainKernel(const Module &module, const Function &kernel, Signature signature,
              const ExplainOptions &options,
              llvm::ArrayRef<std::string> doubts = {});

} // namespace tf::ptx

#endif // TF_LIB_PTX_REPORT_EXPLAINKERNEL_H
