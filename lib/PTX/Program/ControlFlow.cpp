//===- ControlFlow.cpp - Basic blocks, in the order of reconvergence ------===//
//
// A warp always runs its lowest waiting block, so lanes meet again as early as
// they can if blocks are sorted topologically, with each loop in one piece and
// one latch at its end.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::ptx;

namespace {

constexpr uint32_t kNone = ~uint32_t{0};

struct Node {
  /// The ops before the terminator.
  uint32_t begin = 0, end = 0;
  Op terminator;
  bool fallsThrough = false;
  llvm::SmallVector<uint32_t, 2> predecessors;
  /// In reverse postorder; kNone if unreachable.
  uint32_t rank = kNone;
  /// The headers of the loops around it, outermost first.
  llvm::SmallVector<uint32_t, 2> loops;
  /// If it is a header.
  uint32_t latch = kNone;

  llvm::MutableArrayRef<uint32_t> successors() {
    return llvm::MutableArrayRef<uint32_t>(terminator.targets)
        .take_front(terminator.kind == Op::Branch ? 2 : 0);
  }
};

Op makeJump(uint32_t origin, uint32_t target) {
  return {.kind = Op::Branch, .origin = origin, .targets = {target, target}};
}

class BlockBuilder {
public:
  explicit BlockBuilder(Program &program) : program(program) {}

  llvm::Error build(llvm::ArrayRef<uint32_t> labels) {
    split(labels);
    rankNodes();
    for (uint32_t header : std::vector(order))
      if (!findLoop(header))
        return makeError("the loops of kernel '{0}' nest past the limit of {1}",
                         program.kernel->name, kMaxNesting);
    sortNodes();
    emitBlocks();
    findDoomedBlocks();
    return llvm::Error::success();
  }

private:
  void split(llvm::ArrayRef<uint32_t> labels) {
    std::vector<Op> &ops = program.ops;
    std::vector<uint32_t> nodeAt(ops.size() + 1, kNone);
    for (auto [pc, op] : llvm::enumerate(ops)) {
      if (op.endsBlock())
        nodeAt[pc + 1] = 0;
      if (op.kind == Op::Branch)
        nodeAt[labels[op.targets[0]]] = 0;
    }
    for (uint32_t pc = 0; pc < ops.size(); ++pc) {
      if (!pc || nodeAt[pc] != kNone) {
        nodeAt[pc] = nodes.size();
        nodes.push_back({.begin = pc});
      }
      Node &node = nodes.back();
      node.fallsThrough = !ops[pc].endsBlock();
      node.end = pc + node.fallsThrough;
      node.terminator =
          node.fallsThrough ? makeJump(ops[pc].origin, nodes.size()) : ops[pc];
    }
    for (auto [index, node] : llvm::enumerate(nodes)) {
      if (Op &last = node.terminator;
          last.kind == Op::Branch && !node.fallsThrough) {
        uint32_t taken = nodeAt[labels[last.targets[0]]];
        last.targets = {taken, last.isGuarded() ? uint32_t(index + 1) : taken};
      }
    }
  }

  void rankNodes() {
    std::vector<std::pair<uint32_t, size_t>> stack = {{0, 0}};
    nodes[0].rank = 0;
    while (!stack.empty()) {
      auto [index, edge] = stack.back();
      if (edge == nodes[index].successors().size()) {
        order.push_back(index);
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      uint32_t next = nodes[index].successors()[edge];
      nodes[next].predecessors.push_back(index);
      if (std::exchange(nodes[next].rank, 0) == kNone)
        stack.emplace_back(next, 0);
    }
    std::reverse(order.begin(), order.end());
    for (auto [rank, index] : llvm::enumerate(order))
      nodes[index].rank = rank;
  }

  /// If edges lead back to `header`, marks the loop and gives it one latch.
  /// Fails if it nests too deeply.
  bool findLoop(uint32_t header) {
    auto comesLater = [&](uint32_t node) {
      return nodes[node].rank >= nodes[header].rank;
    };
    auto work = llvm::to_vector(
        llvm::make_filter_range(nodes[header].predecessors, comesLater));
    if (work.empty())
      return true;
    nodes[header].loops.push_back(header);
    uint32_t latch = nodes[header].latch = nodes.size();
    for (uint32_t source : work)
      llvm::replace(nodes[source].terminator.targets, header, latch);
    Node added{.terminator = makeJump(nodes[work[0]].terminator.origin, header),
               .loops = nodes[header].loops};
    nodes.push_back(std::move(added));
    order.push_back(latch);

    while (!work.empty()) {
      Node &node = nodes[work.pop_back_val()];
      if (!node.loops.empty() && node.loops.back() == header)
        continue;
      node.loops.push_back(header);
      if (node.loops.size() > kMaxNesting)
        return false;
      llvm::copy_if(node.predecessors, std::back_inserter(work), comesLater);
    }
    return true;
  }

  /// By the ranks of their headers and then their own. A latch ranks last.
  void sortNodes() {
    std::vector<llvm::SmallVector<uint32_t, 4>> keys(nodes.size());
    for (uint32_t index : order) {
      for (uint32_t header : nodes[index].loops)
        keys[index].push_back(nodes[header].rank);
      keys[index].push_back(nodes[index].rank);
    }
    llvm::sort(order,
               [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
  }

  void emitBlocks() {
    std::vector<uint32_t> blockOf(nodes.size());
    for (auto [block, index] : llvm::enumerate(order))
      blockOf[index] = block;
    std::vector<Op> ops;
    for (uint32_t index : order) {
      Node &node = nodes[index];
      BasicBlock block{.begin = uint32_t(ops.size())};
      if (!node.loops.empty()) {
        block.header = blockOf[node.loops.back()];
        block.latch = blockOf[nodes[node.loops.back()].latch];
      }
      std::move(&program.ops[node.begin], &program.ops[node.end],
                std::back_inserter(ops));
      for (uint32_t &target : node.successors())
        target = blockOf[target];
      ops.push_back(node.terminator);
      block.end = ops.size();
      program.blocks.push_back(block);
    }
    program.ops = std::move(ops);
  }

  void findDoomedBlocks() {
    auto isDoomed = [&](uint32_t block) {
      return program.blocks[block].doomed;
    };
    for (uint32_t block = program.blocks.size(); block--;) {
      const Op &last = program.terminator(block);
      program.blocks[block].doomed =
          last.kind == Op::Trap ||
          (last.kind == Op::Branch && llvm::all_of(last.targets, isDoomed));
    }
  }

  Program &program;
  std::vector<Node> nodes;
  /// The reachable nodes.
  std::vector<uint32_t> order;
};

} // namespace

llvm::Error ptx::buildBlocks(Program &program,
                             llvm::ArrayRef<uint32_t> labels) {
  return BlockBuilder(program).build(labels);
}
