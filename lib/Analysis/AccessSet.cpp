//===- AccessSet.cpp - The figures of upstream's loads and stores ---------===//

#include "tf/Analysis/AccessSet.h"

#include "AccessResult.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Target/LaunchRules.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tf;
using namespace tf::lanes;

namespace {

/// What all launches of a kernel agree on.
struct Launch {
  std::optional<LaunchExtents> block, grid;
};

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
class Collector {
public:
  Collector(Operation *root, StringRef targetSpelling)
      : root(root), targetSpelling(targetSpelling) {}

  LogicalResult collect() {
    WalkResult walk = root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<gpu::LaunchOp>(op) &&
          !(isa<FunctionOpInterface>(op) &&
            isa_and_present<gpu::GPUModuleOp>(op->getParentOp())))
        return WalkResult::advance();
      return failed(collectKernel(op)) ? WalkResult::interrupt()
                                       : WalkResult::skip();
    });
    return failure(walk.wasInterrupted());
  }

  AccessSet finish(bool withCauses) && {
    std::vector<Spread> spreads(parts.size());
    parallelFor(root->getContext(), 0, parts.size(),
                [&](size_t part) { spreads[part] = spreadOf(parts[part]); });
    std::vector<uint8_t> mayIdle(groups.size());
    parallelFor(root->getContext(), 0, groups.size(), [&](size_t group) {
      auto own = llvm::map_to_vector(
          groups[group].parts,
          [&](size_t part) -> const Spread * { return &spreads[part]; });
      AccessResult result = resultOf(groups[group].access, own, withCauses);
      set.groups[group].result = std::move(result.transfer);
      mayIdle[group] = result.mayIdle;
    });
    for (AccessSet::Access &access : set.accesses)
      if (mayIdle[access.group])
        access.executionsPerLaunch.reset();
    return std::move(set);
  }

private:
  struct Group {
    lanes::Access access;
    SmallVector<size_t, 2> parts;
  };

  LogicalResult collectKernel(Operation *kernel) {
    SmallVector<AccessSet::Access> found;
    kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto [read, written] = accessedBuffersOf(op);
      if ((read || written) && !isa<TransferOpInterface>(op))
        found.push_back({op, 0, read, written});
    });
    if (found.empty())
      return success();
    llvm::Expected<const Target &> target = targetOf(kernel, targetSpelling);
    if (!target)
      return emitError(kernel->getLoc(), llvm::toString(target.takeError()));

    Launch launch = launchOf(kernel);
    std::string reason = checkBlock(kernel, launch.block, *target);
    // With no block, it still tells the memory spaces.
    LaunchExtents block =
        reason.empty() ? *launch.block : LaunchExtents{{1, 1, 1}};
    KernelValues values(pool, kernel, block, launch.grid);
    auto isReported = [&](Value buffer) {
      return buffer &&
             values.viewOf(buffer).memory != MemRefView::Memory::Other;
    };
    for (AccessSet::Access &access : found) {
      if (!isReported(access.read) && !isReported(access.written))
        continue;
      if (!reason.empty()) {
        access.group = groupOf({.reason = reason}, *target);
      } else {
        Scope scope = values.scopeOf(access.op->getBlock());
        AccessPart common{.target = &*target,
                          .threads = int(block.count()),
                          .guards = std::move(scope.guards)};
        access.group =
            groupOf(accessOf(access.op, values, pool, common), *target);
        access.staticTrips = scope.staticTrips;
        if (scope.isComplete && launch.grid &&
            launch.grid->count() != INT64_MAX)
          access.executionsPerLaunch =
              llvm::checkedMul(scope.staticTrips, launch.grid->count());
      }
      set.accesses.push_back(access);
    }
    return success();
  }

  static std::string checkBlock(Operation *kernel,
                                std::optional<LaunchExtents> block,
                                const Target &target) {
    if (!block && isa<gpu::LaunchOp>(kernel))
      return "the launch's block size is no constant";
    if (!block)
      return "the block size is not known; state it, as in known_block_size = "
             "array<i32: 256, 1, 1>";
    return llvm::toString(verifyBlockShape(block->extents, target));
  }

  Launch launchOf(Operation *kernel) {
    Launch stated{blockSizeOf(kernel), gridSizeOf(kernel)};
    if (isa<gpu::LaunchOp>(kernel))
      return stated;
    // A function that is no kernel runs as often as it is called.
    if (!kernel->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
      return {stated.block};
    if (stated.block && stated.grid)
      return stated;
    if (!launches)
      findLaunches();
    Launch seen =
        launches->lookup({SymbolTable::getSymbolName(kernel->getParentOp()),
                          SymbolTable::getSymbolName(kernel)});
    return {stated.block ? stated.block : seen.block,
            stated.grid ? stated.grid : seen.grid};
  }

  void findLaunches() {
    launches.emplace();
    root->walk([&](gpu::LaunchFuncOp op) {
      auto extentsOf =
          [](gpu::KernelDim3 size) -> std::optional<LaunchExtents> {
        if (auto known = getConstantIntValues({size.x, size.y, size.z}))
          return LaunchExtents{{(*known)[0], (*known)[1], (*known)[2]}};
        return std::nullopt;
      };
      Launch own{extentsOf(op.getBlockSizeOperandValues()),
                 extentsOf(op.getGridSizeOperandValues())};
      Launch &all =
          launches
              ->try_emplace({op.getKernelModuleName(), op.getKernelName()}, own)
              .first->second;
      for (auto field : {&Launch::block, &Launch::grid})
        if (all.*field &&
            (!(own.*field) || (all.*field)->extents != (own.*field)->extents))
          (all.*field).reset();
    });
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

  size_t groupOf(lanes::Access access, const Target &target) {
    Words words = {intptr_t(&target), int(access.limit), access.otherWidthBytes,
                   access.infersAlignment, int64_t(access.parts.size())};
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
  std::optional<DenseMap<std::pair<StringAttr, StringAttr>, Launch>> launches;
  ExpressionPool pool;
  llvm::StringMap<size_t> partNumbers, groupNumbers;
  std::vector<AccessPart> parts;
  std::vector<Group> groups;
  AccessSet set;
};

} // namespace

FailureOr<AccessSet>
AccessSet::analyze(Operation *root, StringRef targetSpelling, bool withCauses) {
  Collector collector(root, targetSpelling);
  if (failed(collector.collect()))
    return failure();
  return std::move(collector).finish(withCauses);
}
