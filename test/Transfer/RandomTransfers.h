//===- RandomTransfers.h - Seeded transfers for property tests ------------===//

#ifndef TF_TEST_TRANSFER_RANDOMTRANSFERS_H
#define TF_TEST_TRANSFER_RANDOMTRANSFERS_H

#include "Naive.h"

#include <random>

namespace tf::test {

class RandomTransfers {
public:
  explicit RandomTransfers(unsigned seed) : engine(seed) {}

  /// With `linear`, every extent and stride is a power of two.
  Transfer betweenMemories(bool linear);
  /// Any pair of spaces with one in memory, and a split.
  Transfer withSplit();
  ShardLayout shardFor(const Shape &shape);
  const Target &target();

  /// Leaves some of a static transfer's numbers to run time.
  Transfer forget(Transfer transfer);
  /// Gives a value to all that `transfer` leaves open. Nothing if elements
  /// meet.
  std::optional<Concrete> instantiate(const Transfer &transfer);

  int64_t below(int64_t count) { return int64_t(engine() % count); }
  bool oneIn(int64_t count) { return !below(count); }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  Operand memoryOperand(Space space, int bits, const Shape &shape, bool linear);
  template <typename T>
  void shuffle(T &items) {
    for (size_t i = items.size(); i > 1; --i)
      std::swap(items[i - 1], items[below(i)]);
  }

  std::mt19937_64 engine;
};

/// For failure messages.
std::string describe(const Transfer &transfer);

} // namespace tf::test

#endif // TF_TEST_TRANSFER_RANDOMTRANSFERS_H
