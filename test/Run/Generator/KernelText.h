//===- KernelText.h - The parts of a random kernel's text -----------------===//

#ifndef TF_TEST_RUN_GENERATOR_KERNELTEXT_H
#define TF_TEST_RUN_GENERATOR_KERNELTEXT_H

#include "RandomTiles.h"

#include "tf/Layout/Notation.h"
#include "tf/Layout/Views.h"
#include "tf/Transfer/Transfer.h"

#include "llvm/Support/FormatVariadic.h"

namespace tf::test {

struct Element {
  llvm::StringRef name;
  int bits;
};

inline Element randomElement(Dice &dice) {
  if (dice.percent(45))
    return dice.oneOf<Element>({{"f32", 32}, {"f16", 16}, {"bf16", 16}});
  return dice.oneOf<Element>({{"f64", 64},
                              {"f8E4M3FN", 8},
                              {"f8E5M2", 8},
                              {"f4E2M1FN", 4},
                              {"i64", 64},
                              {"i32", 32},
                              {"i16", 16},
                              {"i8", 8},
                              {"i4", 4},
                              {"ui64", 64},
                              {"ui32", 32},
                              {"ui16", 16},
                              {"ui8", 8},
                              {"ui4", 4}});
}

/// A value of the kernel, and what its type says.
struct Tile {
  std::string value;
  Element element;
  Shape shape;
  Operand operand;

  MemoryTile memory() const {
    return {operand.layout, element.bits, operand.alignBytes};
  }
  std::string type() const {
    std::string head =
        llvm::formatv("!tf.tile<{0}x{1}, {2}", shapeToString(shape),
                      element.name, spaceName(operand.space));
    if (!operand.inMemory())
      return llvm::formatv("{0}, #tf.shard<{1}>>", head,
                           toString(operand.shard));
    return llvm::formatv("{0}, #tf.layout<{1}>, align = {2}>", head,
                         toString(operand.layout), operand.alignBytes);
  }
};

inline std::string listOf(llvm::ArrayRef<int64_t> values) {
  return llvm::formatv("[{0}]", llvm::iterator_range(values));
}

inline std::string wrapKernel(llvm::StringRef name, const Target &target,
                              llvm::StringRef arguments, int64_t threads,
                              int64_t blocks, llvm::StringRef body) {
  return llvm::formatv(R"(gpu.module @kernels [#nvvm.target<chip = "{0}">] {{
  gpu.func @{1}(%one: index{2}) kernel
      attributes {{known_block_size = array<i32: {3}, 1, 1>,
                  known_grid_size = array<i32: {4}, 1, 1>} {{
    %block = gpu.block_id x
{5}    gpu.return
  }
}
)",
                       target.name, name, arguments, threads, blocks, body);
}

/// Adds the argument, and returns the line that lays `tile` over it.
inline std::string declareGlobal(const Tile &tile, int64_t elements,
                                 llvm::StringRef entries,
                                 std::string &arguments) {
  std::string buffer =
      llvm::formatv("memref<{0}x{1}>", elements, tile.element.name);
  arguments += llvm::formatv(",\n      {0}_buffer: {1} {{tf.align = {2}}",
                             tile.value, buffer, tile.operand.alignBytes);
  return llvm::formatv("    {0} = tf.global {0}_buffer{1} : {2} -> {3}\n",
                       tile.value, entries, buffer, tile.type());
}

} // namespace tf::test

#endif // TF_TEST_RUN_GENERATOR_KERNELTEXT_H
