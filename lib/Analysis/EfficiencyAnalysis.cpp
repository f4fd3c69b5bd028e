//===- EfficiencyAnalysis.cpp - The figures of every copy -----------------===//

#include "tf/Analysis/EfficiencyAnalysis.h"

#include "tf/Analysis/Surroundings.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tf;

FailureOr<EfficiencyAnalysis> EfficiencyAnalysis::run(Operation *root,
                                                      StringRef targetSpelling,
                                                      AnalysisOptions options) {
  FailureOr<TransferSet> set = TransferSet::collect(root, targetSpelling);
  if (failed(set))
    return failure();
  EfficiencyAnalysis analysis;
  analysis.set = std::move(*set);
  analysis.targetSpelling = targetSpelling;
  analysis.root = root;
  analysis.groupResults.resize(analysis.set.groupCount());
  analysis.groupAttributes.resize(analysis.set.groupCount());
  auto analyze = [&](size_t group, const Transfer &transfer,
                     const Target &target) -> llvm::Error {
    TransferResult &result = analysis.groupResults[group];
    if (llvm::Error error =
            analyzeTransfer(transfer, target, options).moveInto(result))
      return error;
    analysis.groupAttributes[group] =
        toAttribute(root->getContext(), result.efficiency, target);
    return llvm::Error::success();
  };
  if (failed(analysis.set.forEachGroup(analyze)))
    return failure();
  return analysis;
}

static std::string describe(const CopyDescription &copy) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << shapeToString(copy.shape) << ' ' << copy.source.elementType;
  if (copy.source.elementType != copy.destination.elementType)
    os << " to " << copy.destination.elementType;
  os << ", " << copy.source.space << " to " << copy.destination.space;
  return text;
}

static void fillFromIR(TransferResult &result, TransferOpInterface op,
                       BufferNames &buffers) {
  CopyDescription copy = op.describeTransfer();
  auto bufferName = [&](const CopySide &side) {
    return side.space == TileSpace::Register ? "" : buffers.nameOf(side.value);
  };
  result.location = sourceLocationOf(op.getLoc());
  result.kernel = kernelNameOf(op);
  result.name = copy.name;
  result.sourceBuffer = bufferName(copy.source);
  result.destinationBuffer = bufferName(copy.destination);
  result.description = describe(copy);
  result.staticTrips = tripCountOf(op).staticTrips;
  result.executionsPerLaunch = executionsPerLaunch(op);
}

llvm::Expected<Result> EfficiencyAnalysis::toResult() const {
  Operation *first = root;
  if (!copies().empty())
    first = copies().front().op;
  else
    root->walk([&](gpu::GPUModuleOp module) {
      first = module;
      return WalkResult::interrupt();
    });
  llvm::Expected<const Target &> target = targetOf(first, targetSpelling);
  if (!target)
    return target.takeError();
  Result result{&*target};
  if (targetSpelling.empty() && declaredChipsOf(first).empty())
    result.notes.push_back("no target is named, so " + target->name +
                           " is assumed");
  BufferNames buffers;
  result.transfers.reserve(copies().size());
  for (const TransferSet::Copy &copy : copies()) {
    if (copy.target != result.target)
      return makeError("a report is for one target, but the modules have {0} "
                       "and {1}; pick one with target=",
                       target->name, copy.target->name);
    fillFromIR(result.transfers.emplace_back(resultOf(copy)), copy.op, buffers);
  }
  return result;
}
