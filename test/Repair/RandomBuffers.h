//===- RandomBuffers.h - Seeded shared tiles, with readers and writers ----===//

#ifndef TF_TEST_REPAIR_RANDOMBUFFERS_H
#define TF_TEST_REPAIR_RANDOMBUFFERS_H

#include "tf/Repair/CopyProgram.h"

#include <random>

namespace tf::test {

/// Deals the bits of a tile of 2^n elements to threads and values at random.
inline ShardLayout randomShard(std::mt19937 &dice, int64_t size,
                               int64_t threads) {
  Leaves bits;
  for (int64_t bit = 1; bit < size; bit *= 2)
    bits.insert(bits.begin() + dice() % (bits.size() + 1), {2, bit});
  size_t threadBits = llvm::Log2_64(threads);
  return {{Layout::tuple(
      {Layout::flat(llvm::ArrayRef(bits).take_front(threadBits)),
       Layout::flat(llvm::ArrayRef(bits).drop_front(threadBits))})}};
}

/// One row-major buffer, stored from one register layout and loaded to others.
inline CopyProgram randomBuffer(std::mt19937 &dice, const Shape &shape,
                                int64_t pitch, int elementBits, int threads,
                                size_t copies) {
  Operand shared{Space::Shared,
                 elementBits,
                 {Layout::flat({{shape[0], pitch}, {shape[1], 1}})},
                 1024};
  CopyProgram program{&defaultTarget()};
  program.buffers.push_back(
      {"stage", {shared.layout, elementBits, shared.alignBytes}});
  for (size_t copy = 0; copy < copies; ++copy) {
    Operand registers{.space = Space::Register,
                      .elementBits = elementBits,
                      .shard = randomShard(dice, sizeOf(shape), threads)};
    Transfer transfer{shape, copy ? shared : registers,
                      copy ? registers : shared};
    transfer.blockThreads = threads;
    program.copies.push_back({transfer});
    program.buffers[0].uses.push_back(
        {copy, copy ? Role::Source : Role::Destination});
  }
  return program;
}

} // namespace tf::test

#endif // TF_TEST_REPAIR_RANDOMBUFFERS_H
