//===- Analyze.cpp - The report on a copy by a vector atom ----------------===//

#include "tf/Transfer/Analyze.h"

#include "Atoms/VectorAtom.h"
#include "OpenBound.h"
#include "Search/SplitSearch.h"
#include "Verdict.h"
#include "WidthCause.h"
#include "tf/Model/Causes.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/Tma.h"

using namespace tf;

namespace {

constexpr int64_t kPictureRows = 128, kPictureColumns = 256;

TilePicture drawTile(const Shape &shape, const ShardLayout &shard) {
  TilePicture picture{shape[0], llvm::product_of(shape) / shape[0]};
  picture.shownRows = std::min(picture.rows, kPictureRows);
  picture.shownColumns = std::min(
      picture.columns, kPictureRows * kPictureColumns / picture.shownRows);
  picture.thread.assign(picture.shownRows * picture.shownColumns, -1);
  int64_t values = shard.values(shape);
  for (int64_t thread = shard.threads() - 1; thread >= 0; --thread) {
    for (int64_t value = 0; value < values; ++value) {
      std::optional<int64_t> index = shard.indexOf(shape, thread, value);
      int64_t row = index.value_or(0) % shape[0],
              column = index.value_or(0) / shape[0];
      if (index && row < picture.shownRows && column < picture.shownColumns)
        picture.thread[row * picture.shownColumns + column] = thread;
    }
  }
  return picture;
}

bool isOneScalarForEachWarp(const Plan &plan, const TransferResult &result) {
  int64_t warps = llvm::divideCeilSigned(
      plan.paths.front().transfer.shard()->threads(), kWarpLanes);
  return movesOneScalar(result) &&
         llvm::all_of(judgedFigures(result.efficiency)->sides,
                      [&](const auto &side) {
                        return !side || side->total.requests <= warps;
                      });
}

std::vector<Cause> findCauses(const Plan &plan, const Target &target,
                              const TransferResult &result, bool open) {
  const Figures &figures = *leadingFigures(result.efficiency);
  const auto *bound = std::get_if<Bound>(&result.efficiency);
  std::vector<Cause> causes;
  std::optional<std::string> best = explainWidth(plan.paths.front(), target);
  bool couldBeWider = !isOneScalarForEachWarp(plan, result);
  if (best && couldBeWider)
    causes.push_back({Cause::Figure::Width, *best});
  if (plan.paths.size() > 1 && couldBeWider)
    if (auto worst = explainWidth(plan.paths.back(), target);
        worst && worst != best)
      causes.push_back({Cause::Figure::Width, "at worst, " + *worst});

  llvm::SmallVector<const SampleRequest *, 2> samples(
      llvm::make_pointer_range(result.samples));
  if (samples.size() == 2 && wastedBytes(target, samples[1]->counts) >
                                 wastedBytes(target, samples[0]->counts))
    std::swap(samples[0], samples[1]);
  for (const SampleRequest *sample : samples) {
    std::optional<Cause> cause = explainRequest(target, *sample);
    if (!cause)
      continue;
    const std::optional<SideFigures> &side = figures[sample->traffic];
    bool always = side && wastedBytes(target, side->total) > 0;
    if (bound && !bound->runTimeValues.empty() && !always)
      cause->text = "at worst, " + cause->text;
    if (open)
      cause->text = "with TileFerry's split, " + cause->text;
    causes.push_back(std::move(*cause));
  }
  // A narrow width matters less than the waste that it may not even cause.
  if (figures.widthBytes() * 2 >= target.widestSharedBytes)
    std::ranges::rotate(causes, llvm::find_if(causes, [](const Cause &cause) {
                          return cause.figure != Cause::Figure::Width;
                        }));
  return causes;
}

Efficiency classify(const Transfer &transfer, const Target &target,
                    PlanFigures figures, const FoundSplit *found,
                    bool withVerdict) {
  bool varies = figures.best != figures.worst || transfer.hasRunTimeExtent() ||
                transfer.source.hasPickedRows ||
                transfer.destination.hasPickedRows;
  if (found)
    figures.best = found->bound;
  if (Figures unused = figures.best; withVerdict)
    addVerdicts(transfer, target, figures.best,
                found && !varies ? unused : figures.worst);
  if (!found) {
    std::optional<bool> &atBest = figures.best.contiguousAndConflictFree;
    const std::optional<bool> &atWorst =
        figures.worst.contiguousAndConflictFree;
    if (!varies && !atWorst)
      atBest.reset();
    if (!varies && (!atBest || atBest == atWorst))
      return Exact{figures.best};
    varies = true;
  }
  Bound bound{figures.best};
  if (found) {
    bound.openSplit = true;
    bound.attainedByOneSplit = found->attainsBound;
    // The bound on cp.async also covers splits that no compiler writes, such as
    // diagonals. Alone, it would hide what every usual split costs.
    if (figures.worst[Traffic::AsyncSharedStore] &&
        figures.worst.conflictFactor() > figures.best.conflictFactor())
      bound.worst = figures.worst;
  }
  if (varies) {
    bound.worst = figures.worst;
    bound.runTimeValues = describeRunTimeValues(transfer, target);
  }
  return bound;
}

bool widthsDiffer(const Figures &figures) {
  return llvm::any_of(figures.sides, [&](const auto &side) {
    return side && side->widthBytes != figures.widthBytes();
  });
}

/// What the user's own compiler might emit instead: each instruction at its
/// widest, and plain accesses at every narrower width.
std::vector<Alternative> findAlternatives(const Transfer &transfer,
                                          const Target &target,
                                          const Efficiency &chosen) {
  std::vector<Alternative> alternatives;
  auto isNew = [&](const Figures &figures) {
    return figures != *leadingFigures(chosen) &&
           llvm::none_of(alternatives, [&](const Alternative &known) {
             return figures == *leadingFigures(known.efficiency);
           });
  };
  // Plain accesses come last, as they have the most widths.
  auto atoms = llvm::to_vector(vectorAtoms());
  llvm::erase(atoms, Via::LoadStore);
  atoms.push_back(Via::LoadStore);
  for (Via via : atoms) {
    if (!vectorAtomOf(via).isWrittenByCompilers())
      continue;
    if (transfer.via != Via::Auto && transfer.via != via)
      continue;
    Transfer other = transfer;
    other.via = via;
    do {
      // A width that alignment rules out leaves the narrower ones legal.
      int width = other.widthBytes;
      if (auto result = llvm::expectedToOptional(
              analyzeTransfer(other, target, {.causes = false}))) {
        const Figures &figures = *leadingFigures(result->efficiency);
        width = figures.widthBytes();
        // We widen each side on its own, where most compilers give both one.
        if (!other.widthBytes && !transfer.converts && widthsDiffer(figures)) {
          other.widthBytes = width;
          continue;
        }
        if (isNew(figures))
          alternatives.push_back(
              {viaName(via).str(), width, result->efficiency});
      }
      other.widthBytes = width / 2;
    } while (!transfer.widthBytes && other.widthBytes &&
             (via == Via::LoadStore || transfer.via != Via::Auto));
  }
  return alternatives;
}

} // namespace

llvm::Expected<TransferResult>
VectorAtom::analyze(const Transfer &transfer, const Target &target,
                    AnalysisOptions options) const {
  TransferResult result;
  std::optional<FoundSplit> found;
  Plan own;
  if (llvm::Error error = transfer.shard()
                              ? planTransfer(transfer, target).moveInto(own)
                              : searchSplits(transfer, target).moveInto(found))
    return error;
  if (found)
    tf::tightenBound(*found, transfer, target);
  const Plan &plan = found ? found->plan : own;
  PlanFigures figures = figuresOf(plan, target, options.causes);
  result.instruction = plan.paths.front().instruction();
  result.samples = std::move(figures.samples);
  if (int width = figures.best.widthBytes();
      options.causes && found && width < found->bound.widthBytes())
    result.notes.push_back(
        llvm::formatv("part of the tile allows {0} B a lane, but TileFerry's "
                      "split moves {1} B",
                      found->bound.widthBytes(), width));
  result.efficiency = classify(transfer, target, std::move(figures),
                               found ? &*found : nullptr, options.verdict);

  if (options.causes)
    result.causes = findCauses(plan, target, result, found.has_value());
  if (options.causes)
    result.tma = judgeTma(transfer, target);
  if (options.picture)
    result.picture =
        drawTile(transfer.shape, found ? found->split : *transfer.shard());
  if (options.alternatives) {
    result.alternatives = findAlternatives(transfer, target, result.efficiency);
    result.choiceLeftToUs = !result.alternatives.empty();
  }
  return result;
}
