//===- EmitSpans.cpp - A copy by spans, as IR -----------------------------===//

#include "EmitSpans.h"

#include "ShiftedLoad.h"
#include "tf/Transfer/Spans.h"

using namespace mlir;
using namespace tf;

namespace {

/// So many registers are loaded, and in flight, before any is stored.
constexpr size_t kBatchWords = 48;

class SpanEmitter {
public:
  SpanEmitter(Emitter &emitter, const SpanPlan &plan, const Operand &global,
              const CopyOperands &operands)
      : emitter(emitter), plan(plan), operands(operands) {
    auto [least, greatest] = global.layout.offsetRange();
    if (!llvm::isInt<31>(std::max(-least, greatest) * global.elementBits / 8))
      offsetBits = 64;
    if (global.alignBytes < plan.grainBytes)
      base = {emitter,
              LLVM::PtrToIntOp::create(emitter, emitter.getI32Type(),
                                       operands.tile[plan.global].base)};
  }

  void emit() {
    for (const SpanSweep &sweep : plan.sweeps)
      for (int64_t pass = 0; pass < sweep.passes; ++pass)
        load(sweep, pass);
    storeLoaded();
  }

private:
  void load(const SpanSweep &sweep, int64_t pass) {
    if (loadedWords >= kBatchWords)
      storeLoaded();
    SpanSlot<Integer> slot =
        plan.slotOf(sweep, pass, operands.thread, base,
                    [&](Integer digit) { return digit.resized(offsetBits); });
    Integer runs = 1;
    for (Integer margin : slot.margins)
      runs = both(runs, isLess(-1, margin));
    auto instructionFor = [&](Role role) {
      return Instruction{
          Opcode::Plain,
          sweep.widthBytes,
          advance(emitter, operands.tile[role].base, slot.offset[role], 8),
          runs,
          false,
          role == Role::Source ? operands.prefetchBytes : 0};
    };
    // A thread that skips the load skips the store, so it needs no value.
    Instruction load = instructionFor(Role::Source);
    Words words = plan.shiftStepBytes && !sweep.ofEdges
                      ? emitShiftedLoad(emitter, load, plan.shiftStepBytes)
                      : emitLoad(emitter, load);
    loadedWords += words.size();
    loaded.emplace_back(instructionFor(Role::Destination), std::move(words));
  }

  void storeLoaded() {
    for (const auto &[store, words] : loaded)
      emitStore(emitter, store, words);
    loaded.clear();
    loadedWords = 0;
  }

  Emitter &emitter;
  const SpanPlan &plan;
  const CopyOperands &operands;
  unsigned offsetBits = kWordBits;
  Integer base = 0;
  std::vector<std::pair<Instruction, Words>> loaded;
  size_t loadedWords = 0;
};

} // namespace

llvm::Error tf::emitSpans(Emitter &emitter, const Target &target,
                          const Transfer &transfer,
                          const CopyOperands &operands) {
  if (llvm::Error error = verifyTransfer(transfer, target))
    return error;
  llvm::Expected<SpanPlan> plan = planSpans(transfer, target);
  if (!plan)
    return plan.takeError();
  SpanEmitter(emitter, *plan, transfer.operand(plan->global), operands).emit();
  return llvm::Error::success();
}
