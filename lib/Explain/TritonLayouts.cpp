//===- TritonLayouts.cpp - What Triton's encodings mean -------------------===//
//
// Every encoding reduces to bases: for each bit of a register number, a lane, a
// warp or an offset, the element that it moves to. An element is its
// column-major index, and the bases of the set bits combine by XOR.
//
//===----------------------------------------------------------------------===//

#include "TritonLayouts.h"

#include "TensorCore.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/BitSpan.h"
#include "tf/Layout/Notation.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace tf {
namespace {

using Bases = SmallVector<int64_t>;

/// The longest side of one of nvmma_shared's boxes.
constexpr int64_t kBoxExtent = 256;

bool isSize(int64_t value) {
  return isPowerOf2_64(value) && value > 0 && value <= kMaxBlockElements;
}

/// Reads an encoding's fields. After a failure they are harmless placeholders.
class Fields {
public:
  Fields(const TritonEncoding &encoding, Parser &parser)
      : encoding(encoding), parser(parser) {
    bool hasCluster =
        !rows("CGALayout", false).empty() || !rows("block", false).empty();
    for (const Shape &blocks : rows("CTAsPerCGA", false))
      hasCluster |= any_of(blocks, [](int64_t count) { return count != 1; });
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

  void fail(const Twine &what) {
    parser.fail("#ttg." + encoding.name + " " + what);
  }
  bool has(StringRef key) const {
    return encoding.fields.contains(key.lower());
  }

  ArrayRef<Shape> rows(StringRef key, bool isNeeded = true) {
    auto found = encoding.fields.find(*read.insert(key.lower()).first);
    if (found != encoding.fields.end())
      return found->second;
    if (isNeeded)
      fail("needs the field " + key);
    return {};
  }
  Shape list(StringRef key, size_t count) {
    ArrayRef<Shape> all = rows(key);
    if (all.size() == 1 && all[0].size() == count)
      return all[0];
    fail(formatv("needs {0} {1} in {2}", count,
                 count == 1 ? "number" : "numbers", key));
    return Shape(count, 1);
  }
  int64_t number(StringRef key) { return list(key, 1)[0]; }
  int64_t number(StringRef key, int64_t otherwise) {
    return has(key) ? number(key) : otherwise;
  }
  Shape sizes(StringRef key, size_t count) {
    Shape all = list(key, count);
    if (all_of(all, isSize))
      return all;
    fail("needs powers of two in " + key);
    return Shape(count, 1);
  }
  int64_t size(StringRef key) { return sizes(key, 1)[0]; }
  Shape order(size_t rank) {
    Shape stated = list("order", rank);
    auto axes = to_vector<4>(seq<int64_t>(rank));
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
  explicit Steps(ArrayRef<int64_t> shape)
      : shape(shape), steps(shape.size(), 1) {}

  /// Past the extent, further bits select duplicates.
  void take(Bases &bases, size_t axis, int64_t count) {
    for (; count > 1; count /= 2) {
      bool isInside = steps[axis] < shape[axis];
      bases.push_back(isInside ? steps[axis] * pitch(axis) : 0);
      steps[axis] *= isInside ? 2 : 1;
    }
  }
  void fill(Bases &bases, ArrayRef<int64_t> axes, int64_t most = INT64_MAX) {
    for (int64_t axis : axes)
      take(bases, axis, std::min(shape[axis], most) / steps[axis]);
  }
  /// The bases that a field lists. Coordinates past the shape are duplicates.
  Bases listed(Fields &fields, StringRef key) {
    Bases bases;
    for (const Shape &row : fields.rows(key)) {
      int64_t &basis = bases.emplace_back();
      if (row.size() != shape.size() || *min_element(row) < 0) {
        fields.fail(
            formatv("needs {0} coordinates from 0 up in each entry of {1}",
                    shape.size(), key));
        break;
      }
      for (auto [axis, coordinate] : enumerate(row)) {
        basis += coordinate % shape[axis] * pitch(axis);
        steps[axis] = std::max<int64_t>(steps[axis],
                                        NextPowerOf2(coordinate % shape[axis]));
      }
    }
    return bases;
  }
  int64_t pitch(size_t axis) const {
    return product_of(ArrayRef(shape).take_front(axis));
  }

private:
  Shape shape, steps;
};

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
  Distribution bases = distribute(*encoding.parent, whole, parser);
  erase(bases.registers, 0);
  return bases;
}

/// Each mode has one extent of 2 for each of its bases: with strides where sums
/// are XORs, and otherwise under a swizzle.
ComposedLayout layoutOfBases(ArrayRef<Bases> modes, Parser &parser) {
  Bases all;
  Shape extents;
  std::vector<Layout> strided;
  int64_t seen = 0, overlap = 0;
  for (const Bases &mode : modes) {
    SmallVector<Leaf> leaves = {{1, 0}};
    for (int64_t basis : mode) {
      leaves.push_back({2, basis});
      overlap |= seen & basis;
      seen |= basis;
    }
    append_range(all, mode);
    extents.push_back(int64_t{1} << mode.size());
    strided.push_back(coalesce(Layout::flat(leaves)));
  }
  if (!overlap)
    return {Layout::tuple(std::move(strided))};
  return {Layout::compact(extents), parser.check(Swizzle::fromBases(all))};
}

/// From the element of each bit of an offset to the offsets of each dimension.
/// A basis of 0 is a bit that no element has.
std::vector<Bases> invert(const Bases &elements, ArrayRef<int64_t> shape,
                          Fields &fields) {
  std::vector<Bases> offsets(shape.size());
  BitSpan span;
  if (elements.size() <= kMaxSwizzleBits)
    for (int64_t element : elements)
      span.insert(element);
  for (auto [axis, extent] : enumerate(shape)) {
    for (int64_t step = 1; step < extent; step *= 2) {
      int64_t bits = BitSpan(span).insert(step * Steps(shape).pitch(axis));
      if (!bits)
        fields.fail("gives no offset to some elements of " +
                    shapeToString(shape));
      offsets[axis].push_back(bits ^ bit_floor(uint64_t(bits)));
    }
  }
  return offsets;
}

Tensor denseTensor(const Bases &elements, ArrayRef<int64_t> shape,
                   Fields &fields) {
  return {.layout =
              layoutOfBases(invert(elements, shape, fields), fields.parser),
          .space = Space::Shared};
}

Tensor placeSwizzled(Fields &fields, ArrayRef<int64_t> shape) {
  Shape order = fields.order(shape.size());
  Bases elements, swizzle;
  Steps(shape).fill(elements, order);
  Tensor tensor = denseTensor(elements, shape, fields);
  int64_t run = fields.size("vec"), rowsPerPhase = fields.size("perPhase"),
          phases = fields.size("maxPhase"), columns = shape[order[0]];
  for (int64_t bit = 1; order.size() > 1 && bit < columns * shape[order[1]];
       bit *= 2)
    swizzle.push_back(bit ^
                      run * (bit / columns / rowsPerPhase % phases) % columns);
  tensor.layout.swizzle = fields.parser.check(Swizzle::fromBases(swizzle));
  return tensor;
}

Tensor placeForMma(Fields &fields, ArrayRef<int64_t> shape) {
  int64_t spanBytes = fields.number("swizzlingByteWidth"),
          bits = fields.size("elementBitWidth");
  bool isTransposed = fields.number("transposed"),
       isPadded = fields.number("fp4Padded", 0);
  fields.number("rank", 0);
  auto rising = to_vector(seq<int64_t>(shape.size()));
  auto falling = to_vector(reverse(rising));
  Bases elements;
  Steps steps(shape);
  if (!spanBytes) {
    steps.fill(elements, falling, kBoxExtent);
    steps.fill(elements, falling);
    return denseTensor(elements, shape, fields);
  }
  if (!is_contained({32, 64, 128}, spanBytes) || bits > 64) {
    fields.fail("needs a swizzlingByteWidth of 0, 32, 64 or 128, and elements "
                "of at most 64 bits");
    return {};
  }
  int64_t along = isTransposed ? 0 : falling[0];
  int64_t columns = spanBytes * 8 / bits / (isPadded ? 2 : 1);
  if (shape[along] < columns || product_of(shape) / shape[along] < 8)
    fields.fail(
        formatv("needs at least 8 rows of {0} elements, but the shape is {1}",
                columns, shapeToString(shape)));
  steps.take(elements, along, columns);
  // Eight unused bytes follow each eight.
  if (isPadded && elements.size() >= 3)
    elements.insert(elements.begin() + 3, 0);
  erase(falling, along);
  steps.fill(elements, falling, kBoxExtent);
  steps.fill(elements, rising);
  Tensor tensor = denseTensor(elements, shape, fields);
  Swizzle onBytes =
      cantFail(Swizzle::fromParameters({int(Log2_64(spanBytes / 16)), 4, 3}));
  tensor.layout.swizzle = fields.parser.check(swizzleOnElements(onBytes, bits));
  return tensor;
}

Tensor placePadded(Fields &fields, ArrayRef<int64_t> shape) {
  Bases elements;
  if (fields.has("offset"))
    elements = Steps(shape).listed(fields, "offset");
  else if (equal(fields.list("shape", shape.size()), shape))
    Steps(shape).fill(elements, fields.order(shape.size()));
  else
    fields.fail("is for another shape than " + shapeToString(shape));
  Tensor tensor = denseTensor(elements, shape, fields);
  if (!all_of(elements, isSize) ||
      !all_of(fields.encoding.paddings, [](auto padding) {
        return isSize(padding.first) && isSize(padding.second);
      }))
    fields.fail("needs powers of two as its paddings, and offsets that each "
                "move along one bit of one dimension");
  if (fields.parser.failed())
    return tensor;
  std::vector<Layout> modes;
  for (const Bases &offsets : invert(elements, shape, fields)) {
    SmallVector<Leaf> leaves = {{1, 0}};
    for (int64_t offset : offsets) {
      int64_t padded = offset;
      for (auto [interval, pad] : fields.encoding.paddings)
        padded += offset / interval * pad;
      leaves.push_back({2, padded});
    }
    modes.push_back(coalesce(Layout::flat(leaves)));
  }
  tensor.layout = {Layout::tuple(std::move(modes))};
  return tensor;
}

/// How many dimensions a shared encoding describes.
size_t rankOf(Fields &fields, size_t otherwise) {
  if (fields.encoding.name == "nvmma_shared")
    return fields.number("rank", 2);
  ArrayRef<Shape> rows =
      fields.rows(fields.has("order") ? "order" : "offset", false);
  return rows.empty() ? otherwise : rows[0].size();
}

bool checkShape(ArrayRef<int64_t> shape, Parser &parser) {
  if (shape.empty() || !all_of(shape, isSize) ||
      sizeOf(shape) > kMaxBlockElements)
    parser.fail(formatv("Triton's layouts need extents that are powers of two, "
                        "with at most {0} elements, but the shape is {1}",
                        kMaxBlockElements, shapeToString(shape)));
  return !parser.failed();
}

} // namespace

Split splitOf(const TritonType &type, Parser &parser) {
  if (!checkShape(type.shape, parser))
    return {};
  auto [registers, threads, warps] =
      distribute(type.encoding, type.shape, parser);
  if (threads.size() != Log2_32(kMeshLanes))
    parser.fail(formatv("#ttg.{0} must have {1} lanes in a warp",
                        type.encoding.name, kMeshLanes));
  threads.append(warps);
  if (threads.size() + registers.size() > Log2_64(kMaxBlockElements))
    parser.fail(formatv("#ttg.{0} gives a block over {1} values",
                        type.encoding.name, kMaxBlockElements));
  if (parser.failed())
    return {};
  return {{layoutOfBases({threads, registers}, parser), type.shape}};
}

Tensor tensorOf(const TritonType &type, bool keepsStages, Parser &parser) {
  const TritonEncoding &encoding = type.encoding;
  Fields fields(encoding, parser);
  size_t rank = std::min(rankOf(fields, type.shape.size()), type.shape.size());
  ArrayRef<int64_t> window = ArrayRef(type.shape).take_back(rank);
  ArrayRef<int64_t> shape = type.allocatedShape.size() < rank
                                ? window
                                : ArrayRef(type.allocatedShape).take_back(rank);
  if (!checkShape(shape, parser) || !checkShape(window, parser))
    return {};
  Tensor tensor;
  if (encoding.name == "swizzled_shared") {
    tensor = placeSwizzled(fields, shape);
  } else if (encoding.name == "nvmma_shared") {
    tensor = placeForMma(fields, shape);
  } else if (encoding.name == "padded_shared") {
    tensor = placePadded(fields, shape);
  } else if (encoding.name == "shared_linear") {
    fields.number("alignment", 0);
    tensor = denseTensor(Steps(shape).listed(fields, "offset"), shape, fields);
  } else {
    fields.fail(
        "is no known layout of shared memory; those are swizzled_shared, "
        "nvmma_shared, padded_shared and shared_linear");
  }
  if (parser.failed())
    return {};

  Layout &layout = tensor.layout.layout;
  int64_t stageElements = layout.offsetRange().second + 1;
  if (window != shape)
    layout = parser.check(
        composeModes(layout, map_to_vector(window, [](int64_t extent) {
                       return Layout(extent, 1);
                     })));
  std::vector<Layout> modes = layout.modes().vec();
  if (keepsStages && rank < type.shape.size()) {
    Shape stages(ArrayRef(type.shape).drop_back(rank));
    if (stages.size() > 1)
      fields.fail("has more than one dimension of buffers before it");
    modes.insert(
        modes.begin(),
        Layout(stages[0], int64_t(alignTo(stageElements,
                                          tensor.layout.swizzle.period()))));
    layout = Layout::tuple(std::move(modes));
  }
  return tensor;
}

} // namespace tf
