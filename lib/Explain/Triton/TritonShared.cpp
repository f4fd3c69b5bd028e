//===- TritonShared.cpp - Triton's layouts of shared memory ---------------===//

#include "TritonLayouts.h"

#include "TensorCore.h"
#include "TritonBases.h"
#include "tf/Layout/BitSpan.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace tf::triton;

namespace tf {
namespace {

/// The longest side of one of nvmma_shared's boxes.
constexpr int64_t kBoxExtent = 256;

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
  // Triton's own bases for these leave some elements with no offset, or put
  // their rows in no order of the dimensions.
  if (isTransposed && shape.size() > 2) {
    fields.fail("is known with transposed = true only up to rank 2");
    return {};
  }
  if (!spanBytes) {
    steps.fill(elements, isTransposed ? rising : falling, kBoxExtent);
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

} // namespace

bool hasTransposedBoxes(const TritonEncoding &encoding) {
  auto holds = [&](const char *key, int64_t value) {
    auto field = encoding.fields.find(key);
    return field != encoding.fields.end() &&
           field->second == std::vector<Shape>{Shape{value}};
  };
  return holds("swizzlingbytewidth", 0) && holds("transposed", 1);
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
