//===- Annotations.h - What a report says beyond its result ---------------===//

#ifndef TF_LIB_REPORT_ANNOTATIONS_H
#define TF_LIB_REPORT_ANNOTATIONS_H

#include "tf/Model/Result.h"

namespace tf::report {

struct Annotations {
  /// For each transfer, what excuses it from the gate, or an empty string:
  /// "by the comment at scale.cu:12: the rows are picked at random".
  std::vector<std::string> excuses;
  /// The result's own notes, and then those of the report.
  std::vector<std::string> notes;
};

/// Whether any access of the result has figures, and runs.
bool analyzedAnyAccess(const Result &result);

/// Finds the excuses that stand in comments of the source files.
Annotations annotate(const Result &result);

/// Adds the excuses of the option. Fails on a name that fits no transfer.
llvm::Error excuseByName(const Result &result,
                         llvm::ArrayRef<std::string> names,
                         Annotations &annotations);

/// The views of tf/Report/Views.h, with the annotations given.
void printText(llvm::raw_ostream &os, const Result &result,
               const Annotations &annotations, bool pictures);
void printJson(llvm::raw_ostream &os, const Result &result,
               const Annotations &annotations);
void printHtml(llvm::raw_ostream &os, const Result &result,
               const Annotations &annotations);

} // namespace tf::report

#endif // TF_LIB_REPORT_ANNOTATIONS_H
