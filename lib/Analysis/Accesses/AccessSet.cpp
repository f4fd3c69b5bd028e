//===- AccessSet.cpp - The figures of upstream's loads and stores ---------===//

#include "tf/Analysis/AccessSet.h"

#include "AccessResult.h"
#include "tf/Analysis/Launches.h"
#include "tf/Analysis/MemoryOps.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Target/LaunchRules.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace tf;
using namespace tf::lanes;

namespace {

/// The constant block or grid that all of `launches` have.
std::optional<LaunchExtents>
agreedExtents(ArrayRef<gpu::LaunchFuncOp> launches,
              gpu::KernelDim3 (gpu::LaunchFuncOp::*operandsOf)()) {
  std::optional<LaunchExtents> agreed;
  for (gpu::LaunchFuncOp launch : launches) {
    gpu::KernelDim3 size = (launch.*operandsOf)();
    auto own = getConstantIntValues({size.x, size.y, size.z});
    if (!own || (agreed && !llvm::equal(agreed->extents, *own)))
      return std::nullopt;
    agreed = LaunchExtents{{(*own)[0], (*own)[1], (*own)[2]}};
  }
  return agreed;
}

/// The memrefs that `op` reads and writes, by its memory effects.
struct AccessedBuffers {
  mlir::Value read, written;
};

AccessedBuffers accessedBuffersOf(Operation *op) {
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  if (!effects ||
      llvm::none_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return {};
  SmallVector<MemoryEffects::EffectInstance, 4> all;
  effects.getEffects(all);
  AccessedBuffers buffers;
  for (const MemoryEffects::EffectInstance &effect : all) {
    Value buffer = effect.getValue();
    if (!buffer || !isa<MemRefType>(buffer.getType()))
      continue;
    if (isa<MemoryEffects::Read>(effect.getEffect()))
      buffers.read = buffer;
    if (isa<MemoryEffects::Write>(effect.getEffect()))
      buffers.written = buffer;
  }
  return buffers;
}

/// Explains an op that moves bytes, but not those of a ranked memref.
std::string whyNotModelled(Operation *op) {
  if (isa<CallOpInterface>(op))
    return "the body of the function that it calls is not in the module";
  if (isa<gpu::BinaryOp>(op))
    return "its kernels are already compiled; give their PTX to tf-explain";
  StringRef dialect = op->getName().getDialectNamespace();
  std::string reason =
      "there is no model of " + op->getName().getStringRef().str();
  if (dialect == "llvm" || dialect == "nvvm")
    reason += "; analyze the kernel before it is lowered, or give its PTX to "
              "tf-explain";
  return reason;
}

/// Explains an access to memory that is neither global nor shared. The text is
/// empty if it is as good as a register: LLVM promotes private memory once
/// loops are unrolled, and constant memory broadcasts.
std::string whyNotRegisters(Value buffer, const LoweredAccess &access) {
  MemorySpace space = memorySpaceOf(bufferOf(buffer));
  if (space != MemorySpace::Private && space != MemorySpace::Constant)
    return "its memory space is not known";
  bool isPrivate = space == MemorySpace::Private;
  auto varies = [&](const AccessPart &part) {
    return part.address->hasThread ||
           (isPrivate && (part.address->origins & (kBlockIndex | kScalar)));
  };
  if (!access.parts.empty() && llvm::none_of(access.parts, varies))
    return "";
  return isPrivate ? "there is no model of local memory, where a private "
                     "buffer with a run-time index lies"
                   : "there is no model of constant memory that lanes read at "
                     "different addresses";
}

using Words = SmallVector<int64_t, 24>;

/// The number of `words` among the distinct ones seen, and whether it is new.
std::pair<size_t, bool> numberOf(llvm::StringMap<size_t> &numbers,
                                 const Words &words, StringRef text = {}) {
  SmallString<256> key(StringRef(reinterpret_cast<const char *>(words.data()),
                                 words.size_in_bytes()));
  key += text;
  auto [entry, isNew] = numbers.try_emplace(key, numbers.size());
  return {entry->second, isNew};
}

/// Equal parts are costed once, and equal accesses share a result.
class AccessCollector {
public:
  AccessCollector(Operation *root, StringRef targetSpelling,
                  std::optional<LaunchExtents> defaultBlock)
      : root(root), targetSpelling(targetSpelling), defaultBlock(defaultBlock) {
  }

  LogicalResult collect() {
    DenseMap<Operation *, GpuCode> code = findGpuCode(root);
    WalkResult walk = root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!code.contains(op) && !isa<gpu::BinaryOp>(op))
        return WalkResult::advance();
      return failed(collectKernel(op, code.lookup(op) == GpuCode::Kernel))
                 ? WalkResult::interrupt()
                 : WalkResult::skip();
    });
    return failure(walk.wasInterrupted());
  }

  AccessSet finish(bool withCauses) && {
    std::vector<CostBounds> partBounds(parts.size());
    parallelFor(root->getContext(), 0, parts.size(),
                [&](size_t part) { partBounds[part] = boundsOf(parts[part]); });
    std::vector<uint8_t> mayIdle(groups.size());
    parallelFor(root->getContext(), 0, groups.size(), [&](size_t group) {
      auto own = llvm::map_to_vector(
          groups[group].parts,
          [&](size_t part) -> const CostBounds * { return &partBounds[part]; });
      AccessResult result = resultOf(groups[group].access, own, withCauses);
      set.groups[group].result = std::move(result.transfer);
      mayIdle[group] = result.mayIdle;
    });
    for (AccessSet::Site &access : set.accesses)
      if (mayIdle[access.group])
        access.executionsPerLaunch.reset();
    return std::move(set);
  }

private:
  struct Group {
    LoweredAccess access;
    SmallVector<size_t, 2> parts;
  };

  LogicalResult collectKernel(Operation *kernel, bool isKernel) {
    SmallVector<AccessSet::Site> found;
    kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto [read, written] = accessedBuffersOf(op);
      if (!isa<TransferOpInterface>(op) &&
          (read || written || isa<gpu::BinaryOp>(op) || movesBytes(op)))
        found.push_back({op, 0, read, written});
    });
    if (found.empty())
      return success();
    llvm::Expected<const Target &> target = targetOf(kernel, targetSpelling);
    if (!target)
      return emitError(kernel->getLoc(), llvm::toString(target.takeError()));

    LaunchShape launch = launchOf(kernel, isKernel);
    std::string reason = checkBlock(kernel, launch.block, *target);
    // With no block, it still tells the memory spaces.
    LaunchExtents block =
        reason.empty() ? *launch.block : LaunchExtents{{1, 1, 1}};
    ValueAnalysis analysis(kernel);
    SymbolicValues values(pool, analysis, kernel, {block, launch.grid},
                          isKernel);
    auto isModelled = [&](Value buffer) {
      return buffer && values.viewOf(buffer).isModelled();
    };
    for (AccessSet::Site &access : found) {
      Value buffer = access.read ? access.read : access.written;
      if (!buffer) {
        access.group = groupOf({.reason = whyNotModelled(access.op)}, *target);
      } else if (!isModelled(access.read) && !isModelled(access.written)) {
        std::string own = whyNotRegisters(
            buffer,
            lowerAccess(access.op, values, pool,
                        {.target = &*target, .threads = int(block.count())}));
        if (own.empty())
          continue;
        access.group = groupOf({.reason = own}, *target);
      } else if (!reason.empty()) {
        access.group = groupOf({.reason = reason}, *target);
      } else {
        ExecutionScope scope = values.scopeOf(access.op->getBlock());
        AccessPart common{.target = &*target,
                          .threads = int(block.count()),
                          .guards = std::move(scope.guards)};
        access.group =
            groupOf(lowerAccess(access.op, values, pool, common), *target);
        access.staticTrips = scope.trips.staticTrips;
        access.executionsPerLaunch = scope.trips.timesGrid(launch.grid);
      }
      set.accesses.push_back(access);
    }
    return success();
  }

  static std::string checkBlock(Operation *kernel,
                                std::optional<LaunchExtents> block,
                                const Target &target) {
    if (!block && isa<gpu::LaunchOp>(kernel))
      return "the launch's block size is no constant; give it to the pass, as "
             "in block=256,1,1";
    if (!block)
      return "the block size is not known; state it, as in known_block_size = "
             "array<i32: 256, 1, 1>, or give the pass block=256,1,1";
    return llvm::toString(verifyBlockShape(block->extents, target));
  }

  /// What the kernel states, or else what all of its launches agree on.
  LaunchShape launchOf(Operation *kernel, bool isKernel) {
    LaunchShape launch{blockSizeOf(kernel), gridSizeOf(kernel)};
    // A function that is no kernel runs as often as it is called.
    if (!isKernel)
      launch.grid.reset();
    if (!launch.block || !launch.grid) {
      if (!launches)
        launches = findLaunches(root);
      ArrayRef<gpu::LaunchFuncOp> own = (*launches)[kernel];
      if (!launch.block)
        launch.block =
            agreedExtents(own, &gpu::LaunchFuncOp::getBlockSizeOperandValues);
      if (!launch.grid)
        launch.grid =
            agreedExtents(own, &gpu::LaunchFuncOp::getGridSizeOperandValues);
    }
    if (!launch.block)
      launch.block = defaultBlock;
    return launch;
  }

  size_t numberOfPart(const AccessPart &part) {
    Words words = {intptr_t(part.target),
                   part.threads,
                   int(part.traffic),
                   int(part.operation),
                   intptr_t(part.address),
                   part.alignBytes,
                   intptr_t(part.sourceBytes),
                   intptr_t(part.otherSide),
                   part.bypassesL1,
                   part.blockMayIdle,
                   part.lanesMayIdle,
                   int64_t(part.guards.size())};
    for (Expr guard : part.guards)
      words.push_back(intptr_t(guard));
    for (auto [offsetBytes, widthBytes] : part.pieces)
      words.append({offsetBytes, widthBytes});
    auto [number, isNew] = numberOf(partNumbers, words);
    if (isNew)
      parts.push_back(part);
    return number;
  }

  size_t groupOf(LoweredAccess access, const Target &target) {
    Words words = {intptr_t(&target),           int(access.limit),
                   access.otherWidthBytes,      access.infersAlignment,
                   access.dependsOnPipeline,    access.walksArray,
                   int64_t(access.parts.size())};
    SmallVector<size_t, 2> numbers;
    for (AccessPart &part : access.parts) {
      part = canonicalize(pool, std::move(part));
      numbers.push_back(numberOfPart(part));
    }
    llvm::append_range(words, numbers);
    auto [number, isNew] = numberOf(groupNumbers, words, access.reason);
    if (isNew) {
      groups.push_back({std::move(access), std::move(numbers)});
      set.groups.push_back({&target});
    }
    return number;
  }

  Operation *root;
  StringRef targetSpelling;
  std::optional<LaunchExtents> defaultBlock;
  std::optional<KernelLaunches> launches;
  ExpressionPool pool;
  llvm::StringMap<size_t> partNumbers, groupNumbers;
  std::vector<AccessPart> parts;
  std::vector<Group> groups;
  AccessSet set;
};

} // namespace

FailureOr<AccessSet>
AccessSet::analyze(Operation *root, StringRef targetSpelling, bool withCauses,
                   std::optional<LaunchExtents> defaultBlock) {
  AccessCollector collector(root, targetSpelling, defaultBlock);
  if (failed(collector.collect()))
    return failure();
  return std::move(collector).finish(withCauses);
}
