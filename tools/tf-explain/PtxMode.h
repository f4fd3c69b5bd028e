//===- PtxMode.h - tf-explain FILE.ptx ------------------------------------===//

#ifndef TF_TOOLS_EXPLAIN_PTXMODE_H
#define TF_TOOLS_EXPLAIN_PTXMODE_H

#include "tf/Model/Result.h"

namespace tf {

/// Whether the path is a PTX file or a folder, or a flag describes a launch.
bool looksLikePtxInput(llvm::StringRef path);

/// Whether --list asks for the kernels in place of a report.
bool wantsKernelList();

/// An error at a place is a LocatedError.
llvm::Error writePtxKernelList(llvm::StringRef path,
                               llvm::StringRef outputFile);
llvm::Expected<Result> explainPtx(llvm::StringRef path,
                                  const Target *targetOrNull, bool withRepairs);

} // namespace tf

#endif // TF_TOOLS_EXPLAIN_PTXMODE_H
