//===- VectorEmitter.cpp - Emitting the plan of a vector atom -------------===//

#include "VectorEmitter.h"

#include "PtxasWorkarounds.h"
#include "Scheduling.h"
#include "tf/Support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tf;

namespace {

/// Every value is an instruction or part of one, so this bounds the code's
/// size.
constexpr int64_t kMaxValuesPerThread = 1 << 14;

/// Loads a thread's values, converts them, and stores or returns them.
class RegisterMover {
public:
  RegisterMover(const VectorEmitter &atom, PathContext &context)
      : atom(atom), context(context), emitter(context.emitter),
        path(context.path), operands(context.operands),
        sourceBits(path.transfer.source.elementBits),
        destinationBits(path.transfer.destination.elementBits) {}

  SmallVector<Value> emit() {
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
        keepLoadsInFlight(emitter, context.addresses.destination
                                       ? batch.size()
                                       : path.sides.source.accesses.size());
      if (operands.inPlace)
        gpu::BarrierOp::create(emitter);
      for (; !stores.empty() &&
             stores[0].values.begin + stores[0].values.size <= end;
           stores = stores.drop_front())
        store(stores[0]);
    }
    if (context.addresses.destination)
      return {};
    return {joinVector(
        emitter, converted(llvm::to_vector(llvm::seq<int>(held.size()))))};
  }

private:
  Elements gather(ArrayRef<int> values) const {
    Elements elements;
    for (int value : values)
      elements.push_back(held[value].value_or(
          held[path.loadedAs[value]].value_or(operands.fill)));
    return elements;
  }

  Words converted(ArrayRef<int> values) {
    return pack(emitter,
                convert(emitter, context.target, gather(values),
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
    Words words = atom.load(context, access, otherwise);
    if (halfByte)
      words[0] = words[0] >> context.addresses.source->shiftWithinByte(access);
    for (auto [value, element] :
         llvm::zip(values, unpack(words, sourceBits, values.size())))
      held[value] = element;
  }

  void store(const Access &access) {
    Words words = converted(path.sides.destination.valuesOf(access.values));
    atom.store(context, access, words);
  }

  const VectorEmitter &atom;
  PathContext &context;
  Emitter &emitter;
  const Path &path;
  const CopyOperands &operands;
  int sourceBits, destinationBits;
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
        PathContext context(emitter, target, path, declared, operands);
        return static_cast<const VectorEmitter &>(emitterOf(path.via))
            .emitPath(context);
      },
      [&] { return emitPaths(emitter, target, paths.drop_front(), operands); });
}

} // namespace

PathContext::PathContext(Emitter &emitter, const Target &target,
                         const Path &path, const Transfer &declared,
                         const CopyOperands &operands)
    : emitter(emitter), target(target), path(path), operands(operands),
      predicates(path, operands.thread, operands.valid) {
  for (Role role : kRoles)
    if (path.geometry.memory[role])
      addresses[role].emplace(emitter, path, role, operands.tile[role],
                              declared.operand(role).layout.layout,
                              operands.thread, operands.block);
}

Instruction PathContext::instructionFor(Role role, const Access &access) {
  return instructionAt(addresses[role]->pointerFor(access), role, access);
}

Instruction PathContext::instructionAt(Value pointer, Role role,
                                       const Access &access) {
  const SidePlan &side = path.sides[role];
  bool canJoin = path.geometry.memory[role]->space == Space::Shared ||
                 access.widthBytes < side.widthBytes();
  return {access.widthBytes, pointer, predicates.runs(role, access),
          side.keepApart && canJoin,
          role == Role::Source ? operands.prefetchBytes : 0};
}

llvm::Expected<Value> VectorEmitter::emit(Emitter &emitter,
                                          const CopyToEmit &copy) const {
  const Transfer &transfer = copy.transfer;
  if (!transfer.shard())
    return makeError(
        "has an open split; write one, or run --tf-assign-threads");
  if (llvm::Error error =
          checkValuesPerThread(transfer.shard()->values(transfer.shape)))
    return error;
  llvm::Expected<Plan> plan = planTransfer(transfer, copy.target);
  if (!plan)
    return plan.takeError();
  return emitPlan(emitter, copy.target, *plan, copy.operands);
}

SmallVector<Value> VectorEmitter::emitPath(PathContext &context) const {
  return RegisterMover(*this, context).emit();
}

Words VectorEmitter::load(PathContext &context, const Access &access,
                          function_ref<Words()> otherwise) const {
  return emitLoad(context.emitter, context.instructionFor(Role::Source, access),
                  otherwise);
}

void VectorEmitter::store(PathContext &context, const Access &access,
                          ArrayRef<Integer> words) const {
  emitStore(context.emitter, context.instructionFor(Role::Destination, access),
            words);
}

const AtomEmitter &tf::emitterForLoadStore() {
  static const VectorEmitter emitter;
  return emitter;
}

const AtomEmitter &tf::emitterForAuto() { return emitterForLoadStore(); }

llvm::Error tf::checkValuesPerThread(int64_t values) {
  if (values <= kMaxValuesPerThread)
    return llvm::Error::success();
  return makeError("gives each thread {0} elements, but at most {1} can be "
                   "lowered; copy the tile in windows, over a loop or a grid",
                   values, kMaxValuesPerThread);
}

Value tf::emitPlan(Emitter &emitter, const Target &target, const Plan &plan,
                   const CopyOperands &operands) {
  SmallVector<Value> results = emitPaths(emitter, target, plan.paths, operands);
  return results.empty() ? Value() : results.front();
}
