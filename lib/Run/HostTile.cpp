//===- HostTile.cpp - Tiles, views and copies, point by point -------------===//

#include "HostTile.h"

#include "tf/Run/Elements.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace tf;

namespace {

using Mode = HostTile::Mode;

void window(HostTile &tile, WindowOp op, ArrayRef<int64_t> indices) {
  auto modes = std::exchange(tile.modes, {});
  for (auto [dimension, mode, step, offset, extent] : llvm::enumerate(
           modes, op.getSteps(), op.getOffsets(), op.getExtents())) {
    int64_t start = offset;
    if (step)
      start += uint64_t(step) * indices.consume_front();
    if (llvm::is_contained(op.getDrop().value_or(ArrayRef<int64_t>()),
                           int64_t(dimension)))
      tile.origin += mode.offset(start);
    else
      tile.modes.push_back(
          {ShapedType::isDynamic(extent) ? mode.extent : extent,
           [start, whole = std::move(mode.offset)](int64_t c) {
             return whole(start + c);
           }});
  }
}

void permute(HostTile &tile, ArrayRef<int64_t> order) {
  auto modes = std::exchange(tile.modes, {});
  for (int64_t dimension : order)
    tile.modes.push_back(std::move(modes[dimension]));
}

/// The verifier has made sure that the result is a layout, so the offset of a
/// point is the sum of those of its coordinates alone.
void reshape(HostTile &tile, Shape shape, bool rowMajor) {
  auto modes = std::exchange(tile.modes, {});
  if (rowMajor) {
    std::ranges::reverse(modes);
    std::ranges::reverse(shape);
  }
  auto offsetOf = [modes](int64_t index) {
    int64_t offset = 0;
    for (const Mode &mode : modes) {
      offset += mode.offset(index % mode.extent);
      index /= mode.extent;
    }
    return offset;
  };
  int64_t corner = offsetOf(0), stride = 1;
  tile.origin += corner;
  for (int64_t extent : shape) {
    tile.modes.push_back(
        {extent, [=](int64_t c) { return offsetOf(c * stride) - corner; }});
    stride *= extent;
  }
  if (rowMajor)
    std::ranges::reverse(tile.modes);
}

void broadcast(HostTile &tile, ArrayRef<int64_t> shape) {
  Mode repeated{1, [](int64_t) { return int64_t{0}; }};
  tile.modes.insert(tile.modes.begin(), shape.size() - tile.modes.size(),
                    repeated);
  for (auto [mode, extent] : llvm::zip_equal(tile.modes, shape)) {
    if (mode.extent != extent) {
      tile.origin += mode.offset(0);
      mode = {extent, repeated.offset};
    }
  }
}

void restride(HostTile &tile, StridedOp op, ArrayRef<int64_t> indices) {
  // The new layout counts from the base that the source's type describes.
  for (const Mode &mode : std::exchange(tile.modes, {}))
    tile.origin += mode.offset(0);
  const ComposedLayout &layout = op.getType().getMemoryLayout();
  tile.origin +=
      layout.offset - op.getSource().getType().getMemoryLayout().offset;
  if (op.getIndex())
    tile.origin += op.getStep() * indices.front();
  for (const Layout &mode : layout.layout.modes())
    tile.addMode(mode.leaves());
}

/// Steps to the next coordinate, varying `dimensions` with the first fastest.
bool advance(Shape &coordinate, ArrayRef<int64_t> shape,
             ArrayRef<size_t> dimensions) {
  for (size_t dimension : dimensions) {
    if (++coordinate[dimension] < shape[dimension])
      return true;
    coordinate[dimension] = 0;
  }
  return false;
}

} // namespace

void HostTile::addMode(const Leaves &leaves) {
  // Unsigned, so that a wild run-time value wraps and is then out of bounds.
  uint64_t extent = 1;
  for (const Leaf &leaf : leaves)
    extent *= leaf.extent.factor();
  modes.push_back(
      {int64_t(extent), [leaves](int64_t coordinate) {
         uint64_t offset = 0;
         for (const Leaf &leaf : ArrayRef(leaves).drop_back()) {
           int64_t size = std::max<int64_t>(leaf.extent.factor(), 1);
           offset += uint64_t(coordinate % size) * leaf.stride.factor();
           coordinate /= size;
         }
         return int64_t(offset +
                        uint64_t(coordinate) * leaves.back().stride.factor());
       }});
}

HostTile tf::allocateTile(TileType type) {
  ComposedLayout layout =
      type.inMemory() ? type.getMemoryLayout()
                      : ComposedLayout{Layout::compact(type.getShape())};
  auto owner = std::make_shared<std::vector<uint8_t>>(llvm::divideCeil(
      (layout.offsetRange().second + 1) * type.getElementBits(), 8));
  HostTile tile{*owner,     owner,         type.getElementType(),
                /*base=*/0, layout.offset, layout.swizzle};
  for (const Layout &mode : layout.layout.modes())
    tile.addMode(mode.leaves());
  return tile;
}

HostTile tf::viewOf(Operation *view, const HostTile &source,
                    ArrayRef<int64_t> indices) {
  HostTile tile = source;
  if (auto op = dyn_cast<WindowOp>(view))
    window(tile, op, indices);
  else if (auto op = dyn_cast<PermuteOp>(view))
    permute(tile, op.getOrder());
  else if (auto op = dyn_cast<ReshapeOp>(view))
    reshape(tile, Shape(op.getShape()), op.getRowMajor());
  else if (auto op = dyn_cast<StridedOp>(view))
    restride(tile, op, indices);
  else
    broadcast(tile, cast<BroadcastOp>(view).getShape());
  return tile;
}

/// Moves single elements of one copy, and keeps the first that is out of
/// bounds.
class Copier::Mover {
public:
  Mover(const Copier &copier, const HostTile &source,
        const HostTile &destination)
      : tiles{&source, &destination}, converted(copier.converted),
        rule(copier.rule) {
    for (Role role : kRoles) {
      bits[role] = tiles[role]->elementType.getIntOrFloatBitWidth();
      size[role] = std::ssize(tiles[role]->bytes) * 8 / bits[role];
      masked[role] = copier.transfer.isMasked(role);
    }
    fill = convert(copier.fill);
  }

  /// Before the swizzle, and without the mode `skipped`.
  ByRole<int64_t> offsetsAt(ArrayRef<int64_t> coordinate,
                            size_t skipped = -1) const {
    ByRole<int64_t> offsets;
    for (Role role : kRoles) {
      offsets[role] = tiles[role]->origin;
      for (auto [dimension, mode] : llvm::enumerate(tiles[role]->modes))
        if (dimension != skipped)
          offsets[role] += mode.offset(coordinate[dimension]);
    }
    return offsets;
  }

  void move(ByRole<int64_t> offsets, bool valid) {
    if (!valid && masked.destination)
      return;
    int64_t from = 0, to;
    if ((valid && !locate(Role::Source, offsets.source, from)) ||
        !locate(Role::Destination, offsets.destination, to))
      return;
    uint64_t element = valid ? convert(readElement(tiles.source->bytes.data(),
                                                   bits.source, from))
                             : fill;
    if (tiles.source->bytes.data() == tiles.destination->bytes.data())
      deferred.emplace_back(to, element);
    else
      write(to, element);
  }

  llvm::Expected<int64_t> finish() {
    for (auto [index, element] : deferred)
      write(index, element);
    if (!stray)
      return written;
    return makeError("the copy reaches element {0} of its {1} buffer, which "
                     "has {2}",
                     stray->second, roleName(stray->first), size[stray->first]);
  }

  ByRole<const HostTile *> tiles;

private:
  void write(int64_t index, uint64_t element) {
    writeElement(tiles.destination->bytes.data(), bits.destination, index,
                 element);
    ++written;
  }

  bool locate(Role role, int64_t offset, int64_t &index) {
    index = tiles[role]->base + tiles[role]->swizzle(offset);
    if (index >= 0 && index < size[role])
      return true;
    stray = stray.value_or(std::pair(role, index));
    return false;
  }

  uint64_t convert(uint64_t element) const {
    Type from = tiles.source->elementType, to = tiles.destination->elementType;
    if (from == to)
      return element;
    return converted.empty() ? convertElement(element, from, to, rule)
                             : converted[element];
  }

  ArrayRef<uint64_t> converted;
  ConversionRule rule;
  ByRole<int> bits;
  ByRole<int64_t> size;
  ByRole<bool> masked;
  uint64_t fill;
  int64_t written = 0;
  /// A copy within one buffer reads all of its source before it writes.
  std::vector<std::pair<int64_t, uint64_t>> deferred;
  std::optional<std::pair<Role, int64_t>> stray;
};

HostTile tf::withPickedRows(HostTile tile, const HostTile &indices) {
  int bits = indices.elementType.getIntOrFloatBitWidth();
  tile.modes[0].offset = [indices, bits,
                          rowAt = tile.modes[0].offset](int64_t row) {
    uint64_t index =
        readElement(indices.bytes.data(), bits, indices.modes[0].offset(row));
    return rowAt(0) + llvm::SignExtend64(index, bits) * (rowAt(1) - rowAt(0));
  };
  return tile;
}

void Copier::setExtents(ArrayRef<int64_t> extents) {
  for (auto [extent, entry] : llvm::zip(valid, transfer.valid))
    if (!entry.isStatic())
      extent = extents.consume_front() * entry.factor();
}

Copier::Copier(Transfer transfer, const CopyDescription &copy, Attribute fill,
               ConversionRule rule)
    : transfer(std::move(transfer)),
      valid(copy.valid.empty() ? copy.shape : copy.valid), rule(rule) {
  Type from = copy.source.elementType, to = copy.destination.elementType;
  if (fill)
    this->fill = bitsOfNumber(fill);
  constexpr unsigned kMostTableBits = 16;
  unsigned bits = from.getIntOrFloatBitWidth();
  if (from != to && bits <= kMostTableBits)
    for (uint64_t element : llvm::seq(uint64_t{1} << bits))
      converted.push_back(convertElement(element, from, to, rule));
}

bool Copier::isSpreadOverBlocks() const {
  return transfer.shard() && transfer.shard()->blocks() > 1;
}

void Copier::copyAll(Mover &mover) const {
  const Shape &shape = transfer.shape;
  // Whole tensors are copied too, so walk along the destination's memory, and
  // work out the offsets of the innermost dimension once.
  auto dimensions = llvm::to_vector(llvm::seq(shape.size()));
  llvm::sort(dimensions, [&](size_t a, size_t b) {
    auto pace = [&](size_t dimension) {
      const Mode &mode = mover.tiles.destination->modes[dimension];
      return std::pair(mode.extent == 1,
                       std::abs(mode.offset(1) - mode.offset(0)));
    };
    return pace(a) < pace(b);
  });
  size_t inner = dimensions.front();

  constexpr int64_t kRunElements = 4096;
  std::vector<ByRole<int64_t>> run;
  for (int64_t first = 0; first < shape[inner]; first += kRunElements) {
    run.resize(std::min(kRunElements, shape[inner] - first));
    for (auto [step, offsets] : llvm::enumerate(run))
      for (Role role : kRoles)
        offsets[role] = mover.tiles[role]->modes[inner].offset(first + step);
    Shape coordinate(shape.size());
    do {
      auto [source, destination] = mover.offsetsAt(coordinate, inner);
      int64_t validSteps = llvm::equal(coordinate, valid, std::less<>())
                               ? valid[inner] - first
                               : 0;
      for (int64_t step = 0; step < std::ssize(run); ++step)
        mover.move(
            {source + run[step].source, destination + run[step].destination},
            step < validSteps);
    } while (advance(coordinate, shape, ArrayRef(dimensions).drop_front()));
  }
}

void Copier::copyPart(Mover &mover, int64_t block) const {
  const Shape &shape = transfer.shape;
  const ShardLayout &shard = *transfer.shard();
  for (int64_t value : llvm::seq(shard.values(shape))) {
    for (int64_t thread : llvm::seq(shard.threads())) {
      std::optional<int64_t> index = shard.indexOf(shape, thread, value, block);
      if (!index)
        continue;
      Shape coordinate;
      for (int64_t extent : shape)
        coordinate.push_back(std::exchange(*index, *index / extent) % extent);
      mover.move(mover.offsetsAt(coordinate),
                 llvm::equal(coordinate, valid, std::less<>()));
    }
  }
}

llvm::Expected<int64_t> Copier::copy(const HostTile &source,
                                     const HostTile &destination,
                                     std::optional<int64_t> block) const {
  Mover mover(*this, source, destination);
  if (block && isSpreadOverBlocks())
    copyPart(mover, *block);
  else
    copyAll(mover);
  return mover.finish();
}
