//===- AsyncCopy.cpp - Emitting cp.async ----------------------------------===//

#include "VectorEmitter.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tf;

namespace {

/// `copy.pointer` is the destination, which is zeroed past `sourceBytes`.
void emitAsyncCopy(Emitter &emitter, const Instruction &copy, bool bypasses,
                   Value source, Integer sourceBytes) {
  if (copy.runs.is(1)) {
    NVVM::CpAsyncOp::create(emitter, copy.pointer, source, copy.widthBytes,
                            bypasses ? NVVM::LoadCacheModifierKind::CG
                                     : NVVM::LoadCacheModifierKind::CA,
                            sourceBytes.is(copy.widthBytes)
                                ? Value()
                                : sourceBytes.emit(emitter, 32));
    return;
  }
  SmallVector<Value> operands{copy.runs.emit(emitter, 1),
                              emitAddress(emitter, copy.pointer).value(),
                              source, sourceBytes.emit(emitter, 32)};
  std::string text =
      llvm::formatv("@$0 cp.async.{0}.shared.global [$1], [$2], {1}{2};",
                    bypasses ? "cg" : "ca", copy.widthBytes,
                    sourceBytes.is(copy.widthBytes) ? "" : ", $3");
  emitInlinePTX(emitter, Type(), text, "b,r,l,r,~{memory}", operands);
}

struct AsyncCopyEmitter : VectorEmitter {
  SmallVector<Value> emitPath(PathContext &context) const override {
    auto &[emitter, target, path, operands, predicates, addresses] = context;
    for (const Access &access : path.sides.destination.accesses) {
      Value source = addresses.source->pointerFor(access);
      Integer bytes = predicates.sourceBytes(access);
      // The plan vouches for an address's alignment only where it is read.
      if (!bytes.is(access.widthBytes) && !path.geometry.steps)
        source =
            LLVM::SelectOp::create(emitter, isEqual(bytes, 0).emit(emitter, 1),
                                   operands.tile.source.base, source);
      emitAsyncCopy(emitter, context.instructionFor(Role::Destination, access),
                    path.traits().bypassesL1, source, bytes);
    }
    if (!path.transfer.asynchronous) {
      NVVM::CpAsyncCommitGroupOp::create(emitter);
      NVVM::CpAsyncWaitGroupOp::create(emitter, 0);
    }
    return {};
  }
};

} // namespace

const AtomEmitter &tf::emitterForAsyncCached() {
  static const AsyncCopyEmitter emitter;
  return emitter;
}

const AtomEmitter &tf::emitterForAsyncBypassing() {
  return emitterForAsyncCached();
}
