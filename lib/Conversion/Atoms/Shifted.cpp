//===- Shifted.cpp - A misaligned vector, from two aligned loads ----------===//

#include "Shifted.h"

#include "PtxasWorkarounds.h"
#include "VectorEmitter.h"
#include "tf/Transfer/Shifted.h"

using namespace mlir;
using namespace tf;

/// The word that begins `bits`, modulo 32, into `low` and goes on in `high`.
static Integer funnel(Emitter &emitter, Integer low, Integer high,
                      Integer bits) {
  return {emitter, LLVM::FshrOp::create(emitter, high.emit(emitter, kWordBits),
                                        low.emit(emitter, kWordBits),
                                        bits.emit(emitter, kWordBits))};
}

Words tf::emitShiftedLoad(Emitter &emitter, Instruction load, int stepBytes) {
  constexpr int kWordBytes = kWordBits / 8;
  Type pointerType = load.pointer.getType();
  Integer address = emitAddress(emitter, load.pointer);
  load.isWhole = true;
  stepBytes = stepAgainstHalving(stepBytes, load.widthBytes);
  Words words;
  for (Integer block : blocksAround(address, load.widthBytes)) {
    load.pointer =
        LLVM::IntToPtrOp::create(emitter, pointerType, block.value());
    words.append(emitLoad(emitter, load));
  }

  // Registers cannot be indexed, so each bit of the shift is a row of selects.
  Integer shift = address.resized(kWordBits);
  size_t wanted = load.widthBytes / kWordBytes;
  for (int by = int(wanted) / 2; by * kWordBytes >= stepBytes; by /= 2) {
    Integer stays = isEqual(shift & int64_t{by} * kWordBytes, 0);
    for (size_t i = 0; i < wanted + by; ++i)
      words[i] = select(stays, words[i], words[i + by], kWordBits);
  }
  Integer bits = shift * 8;
  for (size_t i = 0; stepBytes < kWordBytes && i < wanted; ++i)
    words[i] = funnel(emitter, words[i], words[i + 1], bits);
  words.truncate(wanted);
  return words;
}

namespace {

struct ShiftedEmitter : VectorEmitter {
  Words load(PathContext &context, const Access &access,
             function_ref<Words()> otherwise) const override {
    if (!access.shiftStepBytes)
      return VectorEmitter::load(context, access, otherwise);
    return emitShiftedLoad(context.emitter,
                           context.instructionFor(Role::Source, access),
                           access.shiftStepBytes);
  }
};

} // namespace

const AtomEmitter &tf::emitterForShifted() {
  static const ShiftedEmitter emitter;
  return emitter;
}
