//===- Spans.cpp - Emitting a copy by spans -------------------------------===//

#include "AtomEmitter.h"

#include "Scheduling.h"
#include "Shifted.h"
#include "tf/Transfer/Spans.h"

using namespace mlir;
using namespace tf;

namespace {

class SweepEmitter {
public:
  SweepEmitter(Emitter &emitter, const SpanPlan &plan, const Operand &global,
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
    if (loadedWords >= kMaxLoadsInFlight)
      storeLoaded();
    SpanSlot<Integer> slot =
        plan.slotOf(sweep, pass, operands.thread, base,
                    [&](Integer digit) { return digit.resized(offsetBits); });
    Integer runs = 1;
    for (Integer margin : slot.margins)
      runs = both(runs, isLess(-1, margin));
    auto instructionFor = [&](Role role) {
      return Instruction{
          sweep.widthBytes,
          advance(emitter, operands.tile[role].base, slot.offset[role], 8),
          runs, false, role == Role::Source ? operands.prefetchBytes : 0};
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

struct SpansEmitter : AtomEmitter {
  llvm::Expected<Value> emit(Emitter &emitter,
                             const CopyToEmit &copy) const override {
    llvm::Expected<SpanPlan> plan = planSpans(copy.transfer, copy.target);
    if (!plan)
      return plan.takeError();
    SweepEmitter(emitter, *plan, copy.transfer.operand(plan->global),
                 copy.operands)
        .emit();
    return Value();
  }
};

} // namespace

const AtomEmitter &tf::emitterForSpans() {
  static const SpansEmitter emitter;
  return emitter;
}

const AtomEmitter &tf::emitterForSectors() { return emitterForSpans(); }
