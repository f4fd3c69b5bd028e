//===- Views.h - Text, JSON and HTML views of a result --------------------===//

#ifndef TF_REPORT_VIEWS_H
#define TF_REPORT_VIEWS_H

#include "tf/Model/Result.h"

namespace tf {

/// Rises when a key of the JSON report goes away or changes its meaning.
inline constexpr int kJsonFormatVersion = 1;

/// Rises when an unchanged kernel may get other figures or other rows, so that
/// the gate knows what it can compare with a baseline.
inline constexpr int kModelVersion = 2;

/// Has colour if `os` has colours enabled.
void printTextReport(llvm::raw_ostream &os, const Result &result,
                     bool pictures = false);

void printJsonReport(llvm::raw_ostream &os, const Result &result);

/// One page that loads nothing else.
void printHtmlReport(llvm::raw_ostream &os, const Result &result);

} // namespace tf

#endif // TF_REPORT_VIEWS_H
