//===- Exchange.cpp - Choosing the route between two register layouts -----===//

#include "ExchangeRoutes.h"

#include "tf/Layout/Notation.h"
#include "tf/Model/Cost.h"
#include "tf/Support/Error.h"

#include "tf/Transfer/Atom.h"
#include "llvm/ADT/Sequence.h"

using namespace tf;

namespace {

// In costOf's units, for each warp. A shuffle takes a wavefront of shared
// memory's crossbar, while the four schedulers each issue a select.
constexpr int64_t kSelectsPerShuffle = 4;

Exchange withinWarps(WarpExchange route, int elementBits, int64_t warps) {
  int64_t selects = 0;
  for (const WarpExchange::Shuffle &shuffle : route.shuffles)
    selects += std::ssize(shuffle.sent) - 1;
  for (const WarpExchange::Delivery &delivery : route.deliveries)
    selects += std::max<int64_t>(std::ssize(delivery.received) - 1, 0);
  int64_t times = warps * llvm::divideCeil(elementBits, kRegisterBits);
  int64_t shuffles = times * std::ssize(route.shuffles);
  return {elementBits,
          std::move(route),
          {shuffles ? "shuffles" : "registers", shuffles},
          shuffles + times * selects / kSelectsPerShuffle};
}

std::string instructionOf(const Exchange &exchange) {
  if (const auto *shared = std::get_if<SharedExchange>(&exchange.route))
    return shared->store.paths.front().instruction() + " + " +
           shared->load.paths.front().instruction();
  return exchange.figures.shuffles ? "shfl" : "register moves";
}

llvm::Error verifyShards(const Transfer &transfer) {
  const ShardLayout &from = transfer.source.shard,
                    &to = transfer.destination.shard;
  if (transfer.via != Via::Auto || transfer.widthBytes)
    return makeError("a copy between registers takes its cheapest route, and "
                     "cannot be pinned to an instruction or a width");
  if (from.threads() != to.threads())
    return makeError("the source spans {0} threads, but the destination {1}",
                     from.threads(), to.threads());
  if (from != to && (from.blocks() > 1 || to.blocks() > 1))
    return makeError("registers are exchanged within one block, but {0} spans "
                     "several; take each block's window first",
                     toString(from.blocks() > 1 ? from : to));
  return llvm::Error::success();
}

} // namespace

Holdings::Holdings(const Shape &shape, const Operand &registers)
    : threads(registers.shard.threads()), values(registers.shard.values(shape)),
      shape(shape), shard(registers.shard) {
  std::optional<Geometry> geometry =
      llvm::expectedToOptional(Geometry::of({shape, registers, registers}));
  if (!geometry || !geometry->steps || shard.view ||
      llvm::any_of(llvm::seq(shape.size()),
                   [&](size_t mode) { return geometry->overhangs(mode); }))
    return;
  auto indexOf = [&](const Step &step) {
    int64_t index = 0;
    for (auto [delta, extent] : llvm::reverse(llvm::zip(step.delta, shape)))
      index = index * extent + delta;
    return index;
  };
  ofThread = Geometry::tabulate(geometry->steps->thread, indexOf);
  ofValue = Geometry::tabulate(geometry->steps->value, indexOf);
}

int64_t Holdings::at(int64_t thread, int64_t value) const {
  if (thread >= threads)
    return kNothing;
  if (!ofThread.empty())
    return ofThread[thread] + ofValue[value];
  return shard.indexOf(shape, thread, value).value_or(kNothing);
}

llvm::Expected<Exchange> tf::planExchange(const Transfer &transfer,
                                          const Target &target) {
  if (llvm::Error error = verifyShards(transfer))
    return error;
  int bits =
      std::min(transfer.source.elementBits, transfer.destination.elementBits);
  ByRole<Holdings> holdings{Holdings(transfer.shape, transfer.source),
                            Holdings(transfer.shape, transfer.destination)};
  int64_t warps = llvm::divideCeil(holdings.source.threads, kWarpLanes);

  std::optional<Exchange> best;
  for (WarpExchange &route : planWithinWarps(holdings, bits))
    if (Exchange each = withinWarps(std::move(route), bits, warps);
        !best || each.cost < best->cost)
      best = std::move(each);

  int64_t barriers =
      SharedExchange::kBarriers * barrierCost(holdings.source.threads);
  int64_t fewestWavefronts =
      2 * sizeOf(transfer.shape) * bits / 8 / target.wavefrontBytes();
  if (best && best->cost <= barriers + fewestWavefronts)
    return std::move(*best);
  llvm::Expected<SharedExchange> shared =
      planThroughShared(transfer, target, bits);
  if (!shared) {
    if (!best)
      return shared.takeError();
    llvm::consumeError(shared.takeError());
    return std::move(*best);
  }
  int64_t cost = barriers + costOf(shared->figures);
  if (best && best->cost <= cost)
    return std::move(*best);
  ExchangeFigures figures{"shared", 0, SharedExchange::kBarriers,
                          shared->scratchBytes};
  return Exchange{bits, std::move(*shared), figures, cost};
}

namespace {

struct ExchangeAtom : Atom {
  ExchangeAtom() : Atom({.takesSplit = false}) {}

  llvm::Expected<TransferResult> analyze(const Transfer &transfer,
                                         const Target &target,
                                         AnalysisOptions) const override {
    llvm::Expected<Exchange> exchange = planExchange(transfer, target);
    if (!exchange)
      return exchange.takeError();
    TransferResult result;
    result.instruction = instructionOf(*exchange);
    result.exchange = exchange->figures;
    result.efficiency = Exact();
    if (const auto *shared = std::get_if<SharedExchange>(&exchange->route)) {
      result.efficiency = Exact{shared->figures};
      result.notes.push_back("the scratch layout is " +
                             toString(shared->scratch().layout));
    }
    return result;
  }
};

} // namespace

const Atom &tf::atomForExchange() {
  static const ExchangeAtom atom;
  return atom;
}
