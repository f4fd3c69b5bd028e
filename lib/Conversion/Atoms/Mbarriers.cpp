//===- Mbarriers.cpp - Waiting for TMA loads ------------------------------===//

#include "Tma.h"

#include "Instructions.h"
#include "Patterns.h"
#include "tf/Dialect/Ops.h"
#include "tf/Target/TmaRules.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tf;

namespace {

/// With this many groups in flight, a commit waits for the oldest.
constexpr int64_t kRing = 16;
/// The ring and one more, rounded up so that what follows is aligned.
constexpr int64_t kMbarriersBytes = 256;
static_assert((kRing + 1) * tma::kMbarrierBytes <= kMbarriersBytes);

Integer read(Emitter &emitter, Value counter) {
  return {emitter,
          LLVM::LoadOp::create(emitter, emitter.getI64Type(), counter)};
}

void write(Emitter &emitter, Value counter, Integer count) {
  LLVM::StoreOp::create(emitter, count.emit(emitter, 64), counter);
}

/// `phase` is a parity if `form` says so, and otherwise the state of an
/// arrival.
void spinOn(Emitter &emitter, StringRef form, Value mbarrier, Value phase) {
  emitPtx(
      emitter,
      "{\n\t.reg .pred done;\nwait${:uid}:\n\tmbarrier.try_wait" + form +
          ".shared::cta.b64 done, [$0], $1;\n\t@!done bra wait${:uid};\n\t}",
      {mbarrier, phase});
}

} // namespace

int64_t tf::mbarrierBytesOf(Operation *kernel) {
  auto findLoad = [](TransferOpInterface op) {
    CopyDescription copy = op.describeTransfer();
    return WalkResult(failure(copy.via == viaName(Via::Tma) &&
                              copy.source.space == TileSpace::Global));
  };
  return kernel && kernel->walk(findLoad).wasInterrupted() ? kMbarriersBytes
                                                           : 0;
}

Value tf::emitPtx(Emitter &emitter, const Twine &text, ArrayRef<Value> operands,
                  Type result) {
  auto constraintOf = [](Type type) {
    return type.isInteger(64) ? "l," : "r,";
  };
  std::string constraints =
      result ? std::string("=") + constraintOf(result) : "";
  for (Value operand : operands)
    constraints += constraintOf(operand.getType());
  return emitInlinePTX(emitter, result, text.str(), constraints + "~{memory}",
                       operands);
}

void tf::inFirstThread(Emitter &emitter, Operation *user,
                       function_ref<void()> work) {
  // Were two such tests known to agree, LLVM would repeat the accesses between
  // them in both branches.
  Integer thread(
      emitter,
      emitPtx(emitter, "mov.b32 $0, $1;",
              emitLinearId(emitter, user, IdKind::Thread).emit(emitter, 32),
              emitter.getI32Type()));
  emitIf(emitter, isEqual(thread, 0), {}, [&] {
    work();
    return SmallVector<Value>();
  });
}

llvm::Expected<Mbarriers> Mbarriers::create(Operation *kernel,
                                            const Target &target) {
  auto emitter =
      Emitter::atBlockBegin(kernel->getLoc(), &kernel->getRegion(0).front());
  llvm::Expected<Value> memory =
      emitWorkspace(emitter, kernel, target, 0, kMbarriersBytes);
  if (!memory)
    return memory.takeError();
  Mbarriers made;
  made.start = LLVM::PtrToIntOp::create(emitter, emitter.getI32Type(), *memory);
  made.initialize(emitter, kRing, 1);
  return made;
}

void Mbarriers::initialize(Emitter &emitter, int64_t firstSlot,
                           int64_t slots) const {
  inFirstThread(emitter, start.getDefiningOp(), [&] {
    for (int64_t slot : llvm::seq(firstSlot, firstSlot + slots))
      emitPtx(emitter, "mbarrier.init.shared::cta.b64 [$0], 1;",
              addressOf(emitter, slot));
    emitFence(emitter, Fence::Shared);
  });
  // ptxas has the whole warp make the initialization.
  gpu::BarrierOp::create(emitter);
}

Value Mbarriers::addressOf(Emitter &emitter, Integer slot) const {
  return (Integer(emitter, start) + slot.resized(32) * tma::kMbarrierBytes)
      .value();
}

void Mbarriers::commit(Emitter &emitter) const {
  Integer group = read(emitter, committed);
  emitPtx(emitter, "mbarrier.arrive.shared::cta.b64 $0, [$1];",
          addressOf(emitter, group % kRing), emitter.getI64Type());
  write(emitter, committed, group + 1);
}

void Mbarriers::wait(Emitter &emitter, int64_t pending) const {
  Value first = read(emitter, completed).value(),
        end = (read(emitter, committed) - pending).value();
  auto loop =
      scf::ForOp::create(emitter, first, end, Integer(1).emit(emitter, 64));
  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToStart(loop.getBody());
  Integer group(emitter, loop.getInductionVar());
  spinOn(emitter, ".parity", addressOf(emitter, group % kRing),
         (group / kRing & 1).emit(emitter, 32));
  write(emitter, completed, group + 1);
}

void Mbarriers::trackGroups(Operation *kernel) {
  Emitter emitter(kernel->getLoc(), start.getDefiningOp()->getNextNode());
  for (Value *counter : {&committed, &completed}) {
    *counter = LLVM::AllocaOp::create(
        emitter, LLVM::LLVMPointerType::get(emitter.getContext()),
        emitter.getI64Type(), Integer(1).emit(emitter, 32));
    write(emitter, *counter, 0);
  }
  initialize(emitter, 0, kRing);

  SmallVector<Operation *> ops;
  kernel->walk([&](Operation *op) {
    if (isa<AsyncCommitOp, AsyncWaitOp, gpu::ReturnOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    emitter.setLoc(op->getLoc());
    emitter.setInsertionPoint(op);
    inFirstThread(emitter, op, [&] {
      if (auto waits = dyn_cast<AsyncWaitOp>(op))
        return wait(emitter, waits.getPending());
      // A block must not end while TMA still writes its shared memory.
      commit(emitter);
      wait(emitter, isa<gpu::ReturnOp>(op) ? 0 : kRing - 1);
    });
  }
}

void Mbarriers::load(Emitter &emitter, bool asynchronous, int64_t bytes,
                     function_ref<void(Value)> issue) const {
  Value mbarrier = addressOf(
      emitter, asynchronous ? read(emitter, committed) % kRing : kRing);
  Value count = Integer(bytes).emit(emitter, 32);
  if (asynchronous) {
    emitPtx(emitter, "mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [$0], $1;",
            {mbarrier, count});
    return issue(mbarrier);
  }
  Value state = emitPtx(
      emitter, "mbarrier.arrive.expect_tx.shared::cta.b64 $0, [$1], $2;",
      {mbarrier, count}, emitter.getI64Type());
  issue(mbarrier);
  spinOn(emitter, "", mbarrier, state);
}
