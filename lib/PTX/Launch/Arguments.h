//===- Arguments.h - Gives typed arguments to a kernel's parameters -------===//

#ifndef TF_LIB_PTX_LAUNCH_ARGUMENTS_H
#define TF_LIB_PTX_LAUNCH_ARGUMENTS_H

#include "ArgumentText.h"
#include "LaunchState.h"

namespace tf::ptx {

/// What the source says of a parameter, beyond the PTX.
struct SourceParameter {
  std::string name;
  bool isPointer = false;
  /// The kernel was compiled for multiples of this.
  int64_t divisor = 1;
  /// Of an integer that Triton's launcher specializes on; otherwise 0.
  int integerBits = 0;
};

/// Empty, or the first parameters. Those after it are scratch pointers.
using Signature = llvm::ArrayRef<SourceParameter>;

/// One value a parameter; null for a scratch pointer that was left out.
using MatchedArguments = std::vector<ArgumentText *>;

/// Matches by position and by name, and checks divisibility. An error lists
/// the parameters.
llvm::Expected<MatchedArguments>
matchArguments(const Function &kernel, Signature signature,
               llvm::MutableArrayRef<ArgumentText> arguments);

/// The same before the PTX is read, and without the list.
llvm::Expected<MatchedArguments>
matchBySignature(Signature signature,
                 llvm::MutableArrayRef<ArgumentText> arguments);

/// Whether a number, or a pointer's offset, is known to be a multiple.
bool isMultipleOf(const ArgumentText &argument, int64_t divisor);

bool hasContents(llvm::ArrayRef<ArgumentText> arguments);

/// The launch points into the arguments' contents.
llvm::Error bindArguments(LaunchState &launch, Signature signature,
                          const MatchedArguments &arguments);

std::string listParameters(const Function &kernel, Signature signature);

} // namespace tf::ptx

#endif // TF_LIB_PTX_LAUNCH_ARGUMENTS_H
