//===- Split.h - Splits as users paste or name them -----------------------===//

#ifndef TF_LIB_EXPLAIN_SPLIT_H
#define TF_LIB_EXPLAIN_SPLIT_H

#include "tf/Layout/Parser.h"

namespace tf {

/// What a TiledCopy says of its instruction.
struct CopyAtom {
  int64_t valueBits = 0;
  /// For each thread in one instruction; 0 if the compiler picks.
  int64_t values = 0;
  /// The lanes exchange values: ldmatrix or stmatrix.
  bool isMatrix = false;
  /// tcgen05.ld or tcgen05.st, which is never the instruction of our copy.
  bool usesTensorMemory = false;
};

/// A shard layout that is not fitted to a tile yet.
struct Split {
  ShardLayout shard;
  /// CuTe's tiler, if it has layouts: what mode i of the tile is divided by.
  std::vector<Layout> permutation;
  std::optional<CopyAtom> atom;
  /// CuTe printed it, so it repeats over a tensor's first modes alone.
  bool isPasted = false;
  /// It is one of Triton's encodings, so Triton will pick the width.
  bool isTritons = false;

  void setTiler(std::vector<Layout> modes);
  /// The shard with its tiler and view made to suit `tile`.
  llvm::Expected<ShardLayout> fitTo(llvm::ArrayRef<int64_t> tile) const;
};

enum class MmaOperand : uint8_t { A, B, C };

/// One operand of a tensor-core instruction, repeated over warps.
struct TiledMma {
  /// (thread of the atom, atom along M, along N, along K) to the thread.
  Layout threads;
  /// The atom's M, N and K.
  Shape shape;
  /// For each of M, N and K, what divides it first.
  std::optional<Layout> permutation[3];
  /// The atom's thread-value layouts, by MmaOperand.
  Layout fragments[3];
};

llvm::Expected<Split> splitOf(const TiledMma &mma, MmaOperand operand);

/// "(_16,_64)", "(32:1,32:1)", "16,64" or "16x64".
std::vector<Layout> parseTiler(Parser &parser);
MmaOperand parseMmaOperand(Parser &parser);
/// These read what CuTe C++ or the Python DSL prints, if that is next.
std::optional<Split> parseTiledCopy(Parser &parser);
std::optional<TiledMma> parseTiledMma(Parser &parser);

} // namespace tf

#endif // TF_LIB_EXPLAIN_SPLIT_H
