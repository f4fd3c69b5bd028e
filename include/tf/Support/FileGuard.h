//===- FileGuard.h - No output replaces an input --------------------------===//
//
// A run's inputs are found in many places: its command line, a kernel's
// arguments, the line table of its PTX. So they are recorded as they are read,
// and each output is checked against the record. Paths name the same file if
// they lead to it through any link, hard or symbolic.
//
//===----------------------------------------------------------------------===//

#ifndef TF_SUPPORT_FILEGUARD_H
#define TF_SUPPORT_FILEGUARD_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace tf {

/// The extent of one run. The record is kept only while a guard lives, so a
/// program that runs for long may write a file that it once read. Guards nest,
/// and all that live at once share one record.
class FileGuard {
public:
  /// Records the response files (`@FILE`) of `commandLine` as inputs.
  explicit FileGuard(llvm::ArrayRef<const char *> commandLine = {});
  ~FileGuard();
  FileGuard(const FileGuard &) = delete;
  FileGuard &operator=(const FileGuard &) = delete;
};

/// Records a file that the run reads; "-" is standard input. readInputFile
/// calls this itself.
void recordInput(llvm::StringRef path);

/// Lets the run replace an input that the user asked it to refresh.
void forgetInput(llvm::StringRef path);

/// Fails if `path` is a recorded input. writeOutputFile calls this itself.
llvm::Error verifyIsNoInput(llvm::StringRef path);

/// Takes `path` for one output of a run that may have several. Fails if it is
/// an input or is taken. Standard output, pipes and devices can be shared.
llvm::Error reserveOutput(llvm::StringRef path);

/// Whether both paths lead to one regular file, or would once it is written.
bool isSameFile(llvm::StringRef a, llvm::StringRef b);

} // namespace tf

#endif // TF_SUPPORT_FILEGUARD_H
