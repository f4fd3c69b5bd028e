//===- Routes.cpp - Exchanges that spare a fixed register layout ----------===//

#include "Regrouping.h"
#include "Weighing.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/Plan.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using llvm::formatv;

namespace {

int64_t registersOf(const Operand &operand, const Shape &shape) {
  return llvm::divideCeilSigned(
      operand.shard.values(shape) * operand.elementBits, kRegisterBits);
}

void addFigures(Figures &sum, const Figures &term) {
  for (auto [side, other] : llvm::zip(sum.sides, term.sides)) {
    if (side && other) {
      side->total += other->total;
      side->widthBytes = std::min(side->widthBytes, other->widthBytes);
    } else if (other) {
      side = other;
    }
  }
}

void addExchange(Repair &repair, const TransferResult &exchange,
                 bool comesFirst) {
  const Figures &figures = *leadingFigures(exchange.efficiency);
  if (auto *exact = std::get_if<Exact>(&repair.after))
    addFigures(exact->achieved, figures);
  if (auto *bound = std::get_if<Bound>(&repair.after)) {
    addFigures(bound->best, figures);
    if (bound->worst)
      addFigures(*bound->worst, figures);
  }
  repair.instruction = comesFirst
                           ? exchange.instruction + " + " + repair.instruction
                           : repair.instruction + " + " + exchange.instruction;
}

/// Finds exchanges that let a load or a store use another register layout.
class Rerouter {
public:
  Rerouter(const CopyProgram &program, size_t copy)
      : program(program), target(*program.target), copy(copy),
        transfer(program.copies[copy].transfer),
        memory(transfer.source.inMemory() ? Role::Source : Role::Destination),
        registers(otherRole(memory)) {}

  std::vector<Change> run() {
    if (registersOf(transfer.operand(registers), transfer.shape) >
        target.registersPerThread)
      return {};
    BestChange search(program, copy);
    if (search.isClean())
      return {};
    std::vector<Change> changes;
    auto keepWinner = [&] {
      if (std::optional<Change> change = search.take();
          change && describe(*change))
        changes.insert(changes.begin(), std::move(*change));
    };
    if (std::optional<ShardLayout> shard = staggered())
      search.offer(through(*shard));
    keepWinner();
    if (search.isSolved())
      return changes;
    for (const ShardLayout &shard : regroupFor(transfer, memory, target))
      search.offer(through(shard));
    const Operand &operand = transfer.operand(memory);
    if (auto shard = splitBetween(operand, operand, transfer, target))
      search.offer(through(*shard));
    keepWinner();
    return changes;
  }

private:
  std::optional<ShardLayout> staggered() const {
    if (transfer.operand(memory).space != Space::Shared)
      return std::nullopt;
    std::optional<Plan> plan =
        llvm::expectedToOptional(planTransfer(transfer, target));
    if (!plan)
      return std::nullopt;
    const Path &path = plan->paths.front();
    return staggerFor(transfer, memory,
                      path.traits().isWarpCollective
                          ? target.bankBytes.value
                          : path.sides[memory].widthBytes(),
                      target);
  }

  Change through(const ShardLayout &shard) const {
    Change change{{Repair::Kind::Route}};
    Transfer &moved = change.copies[copy] = transfer;
    moved.operand(registers).shard = shard;
    Transfer &exchange = change.exchange.emplace(Transfer{transfer.shape});
    exchange.blockThreads = transfer.blockThreads;
    exchange.operand(registers) = transfer.operand(registers);
    exchange.operand(memory) = moved.operand(registers);
    return change;
  }

  std::string summarize(const TransferResult &exchange,
                        const ShardLayout &shard, int widthBytes) const {
    std::string step =
        "stage the tile through shared memory with " + exchange.instruction;
    if (!exchange.exchange->scratchBytes)
      step = formatv("exchange values among each {0} lanes",
                     lanesExchanging(transfer.shape, *transfer.shard(), shard));
    if (memory == Role::Source)
      return formatv("load {0} B as {1}, then {2}", widthBytes, toString(shard),
                     step);
    return formatv("{0}, then store {1} B as {2}", step, widthBytes,
                   toString(shard));
  }

  bool describe(Change &change) const {
    const Transfer &moved = change.copies[copy];
    const Operand &held = moved.operand(registers);
    auto direct = analyzeQuickly(moved, target),
         exchange = analyzeQuickly(*change.exchange, target);
    if (!direct || !exchange)
      return false;
    int width = leadingFigures(direct->efficiency)->widthBytes();
    Repair &repair = change.repair;
    repair.instruction = direct->instruction;
    repair.after = direct->efficiency;
    repair.sharedBytes = exchange->exchange->scratchBytes;
    repair.barriers = exchange->exchange->barriers;
    // Within a warp, one vector is put together while the tile is still held.
    repair.registers = std::max<int64_t>(
        registersOf(held, moved.shape) -
            registersOf(transfer.operand(registers), moved.shape),
        repair.sharedBytes ? 0 : llvm::divideCeil(width * 8, kRegisterBits));
    if (repair.sharedBytes || exchange->exchange->shuffles) {
      repair.summary = summarize(*exchange, held.shard, width);
      addExchange(repair, *exchange,
                  /*comesFirst=*/memory == Role::Destination);
    } else {
      repair.kind = Repair::Kind::Order;
      repair.summary = "have the lanes visit their registers in different "
                       "orders, picked by selects: " +
                       toString(held.shard);
    }
    return true;
  }

  const CopyProgram &program;
  const Target &target;
  size_t copy;
  const Transfer &transfer;
  Role memory, registers;
};

} // namespace

std::vector<Change> tf::changeRoute(const CopyProgram &program, size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  // A store takes an element from its lowest holder, and an exchange from any.
  if (transfer.source.inMemory() == transfer.destination.inMemory() ||
      picksRows(transfer) || program.copies[copy].holdersMayDiffer)
    return {};
  return Rerouter(program, copy).run();
}
