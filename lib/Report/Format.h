//===- Format.h - Numbers, places and outside text, as views print them ---===//

#ifndef TF_LIB_REPORT_FORMAT_H
#define TF_LIB_REPORT_FORMAT_H

#include "tf/Model/Result.h"

namespace tf::report {

/// With thousands separators.
std::string formatCount(int64_t count);
/// "1 sector", "4,096 sectors".
std::string formatCount(int64_t count, llvm::StringRef noun);
/// At most two decimals, and a whole number only if it is one.
std::string formatNumber(double value);
/// Likewise, with one decimal.
std::string formatPercent(double fraction);
/// "1.5 KiB".
std::string formatBytes(int64_t bytes);
/// "file:14:7", with as much as is known.
std::string formatLocation(const SourceLocation &location);
/// With U+FFFD for each byte that is not UTF-8.
std::string validUtf8(llvm::StringRef text);
/// Valid UTF-8 on one line, with no control character.
std::string printable(llvm::StringRef text);

} // namespace tf::report

#endif // TF_LIB_REPORT_FORMAT_H
