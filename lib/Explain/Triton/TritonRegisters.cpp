//===- TritonRegisters.cpp - Triton's layouts of registers ----------------===//

#include "TritonLayouts.h"

#include "TritonBases.h"

using namespace llvm;
using namespace tf::triton;

namespace tf {
namespace {

struct Distribution {
  Bases registers, lanes, warps;
};

Distribution distributeBlocked(Fields &fields, ArrayRef<int64_t> shape) {
  Distribution bases;
  Steps steps(shape);
  Shape order = fields.order(shape.size());
  for (auto [key, index] : {std::pair("sizePerThread", &bases.registers),
                            std::pair("threadsPerWarp", &bases.lanes),
                            std::pair("warpsPerCTA", &bases.warps)}) {
    Shape counts = fields.sizes(key, shape.size());
    for (int64_t axis : order)
      steps.take(*index, axis, counts[axis]);
  }
  steps.fill(bases.registers, order);
  return bases;
}

/// An operand of mma or wgmma, or with no `kWidth` the accumulator.
Distribution distributeMma(Fields &mma, ArrayRef<int64_t> shape,
                           MmaOperand operand, int64_t kWidth = 2) {
  Distribution bases;
  int64_t version = mma.number("versionMajor"), rank = shape.size();
  mma.number("versionMinor", 0);
  ArrayRef<Shape> instruction = mma.rows("instrShape");
  if (version != 2 && version != 3)
    mma.fail("is known in versions 2 and 3 only");
  else if (rank != 2 && (rank != 3 || version != 2))
    mma.fail(formatv("cannot lay out a tensor of rank {0}", rank));
  else if (version == 3 && operand == MmaOperand::B)
    mma.fail("of version 3 reads operand B from shared memory");
  else if (instruction.size() != 1 || instruction[0].size() < 2 ||
           !isSize(instruction[0][1]))
    mma.fail("needs powers of two in instrShape");
  if (mma.parser.failed())
    return bases;

  // Four lanes lie along `inner`, and eight along `outer`.
  int64_t row = rank - 2, column = rank - 1;
  auto [inner, outer] = operand == MmaOperand::B ? std::pair(row, column)
                                                 : std::pair(column, row);
  Steps steps(shape);
  steps.take(bases.registers, inner, kWidth);
  steps.take(bases.lanes, inner, 4);
  steps.take(bases.lanes, outer, 8);
  if (operand != MmaOperand::B)
    steps.take(bases.registers, outer, 2);
  if (operand != MmaOperand::C)
    steps.take(bases.registers, inner, 2);
  else if (version == 3)
    steps.take(bases.registers, inner, instruction[0][1] / 8);

  Shape warps = mma.sizes("warpsPerCTA", rank);
  Shape warpOrder = version == 3 ? Shape{row, column} : Shape{column, row, 0};
  for (int64_t axis : ArrayRef(warpOrder).take_front(rank)) {
    // Warps that differ along the other operand's dimension hold the same.
    if (operand != MmaOperand::C && axis == inner)
      bases.warps.append(Log2_64(warps[axis]), 0);
    else
      steps.take(bases.warps, axis, warps[axis]);
  }
  steps.fill(bases.registers, {inner, outer, 0});
  return bases;
}

Distribution distribute(const TritonEncoding &encoding, ArrayRef<int64_t> shape,
                        Parser &parser) {
  Fields fields(encoding, parser);
  if (encoding.name == "blocked")
    return distributeBlocked(fields, shape);
  if (encoding.name == "nvidia_mma")
    return distributeMma(fields, shape, MmaOperand::C);
  if (encoding.name == "linear") {
    Steps steps(shape);
    Distribution bases{steps.listed(fields, "register"),
                       steps.listed(fields, "lane"),
                       steps.listed(fields, "warp")};
    steps.fill(bases.registers, to_vector(reverse(seq<int64_t>(shape.size()))));
    return bases;
  }
  if (encoding.name == "dot_op") {
    int64_t index = fields.number("opIdx");
    if (!encoding.parent || encoding.parent->name != "nvidia_mma" ||
        (index != 0 && index != 1)) {
      fields.fail("needs an opIdx of 0 or 1, and a #ttg.nvidia_mma as parent");
      return {};
    }
    Fields mma(*encoding.parent, parser);
    return distributeMma(mma, shape, MmaOperand(index), fields.size("kWidth"));
  }
  if (encoding.name != "slice") {
    fields.fail("is no known layout of registers; those are blocked, "
                "nvidia_mma, dot_op, slice and linear");
    return {};
  }
  size_t axis = fields.number("dim");
  if (!encoding.parent || axis > shape.size()) {
    fields.fail("needs a parent, and one of its dimensions as dim");
    return {};
  }
  // An extent of 1 changes no column-major index.
  Shape whole(shape);
  whole.insert(whole.begin() + axis, 1);
  return distribute(*encoding.parent, whole, parser);
}

} // namespace

Split splitOf(const TritonType &type, Parser &parser) {
  if (!checkShape(type.shape, parser))
    return {};
  auto [registers, threads, warps] =
      distribute(type.encoding, type.shape, parser);
  // Triton accesses no element twice from one thread.
  erase(registers, 0);
  if (threads.size() != Log2_32(kMeshLanes))
    parser.fail(formatv("#ttg.{0} must have {1} lanes in a warp",
                        type.encoding.name, kMeshLanes));
  threads.append(warps);
  if (threads.size() + registers.size() > Log2_64(kMaxBlockElements))
    parser.fail(formatv("#ttg.{0} gives a block over {1} values",
                        type.encoding.name, kMaxBlockElements));
  if (parser.failed())
    return {};
  return {.shard = {layoutOfBases({threads, registers}, parser), type.shape},
          .isTritons = true};
}

} // namespace tf
