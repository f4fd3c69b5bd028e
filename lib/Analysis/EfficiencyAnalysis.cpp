//===- EfficiencyAnalysis.cpp - The figures of every copy -----------------===//

#include "tf/Analysis/EfficiencyAnalysis.h"

#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/ValueAnalysis.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace tf;

LogicalResult EfficiencyAnalysis::addCopies(AnalysisOptions options) {
  FailureOr<TransferSet> set = TransferSet::collect(root, targetSpelling);
  if (failed(set))
    return failure();
  for (const TransferSet::Site &copy : set->copies())
    all.push_back({copy.op, copy.group});
  groups.resize(set->groupCount());
  return set->forEachGroup(
      [&](size_t group, const Transfer &transfer, const Target &target) {
        groups[group].target = &target;
        return analyzeTransfer(transfer, target, options)
            .moveInto(groups[group].result);
      });
}

LogicalResult
EfficiencyAnalysis::addAccesses(AnalysisOptions options,
                                std::optional<LaunchExtents> defaultBlock) {
  FailureOr<AccessSet> set =
      AccessSet::analyze(root, targetSpelling, options.causes, defaultBlock);
  if (failed(set))
    return failure();
  size_t copies = all.size();
  accesses = std::move(set->accesses);
  for (auto [index, access] : llvm::enumerate(accesses))
    all.push_back({access.op, groups.size() + access.group, index});
  llvm::move(set->groups, std::back_inserter(groups));
  if (!copies || accesses.empty())
    return success();

  std::vector<Entry> unmerged = std::exchange(all, {});
  ArrayRef<Entry> lists[] = {ArrayRef(unmerged).take_front(copies),
                             ArrayRef(unmerged).drop_front(copies)};
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (ArrayRef<Entry> &list : lists)
      if (!list.empty() && list.front().op == op)
        all.push_back(list.consume_front());
  });
  return success();
}

FailureOr<EfficiencyAnalysis>
EfficiencyAnalysis::run(Operation *root, StringRef targetSpelling,
                        AnalysisOptions options,
                        std::optional<LaunchExtents> defaultBlock) {
  EfficiencyAnalysis analysis;
  analysis.targetSpelling = targetSpelling;
  analysis.root = root;
  if (failed(analysis.addCopies(options)) ||
      failed(analysis.addAccesses(options, defaultBlock)))
    return failure();
  analysis.groupAttributes.resize(analysis.groups.size());
  parallelFor(root->getContext(), 0, analysis.groups.size(), [&](size_t index) {
    const auto &[target, result] = analysis.groups[index];
    analysis.groupAttributes[index] =
        toAttribute(root->getContext(), result.efficiency, *target);
  });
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
                       BufferNames &buffers, const ValueAnalysis &values) {
  CopyDescription copy = op.describeTransfer();
  auto bufferName = [&](const CopySide &side) {
    return side.space == TileSpace::Register ? "" : buffers.nameOf(side.value);
  };
  result.name = copy.name;
  result.sourceBuffer = bufferName(copy.source);
  result.destinationBuffer = bufferName(copy.destination);
  result.description = describe(copy);
  result.staticTrips = values.tripCountOf(op).staticTrips;
  result.executionsPerLaunch = values.executionsPerLaunch(op);
}

static void fillFromIR(TransferResult &result, const AccessSet::Site &access,
                       BufferNames &buffers) {
  result.sourceBuffer = buffers.nameOf(access.read);
  result.destinationBuffer = buffers.nameOf(access.written);
  result.description = access.op->getName().getStringRef();
  result.staticTrips = access.staticTrips;
  result.executionsPerLaunch = access.executionsPerLaunch;
}

llvm::Expected<Result> EfficiencyAnalysis::toResult() const {
  Operation *first = root;
  if (!all.empty())
    first = all.front().op;
  else
    root->walk([&](gpu::GPUModuleOp module) {
      first = module;
      return WalkResult::interrupt();
    });
  llvm::Expected<const Target &> target = tf::targetOf(first, targetSpelling);
  if (!target)
    return target.takeError();
  Result result{&*target};
  if (targetSpelling.empty() && declaredChipsOf(first).empty())
    result.notes.push_back("no target is named, so " + target->name +
                           " is assumed");
  BufferNames buffers;
  ValueAnalysis values(root);
  result.transfers.reserve(all.size());
  for (const Entry &entry : all) {
    if (&targetOf(entry) != result.target)
      return makeError("a report is for one target, but the modules have {0} "
                       "and {1}; pick one with target=",
                       target->name, targetOf(entry).name);
    TransferResult &transfer = result.transfers.emplace_back(resultOf(entry));
    transfer.location = sourceLocationOf(entry.op->getLoc());
    transfer.kernel = kernelNameOf(entry.op);
    if (entry.access)
      fillFromIR(transfer, accesses[*entry.access], buffers);
    else
      fillFromIR(transfer, cast<TransferOpInterface>(entry.op), buffers,
                 values);
  }
  return result;
}
