//===- Explain.h - From copies to a Result --------------------------------===//

#ifndef TF_EXPLAIN_EXPLAIN_H
#define TF_EXPLAIN_EXPLAIN_H

#include "tf/Explain/Copy.h"

namespace tf {

/// An error at a place in a file.
class LocatedError : public llvm::ErrorInfo<LocatedError> {
public:
  static char ID;

  LocatedError(SourceLocation location, std::string text)
      : location(std::move(location)), text(std::move(text)) {}
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  SourceLocation location;
  std::string text;
};

/// Analyzes copies that their author's own compiler will emit, so the result
/// lists the alternatives to whatever they leave open.
llvm::Expected<Result> explainCopies(llvm::ArrayRef<Copy> copies,
                                     const Target &target,
                                     bool tilePictures = false);

/// Fills the repairs of what explainCopies gave for `copies`.
void addRepairs(llvm::ArrayRef<Copy> copies, Result &result);

} // namespace tf

#endif // TF_EXPLAIN_EXPLAIN_H
