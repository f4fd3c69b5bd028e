//===- AssignThreads.cpp - Closing open splits ----------------------------===//

#include "tf/Analysis/TransferSet.h"
#include "tf/Dialect/Attributes.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transforms/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tf {
#define GEN_PASS_DEF_ASSIGNTHREADSPASS
#include "tf/Transforms/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

struct AssignThreads : tf::impl::AssignThreadsPassBase<AssignThreads> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TransferSet> open = TransferSet::collect(
        getOperation(), target,
        [](const CopyDescription &copy) { return copy.hasOpenSplit(); });
    if (failed(open))
      return signalPassFailure();

    std::vector<ShardAttr> splits(open->groupCount());
    auto choose = [&](size_t group, const Transfer &transfer,
                      const Target &gpu) -> llvm::Error {
      llvm::Expected<ShardLayout> split = assignSplit(transfer, gpu);
      if (split)
        splits[group] = ShardAttr::get(&getContext(), *split);
      return split.takeError();
    };
    if (failed(open->forEachGroup(choose)))
      return signalPassFailure();

    for (TransferSet::Site copy : open->copies())
      if (copy.op.assignSplit(splits[copy.group]))
        copy.op->removeDiscardableAttr(TileFerryDialect::kEfficiencyAttrName);
  }
};

} // namespace
