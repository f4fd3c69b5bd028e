//===- SourceLines.h - The source line of a location ----------------------===//

#ifndef TF_LIB_REPORT_SOURCELINES_H
#define TF_LIB_REPORT_SOURCELINES_H

#include "tf/Model/Result.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SourceMgr.h"

namespace tf::report {

/// Reads each file once.
class SourceLines {
public:
  /// Printable, trimmed and of bounded length; empty if it cannot be had.
  std::string lineAt(const SourceLocation &location);
  /// Up to 4 KiB as they stand in the file, and empty likewise. Lines count
  /// from 1.
  llvm::StringRef wholeLine(llvm::StringRef file, int line);

private:
  llvm::SourceMgr files;
  /// 0 for a file that cannot be read.
  llvm::StringMap<unsigned> bufferIds;
};

} // namespace tf::report

#endif // TF_LIB_REPORT_SOURCELINES_H
