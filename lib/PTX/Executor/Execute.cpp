//===- Execute.cpp - Run PTX on the CPU with real data, and check it ------===//

#include "tf/PTX/Execute.h"

#include "Atomics.h"
#include "Checks/GridHazards.h"
#include "Grid.h"
#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::ptx;

namespace {

bool canRun(const Program &program, const Op &op) {
  if (op.kind != Op::Memory)
    return op.kind != Op::Opaque;
  const Access &access = program.accesses[op.access];
  if (access.operation == Access::Atomic)
    return access.widthBytes;
  return access.operation != Access::Other || access.isPrefetch;
}

/// The lowering makes some accesses of a copy volatile or relaxed only so that
/// ptxas does not join them, and marks those with a comment. Taking them to be
/// strong would hide the races between two copies.
void weakenMarkedAccesses(Program &program, llvm::StringRef ptx) {
  llvm::SmallVector<llvm::StringRef, 0> lines;
  ptx.split(lines, '\n');
  for (const Op &op : program.ops) {
    int line = program.origins[op.origin].instruction->ptxLine;
    if (op.kind == Op::Memory && line &&
        lines[line - 1].rtrim().ends_with("; // weak"))
      program.accesses[op.access].ordering = 0;
  }
}

llvm::Error refuseUnknownInstructions(const Program &program) {
  for (const Op &op : program.ops)
    if (!canRun(program, op))
      return program.errorAt(
          op.origin, Fault::UnknownInstruction,
          "unknown instruction: the CPU executor cannot run it");
  return llvm::Error::success();
}

/// Arguments that begin at the same host byte alias, as they would on a GPU.
uint64_t pointerTo(LaunchState &state, const Buffer &buffer, size_t index) {
  auto same = llvm::find_if(state.regions, [&](const Region &region) {
    return !buffer.bytes.empty() &&
           region.bytes.data() == buffer.bytes.data() &&
           region.bytes.size() == buffer.bytes.size();
  });
  uint64_t start = same != state.regions.end()
                       ? same->address
                       : state.addBuffer(buffer.bytes, buffer.misalignmentBytes,
                                         "argument " + std::to_string(index));
  return start + buffer.pointerOffsetBytes;
}

llvm::Expected<Bytes> encode(LaunchState &state, const Argument &argument,
                             size_t index) {
  if (const auto *buffer = std::get_if<Buffer>(&argument))
    return scalar(pointerTo(state, *buffer, index));
  const auto *tensor = std::get_if<MappedTensor>(&argument);
  if (!tensor)
    return std::get<Bytes>(argument);
  TensorMap map = tensor->map;
  map.address = pointerTo(state, tensor->buffer, index);
  if (llvm::Error error = map.verify())
    return makeError("argument {0}: {1}", index,
                     llvm::toString(std::move(error)));
  return scalar(map);
}

llvm::Error bindArguments(LaunchState &state,
                          llvm::ArrayRef<Argument> arguments) {
  const Function &kernel = *state.program.kernel;
  if (arguments.size() != kernel.parameters.size())
    return makeError(
        "kernel '{0}' is given {1} arguments; its parameters are:{2}",
        kernel.name, arguments.size(), listParameters(kernel));
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    llvm::Expected<Bytes> value = encode(state, argument, index);
    if (!value)
      return value.takeError();
    if (std::ssize(value->bytes) != kernel.parameters[index].sizeBytes)
      return makeError("argument {0} of kernel '{1}' has {2} B, not {3}; its "
                       "parameters are:{4}",
                       index, kernel.name, value->bytes.size(),
                       kernel.parameters[index].sizeBytes,
                       listParameters(kernel));
    state.setParameter(index, 0, value->bytes);
  }
  return llvm::Error::success();
}

std::string uncostedName(const Access &access, Space space) {
  if (access.isFragment)
    return access.isLoad() ? "wmma_load" : "wmma_store";
  return space == Space::Shared ? "shared_atomic" : "global_atomic";
}

Execution summarize(const Program &program, const Tally &tally) {
  std::map<uint32_t, InstructionCounts> byOrigin;
  for (const Op &op : program.ops) {
    if (op.kind != Op::Memory)
      continue;
    ClassTally site = tally.accesses[op.access].total();
    if (!site.sides[0] && !site.sides[1] && !site.bulkBytes)
      continue;
    InstructionCounts &counts = byOrigin[op.origin];
    counts = {program.locationOf(op.origin),
              program.origins[op.origin].instruction->ptxLine,
              program.opcodeOf(op.origin),
              {},
              site.bulkBytes};
    for (const auto &side : site.sides)
      if (side)
        counts.figures[side->costliest.traffic] = side->figures;
  }
  Execution execution{.warpInstructions = tally.warpInstructions};
  for (auto &[origin, counts] : byOrigin)
    execution.instructions.push_back(std::move(counts));
  for (auto [access, site] : llvm::zip(program.accesses, tally.accesses))
    for (const auto &[kind, counted] : site.classes)
      if (access.operation == Access::Atomic || access.isFragment)
        execution.uncostedRequests[uncostedName(access, kind.space)] +=
            counted.uncostedRequests;
  std::erase_if(execution.uncostedRequests,
                [](const auto &entry) { return !entry.second; });
  return execution;
}

} // namespace

Counts Execution::total(Traffic traffic) const {
  Counts sum;
  for (const InstructionCounts &instruction : instructions)
    if (const auto &side = instruction.figures[traffic])
      sum += side->total;
  return sum;
}

llvm::Expected<Execution> ptx::execute(llvm::StringRef ptx,
                                       const Launch &launch) {
  llvm::Expected<Module> module = readModule(ptx, "<ptx>");
  if (!module)
    return module.takeError();
  llvm::Expected<const Function &> kernel = module->findKernel(launch.kernel);
  if (!kernel)
    return kernel.takeError();
  llvm::Expected<const Target &> target = chooseTarget(*module, launch.target);
  if (!target)
    return target.takeError();
  llvm::Expected<Program> program =
      decode(*module, *kernel, /*isChecked=*/true);
  if (!program)
    return program.takeError();
  if (llvm::Error error = refuseUnknownInstructions(*program))
    return error;
  weakenMarkedAccesses(*program, ptx);
  inferOrderings(*program);
  if (llvm::Error error = allocateRegisters(*program))
    return error;

  llvm::Expected<LaunchState> state = LaunchState::create(
      *program, *target, launch.grid, launch.block,
      kernel->cluster.value_or(Dim3()), launch.dynamicSharedBytes);
  if (!state)
    return state.takeError();
  GridHazards gridHazards(*state);
  state->checked = true;
  state->gridHazards = &gridHazards;
  state->instructionLimit = launch.instructionLimit;
  if (llvm::Error error = bindArguments(*state, launch.arguments))
    return error;
  llvm::Expected<Tally> tally =
      runBlocks(*state, state->grid.count(),
                [](int64_t index) { return WeightedBlock{index}; });
  if (!tally)
    return tally.takeError();
  return summarize(*program, *tally);
}
