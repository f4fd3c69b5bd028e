//===- Explained.h - Explains small kernels for tests ---------------------===//

#ifndef TF_TEST_PTX_EXPLAINED_H
#define TF_TEST_PTX_EXPLAINED_H

#include "Kernels.h"
#include "tf/Model/Totals.h"
#include "tf/PTX/Explain.h"

namespace tf::ptx::test {

class Explained : public testing::Test {
protected:
  /// The error's message, or "". Sets `explanation` and `totals`.
  std::string explainModule(llvm::StringRef ptx) {
    if (llvm::Error error =
            explainText(ptx, "k.ptx", options).moveInto(explanation))
      return llvm::toString(std::move(error));
    totals = sumTotals(explanation.result);
    return "";
  }
  void explain(const llvm::Twine &body) {
    EXPECT_EQ(explainModule(kernelAround(body.str())), "") << body.str();
  }

  const Counts &total(Traffic traffic) const { return totals.leading[traffic]; }
  /// Of each transfer: "exact estimate".
  std::string kinds() const {
    return llvm::join(llvm::map_range(explanation.result.transfers,
                                      [](const TransferResult &transfer) {
                                        return kindName(
                                            kindOf(transfer.efficiency));
                                      }),
                      " ");
  }

  ExplainOptions options{
      .grid = Dim3(), .block = Dim3{32}, .arguments = "ptr,ptr"};
  Explanation explanation;
  Totals totals;
};

} // namespace tf::ptx::test

#endif // TF_TEST_PTX_EXPLAINED_H
