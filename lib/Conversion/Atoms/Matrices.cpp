//===- Matrices.cpp - Emitting ldmatrix and stmatrix ----------------------===//

#include "VectorEmitter.h"

#include "tf/Transfer/Matrices.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tf;

namespace {

using Values = SmallVector<Value>;

struct MatrixAttributes {
  NVVM::MMALayoutAttr layout;
  NVVM::LdStMatrixShapeAttr shape;
  NVVM::LdStMatrixEltTypeAttr element;

  MatrixAttributes(MLIRContext *context, bool transposed)
      : layout(NVVM::MMALayoutAttr::get(context, !transposed
                                                     ? NVVM::MMALayout::row
                                                     : NVVM::MMALayout::col)),
        shape(NVVM::LdStMatrixShapeAttr::get(context, /*m=*/8, /*n=*/8)),
        element(NVVM::LdStMatrixEltTypeAttr::get(
            context, NVVM::LdStMatrixEltType::B16)) {}
};

/// The instruction, with the address of the row that this lane supplies.
Instruction instructionFor(PathContext &context, Role role,
                           const Access &access) {
  const SidePlan &side = context.path.sides[role];
  Addresses &addresses = *context.addresses[role];
  ArrayRef<int> values = side.valuesOf(access.values);
  int rows = access.widthBytes * kWarpLanes / context.target.matrixRowBytes;
  auto rowOf = [&](auto suppliedBy) {
    return matrixRowOf(context.target, side.transposed,
                       context.path.geometry.memory[role]->elementBits,
                       suppliedBy);
  };
  unsigned bits = addresses.offsetBits();
  Integer thread = context.operands.thread.resized(bits);
  if (!addresses.addressedThread) {
    Integer lane = thread % kWarpLanes;
    addresses.addressedThread = thread - lane + rowOf(lane).lane;
  }
  Integer holder = *addresses.addressedThread;
  // Lanes that supply no row repeat the first ones, as sm_75 demands.
  Integer position = rowOf(thread % rows).position;
  Addresses::Offset first = addresses.offsetOf(holder, values[0]);
  Integer beyond = 0, varying = first.varying;
  for (int row = 1, last = 0; row < rows; ++row) {
    int own = rowOf(row).position;
    if (own <= last)
      continue;
    last = own;
    Addresses::Offset other = addresses.offsetOf(holder, values[own]);
    Integer chosen = isEqual(position, own);
    varying = select(chosen, other.varying, varying, bits);
    beyond = select(chosen, other.uniform - first.uniform, beyond, bits);
  }
  return context.instructionAt(
      addresses.pointerAt({varying + beyond, first.uniform}), role, access);
}

struct MatrixEmitter : VectorEmitter {
  Words load(PathContext &context, const Access &access,
             function_ref<Words()> otherwise) const override {
    Emitter &emitter = context.emitter;
    Instruction load = instructionFor(context, Role::Source, access);
    Values skipped =
        load.runs.is(1) ? Values() : emitWords(emitter, otherwise());
    auto loadMatrices = [&] {
      int count = wordsIn(load.widthBytes);
      auto [layout, shape, element] = MatrixAttributes(
          emitter.getContext(), context.path.sides.source.transposed);
      return fieldsOf(emitter,
                      NVVM::LdMatrixOp::create(
                          emitter, structOfWords(emitter, count), load.pointer,
                          emitter.getI32IntegerAttr(count), layout, shape,
                          element),
                      count);
    };
    return wordsOf(emitter, emitIf(emitter, load.runs, ValueRange(skipped),
                                   loadMatrices, [&] { return skipped; }));
  }

  void store(PathContext &context, const Access &access,
             ArrayRef<Integer> words) const override {
    Emitter &emitter = context.emitter;
    Instruction store = instructionFor(context, Role::Destination, access);
    emitIf(emitter, store.runs, {}, [&] {
      auto [layout, shape, element] = MatrixAttributes(
          emitter.getContext(), context.path.sides.destination.transposed);
      NVVM::StMatrixOp::create(emitter, store.pointer,
                               emitWords(emitter, words), layout, shape,
                               element);
      return Values();
    });
  }
};

} // namespace

const AtomEmitter &tf::emitterForMatrix() {
  static const MatrixEmitter emitter;
  return emitter;
}
