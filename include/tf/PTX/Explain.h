//===- Explain.h - The report for anyone's PTX ----------------------------===//
//
// The kernel runs on the CPU with its integers known and its data unknown.
// docs/reference/ptx.md says what is exact, and gives the syntax of arguments.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PTX_EXPLAIN_H
#define TF_PTX_EXPLAIN_H

#include "tf/PTX/Launch.h"

#include <functional>

namespace tf::ptx {

struct ExplainOptions {
  /// May be empty where there is one kernel.
  std::string kernel;
  /// In a Triton cache: the start of the variant's folder name or hash.
  std::string variant;
  std::optional<Dim3> grid;
  /// By default, the kernel's `.reqntid` and `.reqnctapercluster`.
  std::optional<Dim3> block, cluster;
  /// "ptr,ptr+4,n=1024".
  std::string arguments;
  /// The argument "ptr+4$1" points to the bytes of buffers[1], which lie 4 B
  /// past an aligned address.
  std::vector<llvm::StringRef> buffers;
  /// Only a kernel that reads %dynamic_smem_size needs it.
  std::optional<int64_t> dynamicSharedBytes;
  /// Null for the module's own `.target`.
  const Target *target = nullptr;

  /// Walk every block, even of a large grid.
  bool wholeGrid = false;
  int64_t instructionLimit = kDefaultInstructionLimit;
  bool keepSharedPatterns = false;
  /// Told the blocks done and the blocks to do, often.
  std::function<void(int64_t, int64_t)> progress;
};

/// One distinct request, and how often the launch makes it.
struct SharedPattern {
  /// In Result::transfers.
  size_t transfer;
  SharedOperation operation;
  /// As written, from address 0 of shared memory.
  LaneAccess access;
  int64_t requests;
  /// It is wmma's, which can follow a pitch but no swizzle.
  bool needsPitch = false;
  /// For cp.async, with its source moved down by whole lines.
  std::optional<AsyncRequest> asyncCopy;
};

/// A `.shared` variable. All dynamic shared memory is one, of size 0.
struct SharedBuffer {
  std::string name;
  int64_t address, sizeBytes;
  std::vector<SharedPattern> patterns;
  /// From this address up, an instruction that is not costed, such as TMA or
  /// wgmma, may touch the buffer and so dictate its layout.
  int64_t fixedFrom = INT64_MAX;
  std::string fixedBy;
};

struct Explanation {
  Result result;
  /// With `keepSharedPatterns`. They are incomplete if there were too many.
  std::vector<SharedBuffer> sharedBuffers;
  bool sharedPatternsAreComplete = true;
  /// Really executed: those that can reach an address or a branch.
  int64_t warpInstructions = 0;
};

/// `name` is what messages call the text.
llvm::Expected<Explanation> explainText(llvm::StringRef ptx,
                                        llvm::StringRef name,
                                        const ExplainOptions &options);

/// `path` is a PTX file, "-", or a folder of Triton's cache.
llvm::Expected<Explanation> explainPath(llvm::StringRef path,
                                        const ExplainOptions &options);

/// The kernels or compiled variants at `path`, with their parameters.
llvm::Expected<std::string> listKernels(llvm::StringRef path);

/// Reads "4", "4,2", "(4, 2, 1)" or "4x2".
llvm::Expected<Dim3> parseShape(llvm::StringRef text);

} // namespace tf::ptx

#endif // TF_PTX_EXPLAIN_H
