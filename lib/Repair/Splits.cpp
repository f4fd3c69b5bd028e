//===- Splits.cpp - Other splits, register layouts and routes -------------===//

#include "Regrouping.h"
#include "Weighing.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/Analyze.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transfer/Plan.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using llvm::formatv;

namespace {

/// A register layout's candidates come from this many loads, and stores.
constexpr size_t kMaxLeadingCopies = 4;

Role opposite(Role role) {
  return role == Role::Source ? Role::Destination : Role::Source;
}

bool picksRows(const Transfer &transfer) {
  return transfer.source.hasPickedRows || transfer.destination.hasPickedRows;
}

int64_t registersOf(const Operand &operand, const Shape &shape) {
  return llvm::divideCeilSigned(
      operand.shard.values(shape) * operand.elementBits, kMatrixRegisterBits);
}

/// The best split between two memories, as a layout for all the threads that
/// hold `like`'s registers.
std::optional<ShardLayout> splitBetween(const Operand &source,
                                        const Operand &destination,
                                        const Transfer &like,
                                        const Target &target) {
  int64_t threads = like.shard()->threads();
  Transfer direct{like.shape, source, destination,
                  source.elementBits != destination.elementBits};
  direct.blockThreads = int(threads);
  if (like.shard()->blocks() > 1)
    return std::nullopt;
  std::optional<ShardLayout> split =
      llvm::expectedToOptional(assignSplit(direct, target));
  if (!split || split->threads() == threads)
    return split;
  if (threads % split->threads() || !split->threadValue.swizzle.isIdentity())
    return std::nullopt;
  Layout &layout = split->threadValue.layout;
  Leaves copies = layout.modes()[0].leaves();
  copies.push_back({threads / split->threads(), 0});
  layout = Layout::tuple({Layout::flat(copies), layout.modes()[1]});
  return split;
}

/// Layouts for the registers that `uses` load and store, the plainest first.
std::vector<ShardLayout> suitingLayouts(const CopyProgram &program,
                                        const CopyProgram::Registers &uses) {
  const Target &target = *program.target;
  ByRole<llvm::SmallVector<const Transfer *, kMaxLeadingCopies>> byMemory;
  std::vector<ShardLayout> shards, neighbours;
  for (const CopyProgram::Use &use : uses) {
    const Transfer &transfer = program.copies[use.copy].transfer;
    Role other = opposite(use.role);
    if (!transfer.operand(other).inMemory())
      neighbours.push_back(transfer.operand(other).shard);
    else if (byMemory[other].size() < kMaxLeadingCopies)
      byMemory[other].push_back(&transfer);
  }
  auto add = [&](std::optional<ShardLayout> shard) {
    if (shard && !llvm::is_contained(shards, *shard))
      shards.push_back(std::move(*shard));
  };
  for (const Transfer *load : byMemory.source)
    for (const Transfer *store : byMemory.destination)
      add(splitBetween(load->source, store->destination, *load, target));
  for (Role role : kRoles)
    for (const Transfer *copy : byMemory[role])
      add(splitBetween(copy->operand(role), copy->operand(role), *copy,
                       target));
  for (Role role : kRoles)
    for (const Transfer *copy : byMemory[role])
      llvm::for_each(llvm::reverse(regroupFor(*copy, role, target)), add);
  llvm::for_each(neighbours, add);
  return shards;
}

std::optional<TransferResult> analyzeQuickly(const Transfer &transfer,
                                             const Target &target) {
  return llvm::expectedToOptional(
      analyzeTransfer(transfer, target, {.causes = false}));
}

/// Finds exchanges that let a load or a store use another register layout.
class Rerouter {
public:
  Rerouter(const CopyProgram &program, size_t copy)
      : program(program), target(*program.target), copy(copy),
        transfer(program.copies[copy].transfer),
        memory(transfer.source.inMemory() ? Role::Source : Role::Destination),
        registers(opposite(memory)) {}

  std::vector<Change> run() {
    Contest route(program, copy), order = route;
    if (route.isClean())
      return {};
    if (transfer.operand(memory).space == Space::Shared)
      for (int bytes = target.widestSharedBytes; bytes >= target.bankBytes;
           bytes /= 2)
        if (auto shard = staggerFor(transfer, memory, bytes, target))
          order.offer(through(*shard));
    for (const ShardLayout &shard : regroupFor(transfer, memory, target))
      route.offer(through(shard));
    const Operand &operand = transfer.operand(memory);
    if (auto shard = splitBetween(operand, operand, transfer, target))
      route.offer(through(*shard));

    std::vector<Change> changes;
    for (Contest *contest : {&order, &route})
      if (std::optional<Change> change = contest->takeWinner();
          change && (changes.empty() || change->saving > changes[0].saving) &&
          describe(*change))
        changes.insert(changes.begin(), std::move(*change));
    return changes;
  }

private:
  Change through(const ShardLayout &shard) const {
    Change change;
    Transfer &moved = change.copies[copy] = transfer;
    moved.operand(registers).shard = shard;
    Transfer &exchange = change.exchange.emplace(Transfer{transfer.shape});
    exchange.blockThreads = transfer.blockThreads;
    exchange.operand(registers) = transfer.operand(registers);
    exchange.operand(memory) = moved.operand(registers);
    return change;
  }

  bool describe(Change &change) const {
    const Transfer &moved = change.copies[copy];
    const ShardLayout &shard = moved.operand(registers).shard;
    auto direct = analyzeQuickly(moved, target),
         exchange = analyzeQuickly(*change.exchange, target);
    if (!direct || !exchange)
      return false;
    Repair &repair = change.repair;
    repair.kind = Repair::Kind::Route;
    repair.sharedBytes = exchange->exchange->scratchBytes;
    repair.barriers = exchange->exchange->barriers;
    int width = leadingFigures(direct->efficiency)->widthBytes();
    repair.registers = std::max<int64_t>(
        registersOf(moved.operand(registers), moved.shape) -
            registersOf(transfer.operand(registers), moved.shape),
        repair.sharedBytes ? 0
                           : llvm::divideCeil(width * 8, kMatrixRegisterBits));
    std::string step;
    if (repair.sharedBytes) {
      step =
          "stage the tile through shared memory with " + exchange->instruction;
    } else if (exchange->exchange->shuffles) {
      int lanes = lanesExchanging(moved.shape, *transfer.shard(), shard);
      step = formatv("exchange values among each {0} lanes",
                     lanes ? lanes : kWarpLanes);
    } else {
      repair.kind = Repair::Kind::Order;
      repair.summary = "have the lanes visit their registers in different "
                       "orders, picked by selects: " +
                       toString(shard);
      return true;
    }
    repair.summary = memory == Role::Source
                         ? formatv("load {0} B as {1}, then {2}", width,
                                   toString(shard), step)
                               .str()
                         : formatv("{0}, then store {1} B as {2}", step, width,
                                   toString(shard))
                               .str();
    return true;
  }

  const CopyProgram &program;
  const Target &target;
  size_t copy;
  const Transfer &transfer;
  Role memory, registers;
};

} // namespace

std::optional<Change>
tf::changeRegisterLayout(const CopyProgram &program,
                         const CopyProgram::Registers &uses) {
  llvm::SmallSetVector<size_t, 4> copies;
  for (const CopyProgram::Use &use : uses) {
    copies.insert(use.copy);
    if (picksRows(program.copies[use.copy].transfer))
      return std::nullopt;
  }
  const Transfer &first = program.copies[uses.front().copy].transfer;
  const Operand &present = first.operand(uses.front().role);
  Contest contest(program, copies.getArrayRef());
  for (const ShardLayout &shard : suitingLayouts(program, uses)) {
    // More values would mean more of the elementwise work, and more registers.
    if (shard.values(first.shape) > present.shard.values(first.shape))
      continue;
    Change change{{Repair::Kind::Split,
                   "hold the tile as " + toString(shard) +
                       ", which elementwise work cannot tell apart"}};
    for (const CopyProgram::Use &use : uses)
      change.copies.try_emplace(use.copy, program.copies[use.copy].transfer)
          .first->second.operand(use.role)
          .shard = shard;
    contest.offer(std::move(change));
  }
  return contest.takeWinner();
}

std::optional<Change> tf::changeSplit(const CopyProgram &program, size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  const Target &target = *program.target;
  if (!transfer.split || picksRows(transfer))
    return std::nullopt;
  std::vector<ShardLayout> splits;
  if (canResplit(transfer)) {
    if (auto split = llvm::expectedToOptional(assignSplit(transfer, target)))
      splits.push_back(std::move(*split));
  } else {
    for (Role role : kRoles)
      llvm::append_range(splits,
                         llvm::reverse(regroupFor(transfer, role, target)));
  }
  Contest contest(program, copy);
  for (const ShardLayout &split : splits) {
    Change change{{Repair::Kind::Split,
                   "deal the elements to the threads as " + toString(split)}};
    (change.copies[copy] = transfer).split = split;
    contest.offer(std::move(change));
  }
  return contest.takeWinner();
}

std::vector<Change> tf::changeRoute(const CopyProgram &program, size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  if (transfer.source.inMemory() == transfer.destination.inMemory() ||
      picksRows(transfer))
    return {};
  return Rerouter(program, copy).run();
}

std::optional<Change> tf::changePins(const CopyProgram &program, size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  if (transfer.via == Via::Tma ||
      (transfer.via == Via::Auto && !transfer.widthBytes))
    return std::nullopt;
  Contest contest(program, copy);
  for (int width : llvm::SmallSetVector<int, 2>(
           llvm::from_range, std::array{transfer.widthBytes, 0})) {
    for (Via via : {transfer.via, Via::Auto}) {
      Change change{{Repair::Kind::Route}};
      Transfer &freed = change.copies[copy] = transfer;
      freed.via = via;
      freed.widthBytes = width;
      contest.offer(change);
      // A split that suits a narrow width has no vectors to widen.
      if (width != transfer.widthBytes && canResplit(transfer) &&
          !llvm::errorToBool(
              assignSplit(freed, *program.target).moveInto(freed.split)))
        contest.offer(std::move(change));
    }
  }
  std::optional<Change> change = contest.takeWinner();
  std::optional<TransferResult> after =
      change ? analyzeQuickly(change->copies[copy], *program.target)
             : std::nullopt;
  if (!after)
    return std::nullopt;
  // The user's compiler is not ours, so name the instruction.
  Transfer &freed = change->copies[copy];
  for (Via via :
       {Via::LoadStore, Via::AsyncCached, Via::AsyncBypassing, Via::Matrix}) {
    Transfer named = freed;
    named.via = via;
    if (auto result = analyzeQuickly(named, *program.target);
        freed.via != transfer.via && result &&
        result->instruction == after->instruction)
      freed = named;
  }
  change->repair.summary =
      formatv("use {0} at {1} B", after->instruction,
              leadingFigures(after->efficiency)->widthBytes());
  if (freed.split != transfer.split)
    change->repair.summary += ", with the split " + toString(*freed.split);
  return change;
}
