//===- TritonBases.h - What all of Triton's encodings share ---------------===//
//
// Every encoding reduces to bases: for each bit of a register number, a lane, a
// warp or an offset, the element that it moves to. An element is its
// column-major index, and the bases of the set bits combine by XOR.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_EXPLAIN_TRITON_TRITONBASES_H
#define TF_LIB_EXPLAIN_TRITON_TRITONBASES_H

#include "TritonText.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace tf::triton {

using Bases = llvm::SmallVector<int64_t>;

inline bool isSize(int64_t value) {
  return llvm::isPowerOf2_64(value) && value > 0 && value <= kMaxBlockElements;
}

/// Reads an encoding's fields. After a failure they are harmless placeholders.
class Fields {
public:
  Fields(const TritonEncoding &encoding, Parser &parser)
      : encoding(encoding), parser(parser) {
    bool hasCluster =
        !rows("CGALayout", false).empty() || !rows("block", false).empty();
    for (const Shape &blocks : rows("CTAsPerCGA", false))
      hasCluster |=
          llvm::any_of(blocks, [](int64_t count) { return count != 1; });
    if (hasCluster)
      fail("spans a cluster; give the encoding and the shape of one block's "
           "part");
    read.insert({"ctasplitnum", "ctaorder"});
  }
  ~Fields() {
    for (const auto &[key, value] : encoding.fields)
      if (!read.contains(key))
        fail("has the unknown field " + key);
  }

  void fail(const llvm::Twine &what) {
    parser.fail("#ttg." + encoding.name + " " + what);
  }
  bool has(llvm::StringRef key) const {
    return encoding.fields.contains(key.lower());
  }

  llvm::ArrayRef<Shape> rows(llvm::StringRef key, bool isNeeded = true) {
    auto found = encoding.fields.find(*read.insert(key.lower()).first);
    if (found != encoding.fields.end())
      return found->second;
    if (isNeeded)
      fail("needs the field " + key);
    return {};
  }
  Shape list(llvm::StringRef key, size_t count) {
    llvm::ArrayRef<Shape> all = rows(key);
    if (all.size() == 1 && all[0].size() == count)
      return all[0];
    fail(llvm::formatv("needs {0} {1} in {2}", count,
                       count == 1 ? "number" : "numbers", key));
    return Shape(count, 1);
  }
  int64_t number(llvm::StringRef key) { return list(key, 1)[0]; }
  int64_t number(llvm::StringRef key, int64_t otherwise) {
    return has(key) ? number(key) : otherwise;
  }
  Shape sizes(llvm::StringRef key, size_t count) {
    Shape all = list(key, count);
    if (llvm::all_of(all, isSize))
      return all;
    fail("needs powers of two in " + key);
    return Shape(count, 1);
  }
  int64_t size(llvm::StringRef key) { return sizes(key, 1)[0]; }
  Shape order(size_t rank) {
    Shape stated = list("order", rank);
    auto axes = llvm::to_vector<4>(llvm::seq<int64_t>(rank));
    if (std::ranges::is_permutation(stated, axes))
      return stated;
    fail("needs each dimension once in order");
    return axes;
  }

  const TritonEncoding &encoding;
  Parser &parser;

private:
  std::set<std::string> read;
};

/// Hands out the bits of each dimension's coordinate, lowest first.
class Steps {
public:
  explicit Steps(llvm::ArrayRef<int64_t> shape)
      : shape(shape), steps(shape.size(), 1) {}

  /// Past the extent, further bits select duplicates.
  void take(Bases &bases, size_t axis, int64_t count) {
    for (; count > 1; count /= 2) {
      bool isInside = steps[axis] < shape[axis];
      bases.push_back(isInside ? steps[axis] * pitch(axis) : 0);
      steps[axis] *= isInside ? 2 : 1;
    }
  }
  void fill(Bases &bases, llvm::ArrayRef<int64_t> axes,
            int64_t most = INT64_MAX) {
    for (int64_t axis : axes)
      take(bases, axis, std::min(shape[axis], most) / steps[axis]);
  }
  /// The bases that a field lists. Coordinates past the shape are duplicates.
  Bases listed(Fields &fields, llvm::StringRef key) {
    Bases bases;
    for (const Shape &row : fields.rows(key)) {
      int64_t &basis = bases.emplace_back();
      if (row.size() != shape.size() || *llvm::min_element(row) < 0) {
        fields.fail(llvm::formatv(
            "needs {0} coordinates from 0 up in each entry of {1}",
            shape.size(), key));
        break;
      }
      for (auto [axis, coordinate] : llvm::enumerate(row)) {
        basis += coordinate % shape[axis] * pitch(axis);
        steps[axis] = std::max<int64_t>(
            steps[axis], llvm::NextPowerOf2(coordinate % shape[axis]));
      }
    }
    return bases;
  }
  int64_t pitch(size_t axis) const {
    return llvm::product_of(llvm::ArrayRef(shape).take_front(axis));
  }

private:
  Shape shape, steps;
};

/// Each mode has one extent of 2 for each of its bases: with strides where sums
/// are XORs, and otherwise under a swizzle.
inline ComposedLayout layoutOfBases(llvm::ArrayRef<Bases> modes,
                                    Parser &parser) {
  Bases all;
  Shape extents;
  std::vector<Layout> strided;
  int64_t seen = 0, overlap = 0;
  for (const Bases &mode : modes) {
    llvm::SmallVector<Leaf> leaves = {{1, 0}};
    for (int64_t basis : mode) {
      leaves.push_back({2, basis});
      overlap |= seen & basis;
      seen |= basis;
    }
    llvm::append_range(all, mode);
    extents.push_back(int64_t{1} << mode.size());
    strided.push_back(coalesce(Layout::flat(leaves)));
  }
  if (!overlap)
    return {Layout::tuple(std::move(strided))};
  return {Layout::compact(extents), parser.check(Swizzle::fromBases(all))};
}

inline bool checkShape(llvm::ArrayRef<int64_t> shape, Parser &parser) {
  if (shape.empty() || !llvm::all_of(shape, isSize) ||
      sizeOf(shape) > kMaxBlockElements)
    parser.fail(
        llvm::formatv("Triton's layouts need extents that are powers of two, "
                      "with at most {0} elements, but the shape is {1}",
                      kMaxBlockElements, shapeToString(shape)));
  return !parser.failed();
}

} // namespace tf::triton

#endif // TF_LIB_EXPLAIN_TRITON_TRITONBASES_H
