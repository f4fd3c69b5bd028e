//===- EmitPlan.cpp - A copy's plan, as IR --------------------------------===//

#include "EmitPlan.h"

#include "Addresses.h"
#include "Predicates.h"
#include "ShiftedLoad.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tf;

namespace {

/// A store may alias any later load, so only loads that stand before it can be
/// in flight with it. Between two memories this much is loaded before any is
/// stored.
constexpr int kBatchBytes = 128;
constexpr size_t kMaxFencedLoads = 48;

class PathEmitter {
public:
  /// `declared` has the types as the op has them, with nothing assumed.
  PathEmitter(Emitter &emitter, const Target &target, const Path &path,
              const Transfer &declared, const CopyOperands &operands)
      : emitter(emitter), target(target), path(path), operands(operands),
        predicates(path, operands.thread, operands.valid),
        sourceBits(declared.source.elementBits),
        destinationBits(declared.destination.elementBits) {
    for (Role role : kRoles)
      if (path.geometry.memory[role])
        addresses[role].emplace(emitter, target, path, role,
                                operands.tile[role],
                                declared.operand(role).layout.layout,
                                operands.thread, operands.block);
  }

  SmallVector<Value> emit() {
    if (path.sides.source.isAsync()) {
      emitAsync();
      return {};
    }
    held.resize(path.geometry.values);
    if (operands.registers)
      llvm::copy(unpack(splitVector(emitter, operands.registers), sourceBits,
                        held.size()),
                 held.begin());
    ArrayRef<Access> loads = path.sides.source.accesses,
                     stores = path.sides.destination.accesses;
    for (int end = 0; !loads.empty() || !stores.empty();) {
      end += operands.inPlace ? int(held.size()) : kBatchBytes * 8 / sourceBits;
      ArrayRef<Access> batch = loads.take_while(
          [&](const Access &access) { return access.values.begin < end; });
      loads = loads.drop_front(batch.size());
      for (const Access &access : batch)
        load(access);
      if (loads.empty() && operands.fencesLoads)
        keepInFlight(addresses.destination
                         ? batch
                         : ArrayRef(path.sides.source.accesses));
      if (operands.inPlace)
        gpu::BarrierOp::create(emitter);
      for (; !stores.empty() &&
             stores[0].values.begin + stores[0].values.size <= end;
           stores = stores.drop_front())
        store(stores[0]);
    }
    if (addresses.destination)
      return {};
    return {joinVector(
        emitter, converted(llvm::to_vector(llvm::seq<int>(held.size()))))};
  }

private:
  Instruction instructionFor(Role role, const Access &access) {
    const SidePlan &side = path.sides[role];
    bool canJoin = path.geometry.memory[role]->space == Space::Shared ||
                   access.widthBytes < side.widthBytes();
    return {side.opcode,
            access.widthBytes,
            addresses[role]->pointerFor(access),
            predicates.runs(role, access),
            side.keepApart && canJoin,
            role == Role::Source ? operands.prefetchBytes : 0};
  }

  Elements gather(ArrayRef<int> values) const {
    Elements elements;
    for (int value : values)
      elements.push_back(held[value].value_or(
          held[path.loadedAs[value]].value_or(operands.fill)));
    return elements;
  }

  Words converted(ArrayRef<int> values) {
    return pack(emitter,
                convert(emitter, target, gather(values),
                        operands.elementType.source,
                        operands.elementType.destination),
                destinationBits);
  }

  void load(const Access &access) {
    ArrayRef<int> values = path.sides.source.valuesOf(access.values);
    bool halfByte = values.size() * sourceBits < 8;
    auto otherwise = [&] {
      Elements before = gather(values);
      // Either half of the byte may be the one that is taken.
      if (halfByte)
        before.push_back(Element(before.front()));
      return pack(emitter, before, sourceBits);
    };
    Instruction load = instructionFor(Role::Source, access);
    Words words = access.shiftStepBytes
                      ? emitShiftedLoad(emitter, load, access.shiftStepBytes)
                      : emitLoad(emitter, load, otherwise);
    if (halfByte)
      words[0] = words[0] >> addresses.source->shiftWithinByte(access);
    for (auto [value, element] :
         llvm::zip(values, unpack(words, sourceBits, values.size())))
      held[value] = element;
  }

  /// To save a register, ptxas may issue a global load after a shared store,
  /// which doubles the wait. It moves no access across a warp barrier, and that
  /// becomes one NOP. Each load takes a register, however narrow it is.
  void keepInFlight(ArrayRef<Access> batch) {
    if (batch.size() > 1 && batch.size() <= kMaxFencedLoads)
      NVVM::SyncWarpOp::create(emitter, Integer(-1).emit(emitter, kWarpLanes));
  }

  void store(const Access &access) {
    Words words = converted(path.sides.destination.valuesOf(access.values));
    emitStore(emitter, instructionFor(Role::Destination, access), words);
  }

  void emitAsync() {
    for (const Access &access : path.sides.destination.accesses) {
      Value source = addresses.source->pointerFor(access);
      Integer bytes = predicates.sourceBytes(access);
      // The plan vouches for an address's alignment only where it is read.
      if (!bytes.is(access.widthBytes) && !path.geometry.steps)
        source =
            LLVM::SelectOp::create(emitter, isEqual(bytes, 0).emit(emitter, 1),
                                   operands.tile.source.base, source);
      emitAsyncCopy(emitter, instructionFor(Role::Destination, access), source,
                    bytes);
    }
    if (!path.transfer.asynchronous) {
      NVVM::CpAsyncCommitGroupOp::create(emitter);
      NVVM::CpAsyncWaitGroupOp::create(emitter, 0);
    }
  }

  Emitter &emitter;
  const Target &target;
  const Path &path;
  const CopyOperands &operands;
  Predicates predicates;
  int sourceBits, destinationBits;
  ByRole<std::optional<Addresses>> addresses;
  /// By value, in the source's type.
  SmallVector<std::optional<Element>, 0> held;
};

Integer emitCondition(Emitter &emitter, const Condition &condition,
                      const Transfer &declared, const CopyOperands &operands) {
  const LoweredTile &tile = operands.tile[condition.role];
  auto stride = [&] {
    return stridesByLeaf(declared.operand(condition.role).layout.layout,
                         tile)[condition.index];
  };
  auto divides = [&](Integer value) {
    return isEqual(value & (condition.number - 1), 0);
  };
  switch (condition.kind) {
  case Condition::Kind::BaseBytesMultipleOf:
    return divides({emitter, LLVM::PtrToIntOp::create(
                                 emitter, emitter.getI32Type(), tile.base)});
  case Condition::Kind::OffsetMultipleOf:
    return divides(tile.offsetTerm);
  case Condition::Kind::StrideMultipleOf:
    return divides(stride());
  case Condition::Kind::StrideEquals:
    return isEqual(stride(), condition.number);
  case Condition::Kind::ValidAtLeast:
    return isLess(condition.number - 1, operands.valid[condition.index]);
  }
  llvm_unreachable("every condition is handled");
}

SmallVector<Value> emitPaths(Emitter &emitter, const Target &target,
                             ArrayRef<Path> paths,
                             const CopyOperands &operands) {
  const Path &path = paths.front();
  const Transfer &declared = paths.back().transfer;
  Integer holds = 1;
  for (const Condition &condition : path.conditions)
    holds = both(holds, emitCondition(emitter, condition, declared, operands));
  SmallVector<Type> types;
  if (!declared.destination.inMemory())
    types.push_back(VectorType::get(
        llvm::divideCeil(
            path.geometry.values * declared.destination.elementBits, kWordBits),
        emitter.getI32Type()));
  return emitIf(
      emitter, holds, types,
      [&] {
        return PathEmitter(emitter, target, path, declared, operands).emit();
      },
      [&] { return emitPaths(emitter, target, paths.drop_front(), operands); });
}

} // namespace

Value tf::emitPlan(Emitter &emitter, const Target &target, const Plan &plan,
                   const CopyOperands &operands) {
  SmallVector<Value> results = emitPaths(emitter, target, plan.paths, operands);
  return results.empty() ? Value() : results.front();
}
