//===- Uniformity.cpp - Divergence through data and control flow ----------===//
//
// Every value and every block starts out uniform, and divergence spreads from
// its sources until nothing changes. It spreads in three ways:
//
// - from operands to results, and through private memory;
// - from a branch's condition to the blocks that are control dependent on it;
// - from a branch's condition to the values that merge where its paths meet.
//
// A function's results are kept in terms of its arguments, so that one call
// with a thread's id does not make the results of its other calls diverge.
//
//===----------------------------------------------------------------------===//

#include "Uniformity.h"

#include "OpRules.h"
#include "tf/Analysis/Aliasing.h"
#include "tf/Analysis/Launches.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/ValueAnalysis.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace tf;

namespace {

/// Why the threads of a block may disagree on a value, or on reaching a block.
struct Divergence {
  /// An op that makes them disagree in every call of the function.
  Operation *source = nullptr;
  /// An op in one of the function's callers that makes them disagree.
  Operation *sourceInCaller = nullptr;
  /// They also disagree if they do on one of these arguments of the function.
  llvm::SmallBitVector arguments;

  Operation *anySource() const { return source ? source : sourceInCaller; }
  bool isNone() const { return !anySource() && arguments.none(); }

  /// Returns whether `other` added anything.
  bool join(const Divergence &other) {
    bool grows = (other.source && !source) ||
                 (other.sourceInCaller && !sourceInCaller) ||
                 other.arguments.test(arguments);
    source = source ? source : other.source;
    sourceInCaller = sourceInCaller ? sourceInCaller : other.sourceInCaller;
    arguments |= other.arguments;
    return grows;
  }
};

/// The divergence of a value, or of the point before a block. What is uniform
/// has no state.
struct DivergenceState : AnalysisState {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DivergenceState)
  using AnalysisState::AnalysisState;

  void print(raw_ostream &os) const override {
    os << (divergence.isNone() ? "uniform" : "divergent");
  }

  Divergence divergence;
};

Divergence lookUp(const DataFlowSolver &solver, LatticeAnchor anchor) {
  const auto *state = solver.lookupState<DivergenceState>(anchor);
  return state ? state->divergence : Divergence();
}

Divergence ofOperand(const DataFlowSolver &solver, OpOperand &operand) {
  // All threads of a gpu.launch get the same values from the host.
  Operation *kernel = kernelOf(operand.getOwner()->getParentOp());
  if (isa_and_present<gpu::LaunchOp>(kernel) &&
      !kernel->isAncestor(operand.get().getParentRegion()->getParentOp()))
    return {};
  return lookUp(solver, operand.get());
}

Divergence ofReaching(DataFlowSolver &solver, Block *block) {
  Divergence control = lookUp(solver, solver.getProgramPointBefore(block));
  if (!block->isEntryBlock())
    control.join(ofReaching(solver, &block->getParent()->front()));
  return control;
}

/// Whether anything but ordinary loads and stores may reach the buffer.
bool escapes(Value buffer) {
  return llvm::any_of(usesThroughViews(buffer), [](OpOperand *use) {
    Operation *op = use->getOwner();
    return !isPlainLoad(op) &&
           !(storedBufferOf(op) && use->getOperandNumber() == 1);
  });
}

/// The operand that edge `successor` passes to `argument`; null if the branch
/// makes that value itself.
OpOperand *operandPassedTo(BlockArgument argument, Operation *terminator,
                           unsigned successor) {
  auto branch = dyn_cast<BranchOpInterface>(terminator);
  if (!branch)
    return nullptr;
  SuccessorOperands passed = branch.getSuccessorOperands(successor);
  unsigned number = argument.getArgNumber();
  return passed.isOperandProduced(number)
             ? nullptr
             : &branch->getOpOperand(passed.getOperandIndex(number));
}

/// Whether the argument's value may depend on the edge that a thread came by.
bool mergesValues(BlockArgument argument) {
  Value first;
  for (BlockOperand &edge : argument.getOwner()->getUses()) {
    OpOperand *passed =
        operandPassedTo(argument, edge.getOwner(), edge.getOperandNumber());
    if (!passed || (first && first != passed->get()))
      return true;
    first = passed->get();
  }
  return false;
}

/// Whether the block is the failing side of an assertion, which ends the whole
/// launch. A thread that only exits there is accounted for at that op.
bool neverFinishes(Block *block) {
  return block->back().getName().stripDialect() == "unreachable";
}

/// Whether the op is inline PTX in which a thread may end.
bool isAssemblyThatExits(Operation *op) {
  static const llvm::Regex exit("(^|[;:{[:space:]])(exit|ret)[.;[:space:]]");
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op))
    return exit.match(assembly.getAsmString());
  auto ptx = dyn_cast<NVVM::InlinePtxOp>(op);
  return ptx && exit.match(ptx.getPtxCode());
}

class UniformityAnalysis : public DataFlowAnalysis {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UniformityAnalysis)
  UniformityAnalysis(DataFlowSolver &solver, const Ranges &ranges)
      : DataFlowAnalysis(solver), solver(solver), ranges(ranges) {}

  LogicalResult initialize(Operation *top) override {
    root = top;
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (FunctionOpInterface callee = calleeOf(op))
        functions[callee].calls.push_back(op);
      if (op->hasTrait<OpTrait::IsTerminator>() && !op->getNumSuccessors() &&
          isa<FunctionOpInterface>(op->getParentOp()))
        functions[op->getParentOp()].returns.push_back(op);
      schedule(op);
    });
    return success();
  }

  LogicalResult visit(ProgramPoint *point) override {
    Operation *op = point->getNextOp();
    scheduled.erase(op);
    if (isa<FunctionOpInterface, gpu::LaunchOp>(op))
      visitEntry(op);
    else if (FunctionOpInterface callee = calleeOf(op))
      visitCall(cast<CallOpInterface>(op), callee);
    else if (isSequentialControlFlow(op))
      visitRegions(op);
    else if (!op->hasTrait<OpTrait::SymbolTable>())
      visitPlainOp(op);

    if (op->getNumSuccessors())
      visitBranch(op);
    else if (op->hasTrait<OpTrait::IsTerminator>())
      scheduleReadersOfTerminator(op);
    return success();
  }

private:
  struct Function {
    SmallVector<Operation *, 2> calls, returns;
    /// Whether a thread may end in it, and so never return.
    bool mayExit = false;
  };

  void schedule(Operation *op) {
    if (scheduled.insert(op).second)
      solver.enqueue({getProgramPointBefore(op), this});
  }

  void scheduleCallsOf(Operation *function) {
    for (Operation *call : functions[function].calls)
      schedule(call);
  }

  void scheduleReadersOfTerminator(Operation *terminator) {
    Operation *parent = terminator->getParentOp();
    if (isa<FunctionOpInterface>(parent))
      scheduleCallsOf(parent);
    else
      schedule(parent);
  }

  bool grow(LatticeAnchor anchor, const Divergence &added) {
    return !added.isNone() &&
           getOrCreate<DivergenceState>(anchor)->divergence.join(added);
  }

  void spread(Value value, const Divergence &added) {
    if (!ranges.isConstant(value) && grow(value, added))
      for (Operation *user : value.getUsers())
        schedule(user);
  }

  void spread(Block *block, const Divergence &added) {
    if (!grow(getProgramPointBefore(block), added))
      return;
    // The other blocks of a region are reached through its entry.
    if (block->isEntryBlock())
      for (Operation &op : block->getParent()->getOps())
        schedule(&op);
    else
      for (Operation &op : *block)
        schedule(&op);
  }

  Divergence of(OpOperand &operand) const { return ofOperand(solver, operand); }
  Divergence at(Operation *op) { return ofReaching(solver, op->getBlock()); }

  /// Returns null unless `symbol` is a function under the root with a body.
  FunctionOpInterface definitionOf(Operation *symbol) const {
    auto function = dyn_cast_if_present<FunctionOpInterface>(symbol);
    return function && !function.isExternal() && root->isAncestor(function)
               ? function
               : nullptr;
  }

  FunctionOpInterface calleeOf(Operation *op) {
    auto call = dyn_cast<CallOpInterface>(op);
    return call ? definitionOf(call.resolveCallableInTable(&symbols)) : nullptr;
  }

  /// A private buffer stands for its contents, which stores make divergent.
  void visitBuffer(Value value, Operation *owner) {
    if (isa<BaseMemRefType>(value.getType()) && isPrivateBuffer(value) &&
        escapes(value))
      spread(value, {owner});
  }

  void visitEntry(Operation *op) {
    if (op->getRegion(0).empty())
      return;
    for (BlockArgument argument : op->getRegion(0).getArguments())
      visitBuffer(argument, op);
    if (auto launch = dyn_cast<gpu::LaunchOp>(op)) {
      gpu::KernelDim3 thread = launch.getThreadIds();
      for (Value id : {thread.x, thread.y, thread.z})
        spread(id, {op});
      return;
    }
    auto function = cast<FunctionOpInterface>(op);
    if (isMarkedAsKernel(function))
      return;
    for (unsigned number : llvm::seq(function.getNumArguments())) {
      Divergence own{.arguments = llvm::SmallBitVector(number + 1)};
      own.arguments.set(number);
      spread(function.getArgument(number), own);
    }
  }

  /// Threads that end early miss what follows. This takes them to miss all of
  /// the function, and of its callers.
  void visitExit(Operation *op, const Divergence &control) {
    Operation *function = kernelOf(op);
    if (!function)
      return;
    spread(&function->getRegion(0).front(), control);
    if (!std::exchange(functions[function].mayExit, true))
      scheduleCallsOf(function);
  }

  void visitCall(CallOpInterface call, FunctionOpInterface callee) {
    MutableOperandRange passed = call.getArgOperandsMutable();
    Divergence control = at(call);
    spread(&callee.front(), {.sourceInCaller = control.anySource()});
    for (auto [argument, operand] : llvm::zip(callee.getArguments(), passed))
      spread(argument, {.sourceInCaller = of(operand).anySource()});

    auto inCaller = [&](const Divergence &inCallee) {
      Divergence result{inCallee.source};
      for (unsigned number : inCallee.arguments.set_bits())
        result.join(of(passed[number]));
      // The function may read memory, so it matters when it is called.
      result.join(control);
      return result;
    };
    for (Operation *exit : functions[callee].returns) {
      for (auto [result, returned] :
           llvm::zip(call->getResults(), exit->getOpOperands())) {
        spread(result, inCaller(of(returned)));
        spread(result, inCaller(at(exit)));
      }
    }
    if (functions[callee].mayExit)
      visitExit(call, inCaller(ofReaching(solver, &callee.front())));
  }

  void visitRegions(Operation *op) {
    RegionBranchSuccessorMapping forwarded;
    if (auto branch = dyn_cast<RegionBranchOpInterface>(op))
      branch.getSuccessorOperandInputMapping(forwarded);
    // An operand that is not passed on steers: it is a condition or a bound.
    Divergence steering;
    DenseSet<Value> inputs;
    auto visitOperands = [&](Operation *owner) {
      for (OpOperand &operand : owner->getOpOperands()) {
        SmallVector<Value> targets = forwarded.lookup(&operand);
        if (targets.empty())
          steering.join(of(operand));
        for (Value target : targets)
          spread(target, of(operand));
        inputs.insert_range(targets);
      }
    };
    visitOperands(op);
    Divergence leaving;
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        if (!block.mightHaveTerminator() || block.getNumSuccessors())
          continue;
        // The terminator of scf.parallel has regions, which compute results.
        block.back().walk(visitOperands);
        leaving.join(ofReaching(solver, &block));
      }
    }
    for (Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      spread(&region.front(), steering);
      spread(&region.front(), at(op));
      for (BlockArgument argument : region.getArguments())
        if (!inputs.contains(argument))
          spread(argument, steering);
    }
    leaving.join(steering);
    for (Value result : op->getResults())
      spread(result, leaving);
  }

  void spreadToMerges(Block *block, const Divergence &added) {
    // Each change walks the block's edges, so only changes may come this far.
    if (!merging[block].join(added))
      return;
    for (BlockArgument argument : block->getArguments())
      if (mergesValues(argument))
        spread(argument, added);
  }

  void visitBranch(Operation *op) {
    llvm::SmallBitVector isPassedOn(op->getNumOperands());
    for (auto [number, successor] : llvm::enumerate(op->getSuccessors())) {
      for (BlockArgument argument : successor->getArguments()) {
        OpOperand *passed = operandPassedTo(argument, op, number);
        spread(argument, passed ? of(*passed) : Divergence{op});
        if (passed)
          isPassedOn.set(passed->getOperandNumber());
      }
    }
    Divergence steering = at(op);
    if (!isa<BranchOpInterface>(op))
      steering.join({op});
    for (OpOperand &operand : op->getOpOperands())
      if (!isPassedOn[operand.getOperandNumber()])
        steering.join(of(operand));
    // If only one edge leads on, then all threads that come here take it.
    SmallVector<Block *> failing(op->getSuccessors());
    llvm::erase_if(failing, std::not_fn(neverFinishes));
    if (failing.size() + 1 == op->getNumSuccessors()) {
      for (Block *successor : failing)
        spread(successor, steering);
      steering = at(op);
    }
    if (op->getNumSuccessors() < 2 || steering.isNone())
      return;

    // The threads meet again in the branch's immediate post-dominator. Those
    // that post-dominate a successor before it are control dependent on the
    // branch (Ferrante, Ottenstein and Warren, 1987).
    auto &tree = postDominance.getDomTree(op->getParentRegion());
    DominanceInfoNode *meeting = tree.getNode(op->getBlock())->getIDom();
    if (meeting->getBlock())
      spreadToMerges(meeting->getBlock(), steering);
    for (Block *successor : op->getSuccessors()) {
      for (DominanceInfoNode *node = tree.getNode(successor);
           node != meeting && node->getBlock(); node = node->getIDom()) {
        spread(node->getBlock(), steering);
        spreadToMerges(node->getBlock(), steering);
      }
    }
  }

  /// Any thread may enter `region`, with any arguments.
  void spreadToAll(Region &region, const Divergence &added) {
    if (region.empty())
      return;
    spread(&region.front(), added);
    for (BlockArgument argument : region.getArguments())
      spread(argument, added);
  }

  void visitPlainOp(Operation *op) {
    for (Region &region : op->getRegions())
      spreadToAll(region, {op});
    // Calls through a function's address are not followed.
    if (SymbolRefAttr name; matchPattern(op, m_Constant(&name)))
      if (FunctionOpInterface function =
              definitionOf(symbols.lookupNearestSymbolFrom(op, name)))
        spreadToAll(function.getFunctionBody(), {.sourceInCaller = op});
    if (isa<NVVM::Exit>(op))
      visitExit(op, at(op));
    else if (isAssemblyThatExits(op))
      visitExit(op, {op});
    if (Value stored = storedBufferOf(op);
        stored && isPrivateBuffer(bufferOf(stored))) {
      Divergence contents = at(op);
      for (OpOperand &operand : op->getOpOperands())
        contents.join(of(operand));
      spread(bufferOf(stored), contents);
    }
    for (OpResult result : op->getResults()) {
      UniformityRule rule = uniformityRuleOf(result);
      Divergence divergence{rule.diverges ? op : nullptr};
      for (OpOperand *operand : rule.operands)
        divergence.join(of(*operand));
      if (rule.needsUniformControl)
        divergence.join(at(op));
      spread(result, divergence);
      visitBuffer(result, op);
    }
  }

  DataFlowSolver &solver;
  const Ranges &ranges;
  Operation *root = nullptr;
  SymbolTableCollection symbols;
  PostDominanceInfo postDominance;
  DenseMap<Operation *, Function> functions;
  /// For each block, the divergence of the branches whose paths meet in it.
  DenseMap<Block *, Divergence> merging;
  DenseSet<Operation *> scheduled;
};

} // namespace

Uniformity::Uniformity(Operation *root, const Ranges &ranges) {
  solver.load<UniformityAnalysis>(ranges);
  // No visit fails.
  (void)solver.initializeAndRun(root);
}

bool Uniformity::isUniform(Value value) const {
  return lookUp(solver, value).isNone();
}

Operation *Uniformity::divergenceOf(OpOperand &operand) const {
  return ofOperand(solver, operand).anySource();
}

Operation *Uniformity::divergenceAt(Operation *op) {
  return ofReaching(solver, op->getBlock()).anySource();
}
