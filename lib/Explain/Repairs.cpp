//===- Repairs.cpp - Repairs for copies as users write them ---------------===//

#include "tf/Repair/Repairs.h"
#include "Readers.h"
#include "TensorCore.h"
#include "tf/Explain/Explain.h"

#include "llvm/ADT/Sequence.h"

#include <map>

using namespace llvm;

namespace tf {

/// Whether lanes lie as in every fragment of mma and wgmma: four along a row,
/// and then one in each of eight rows. The instruction fixes such a layout.
static bool isFragment(const Shape &shape, const Operand &registers) {
  constexpr int kLanesInRow = 4;
  const ShardLayout &shard = registers.shard;
  if (shape.size() != 2 || shard.threads() < kWarpLanes)
    return false;
  auto placeOf = [&](int lane) {
    return coordinatesOf(shard.indexOf(shape, lane, 0).value_or(0), shape);
  };
  size_t across = placeOf(1)[1] ? 1 : 0;
  int64_t run = placeOf(1)[across];
  for (int lane = 0; lane < kWarpLanes; ++lane)
    if (placeOf(lane)[across] != lane % kLanesInRow * run ||
        placeOf(lane)[1 - across] != lane / kLanesInRow)
      return false;
  return run * registers.elementBits < kCoreRowBits;
}

static MemoryTile tileOf(const Operand &operand) {
  return {operand.layout, operand.elementBits, operand.alignBytes};
}

/// The slice that a copy takes of a buffer, less the modes that count stages.
static decltype(SharedUse::view) viewOf(const BufferUse &use, size_t rank) {
  return [selection = use.slice,
          rank](MemoryTile tile) -> Expected<MemoryTile> {
    if (selection)
      if (Error error = slice(tile.layout, *selection).moveInto(tile.layout))
        return error;
    Layout &layout = tile.layout.layout;
    if (layout.rank() > rank)
      layout = Layout::tuple(layout.modes().take_front(rank).vec());
    return tile;
  };
}

static CopyProgram::Buffer describeBuffer(StringRef name, const BufferUse &use,
                                          int elementBits) {
  CopyProgram::Buffer buffer{name.str(), tileOf(use.whole)};
  buffer.tile.elementBits = elementBits;
  if (use.isReadByWgmma || use.isReadByTma)
    buffer.isReadable = [use](const MemoryTile &tile) {
      Operand operand{Space::Shared, tile.elementBits, tile.layout,
                      tile.alignBytes};
      return (!use.isReadByWgmma ||
              expectedToOptional(matchWgmmaLayout(operand))) &&
             (!use.isReadByTma || expectedToOptional(matchTmaLayout(operand)));
    };
  return buffer;
}

/// Whether each copy sees the buffer as its use says.
static bool isUnderstood(const CopyProgram &program,
                         const CopyProgram::Buffer &buffer) {
  return all_of(buffer.uses, [&](const CopyProgram::Use &use) {
    const Operand &operand =
        program.copies[use.copy].transfer.operand(use.role);
    std::optional<MemoryTile> seen = expectedToOptional(use.view(buffer.tile));
    return seen && seen->layout == operand.layout &&
           seen->elementBits == operand.elementBits;
  });
}

static bool isFree(const CopyProgram &program,
                   const CopyProgram::Registers &uses) {
  const Transfer &first = program.copies[uses.front().copy].transfer;
  const ShardLayout &shard = first.operand(uses.front().role).shard;
  return !isFragment(first.shape, first.operand(uses.front().role)) &&
         all_of(uses, [&](const CopyProgram::Use &use) {
           const Transfer &transfer = program.copies[use.copy].transfer;
           return transfer.shape == first.shape &&
                  transfer.operand(use.role).shard == shard;
         });
}

void addRepairs(ArrayRef<Copy> copies, Result &result) {
  // A kernel that TileFerry lays out itself is not the user's to repair.
  if (any_of(copies,
             [](const Copy &copy) { return copy.isPlanned || copy.ragged; }))
    return;
  // A side with no name is a buffer of its own.
  using Key = std::tuple<std::string, size_t, Role>;
  std::map<Key, CopyProgram::Buffer> buffers;
  std::map<Key, CopyProgram::Registers> registers;
  CopyProgram program{result.target};
  for (auto [index, copy] : enumerate(copies)) {
    program.copies.push_back({copy.transfer, copy.facts.staticTrips});
    for (Role role : kRoles) {
      const Operand &operand = copy.transfer.operand(role);
      const std::string &name = role == Role::Source
                                    ? copy.facts.sourceBuffer
                                    : copy.facts.destinationBuffer;
      Key key = name.empty() ? Key("", index, role) : Key(name, 0, {});
      if (operand.space == Space::Register &&
          (copy.transfer.source.inMemory() ||
           copy.transfer.destination.inMemory() || !name.empty()))
        registers[key].push_back({index, role});
      if (operand.space != Space::Shared)
        continue;
      BufferUse use = copy.buffers[role].value_or(BufferUse{operand});
      buffers.try_emplace(key, describeBuffer(name, use, operand.elementBits))
          .first->second.uses.push_back(
              {index, role, viewOf(use, copy.transfer.shape.size())});
    }
  }
  for (CopyProgram::Buffer &buffer : make_second_range(buffers))
    if (isUnderstood(program, buffer))
      program.buffers.push_back(std::move(buffer));
  for (CopyProgram::Registers &uses : make_second_range(registers))
    if (isFree(program, uses))
      program.registers.push_back(std::move(uses));
  addRepairs(program, to_vector(seq(copies.size())), result);
}

} // namespace tf
