//===- RandomProgram.h - Random kernels whose copies depend on each other -===//

#ifndef TF_TEST_RUN_GENERATOR_RANDOMPROGRAM_H
#define TF_TEST_RUN_GENERATOR_RANDOMPROGRAM_H

#include <cstdint>
#include <set>
#include <string>

namespace tf::test {

struct RandomProgram {
  /// One kernel, to be run with 1 as its first argument. Its layouts are mostly
  /// poor, and it has few barriers to spare. A few of these kernels have a
  /// race.
  std::string text;
  /// Which of "async", "call", "differing holders", "exchange as barrier",
  /// "in place", "loop", "own elements" and "tma" it has.
  std::set<std::string> features;
};

RandomProgram randomProgram(uint64_t seed);

} // namespace tf::test

#endif // TF_TEST_RUN_GENERATOR_RANDOMPROGRAM_H
