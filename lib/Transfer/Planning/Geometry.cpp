//===- Geometry.cpp - From threads and values to offsets ------------------===//

#include "tf/Transfer/Geometry.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

using namespace tf;

namespace {

/// Cuts the leaves of a shard into steps, as CuTe's composition does, and
/// checks that no sum of steps carries out of the tiler or out of a layout's
/// digit.
class StepFinder {
public:
  explicit StepFinder(const Geometry &geometry) : geometry(geometry) {
    for (auto [mode, extent] : llvm::enumerate(geometry.tiler))
      counters.push_back({Digit{int(mode), 1, extent, true}, true});
    for (Role role : kRoles)
      if (const auto &map = geometry.memory[role])
        for (const Digit &digit : map->digits)
          if (!digit.outermost)
            counters.push_back({digit, false});
  }

  bool addLeaves(const Leaves &leaves, StepList &list) {
    return llvm::all_of(leaves, [&](const Leaf &leaf) {
      int64_t stride = leaf.stride.factor();
      return stride >= 0 &&
             addLeaf(leaf.extent.factor(), true, list,
                     [&](int64_t times) { return inTiler(stride * times); });
    });
  }

  bool addRepeats(StepList &list) {
    for (size_t mode = 0; mode < geometry.tiler.size(); ++mode) {
      auto deltaOf = [&](int64_t times) {
        Coordinates<int64_t> delta(geometry.tiler.size());
        delta[mode] = geometry.tiler[mode] * times;
        return delta;
      };
      if (!addLeaf(geometry.repeats[mode], false, list, deltaOf))
        return false;
    }
    return true;
  }

private:
  struct Counter {
    Digit digit;
    bool boundsTiler;
    /// The greatest value that the steps so far give the digit together.
    int64_t reached = 0;
  };

  Coordinates<int64_t> inTiler(int64_t index) const {
    Coordinates<int64_t> coordinates;
    for (int64_t extent : llvm::drop_end(geometry.tiler)) {
      coordinates.push_back(index % extent);
      index /= extent;
    }
    coordinates.push_back(index);
    return coordinates;
  }

  bool addLeaf(int64_t extent, bool withinTiler, StepList &list,
               llvm::function_ref<Coordinates<int64_t>(int64_t)> deltaOf) {
    for (int64_t done = 1; done < extent;) {
      Step step{extent / done, deltaOf(done)};
      auto riseOf = [&](const Counter &counter) -> int64_t {
        if (counter.boundsTiler && !withinTiler)
          return 0;
        return counter.digit.of(step.delta[counter.digit.mode]);
      };
      for (const Counter &counter : counters)
        if (int64_t rise = riseOf(counter))
          step.extent = std::min<int64_t>(
              step.extent, llvm::divideCeil(counter.digit.extent, rise));
      if (step.extent == 1 || extent / done % step.extent)
        return false;
      for (Counter &counter : counters) {
        counter.reached += (step.extent - 1) * riseOf(counter);
        if (counter.reached >= counter.digit.extent)
          return false;
      }
      done *= step.extent;
      list.push_back(std::move(step));
    }
    return true;
  }

  const Geometry &geometry;
  llvm::SmallVector<Counter, 8> counters;
};

std::optional<Steps> findSteps(const Geometry &geometry,
                               const Leaves &blockLeaves) {
  Steps steps;
  StepFinder finder(geometry);
  if (geometry.indexSwizzle.isIdentity() && !geometry.indexOffset &&
      finder.addLeaves(geometry.threadLeaves, steps.thread) &&
      finder.addLeaves(geometry.valueLeaves, steps.value) &&
      finder.addLeaves(blockLeaves, steps.block) &&
      finder.addRepeats(steps.value))
    return steps;
  return std::nullopt;
}

llvm::Expected<MemoryMap> mapOperand(const Operand &operand,
                                     const std::optional<Layout> &view) {
  const Layout &layout = operand.layout.layout;
  if (!view)
    return MemoryMap(operand, layout);
  if (!layout.isStatic())
    return makeError("a split with a view needs static strides, but the layout "
                     "is {0}",
                     toString(layout));
  llvm::Expected<Layout> viewed = compose(layout, *view);
  if (!viewed)
    return viewed.takeError();
  return MemoryMap(operand,
                   view->isLeaf() ? Layout::tuple({*viewed}) : *viewed);
}

} // namespace

MemoryMap::MemoryMap(const Operand &operand, const Layout &layout)
    : space(operand.space), elementBits(operand.elementBits),
      baseAlignment(elementsIn(operand.alignBytes)),
      swizzle(operand.layout.swizzle), offset(operand.layout.offset),
      offsetDivisor(operand.layout.offsetDivisor), leafCount(0),
      hasPickedRows(operand.hasPickedRows) {
  for (auto [mode, part] : llvm::enumerate(layout.modes())) {
    int64_t step = 1;
    for (auto [extentEntry, stride] : part.leaves()) {
      int64_t extent = extentEntry.factor();
      int leaf = leafCount++;
      if (extent == 1)
        continue;
      Digit *last = step > 1 ? &digits.back() : nullptr;
      if (last && last->stride.isStatic() &&
          stride == Entry(last->stride.factor() * last->extent)) {
        last->extent *= extent;
      } else {
        if (last)
          last->outermost = false;
        digits.push_back({int(mode), step, extent, true, stride, leaf});
      }
      step *= extent;
    }
  }
}

int64_t MemoryMap::alignmentOf(llvm::ArrayRef<int64_t> coordinates,
                               int64_t shift) const {
  int64_t runTimeTerms = 0;
  for (const Digit &digit : digits) {
    int64_t term = digit.of(coordinates[digit.mode]) * digit.stride.factor();
    if (digit.stride.isStatic())
      shift += term;
    else
      runTimeTerms |= term;
  }
  return powerOfTwoIn(shift | runTimeTerms);
}

bool MemoryMap::hasRunTimeStride() const {
  return llvm::any_of(
      digits, [](const Digit &digit) { return !digit.stride.isStatic(); });
}

int64_t MemoryMap::denseRun() const {
  int64_t run = 1;
  auto continues = [&](const Digit &digit) { return digit.stride == run; };
  for (const Digit *next;
       (next = llvm::find_if(digits, continues)) != digits.end();)
    run *= next->extent;
  return run;
}

llvm::Expected<Geometry> Geometry::of(const Transfer &transfer) {
  const ShardLayout &shard = *transfer.shard();
  Geometry geometry;
  geometry.shape = shard.view ? shard.view->shape() : transfer.shape;
  if (shard.view && !transfer.valid.empty())
    return makeError("valid extents cannot mask a split with a view");
  for (Role role : kRoles) {
    if (!transfer.operand(role).inMemory())
      continue;
    llvm::Expected<MemoryMap> map =
        mapOperand(transfer.operand(role), shard.view);
    if (!map)
      return map.takeError();
    geometry.memory[role] = std::move(*map);
  }

  geometry.tiler = shard.tiler.empty() ? geometry.shape : shard.tiler;
  llvm::ArrayRef<Layout> modes = shard.threadValue.layout.modes();
  geometry.threadLeaves = coalesce(modes[0]).leaves();
  geometry.valueLeaves = coalesce(modes[1]).leaves();
  geometry.indexSwizzle = shard.threadValue.swizzle;
  geometry.indexOffset = shard.threadValue.offset;
  geometry.threads = shard.threads();
  geometry.values = geometry.valuesPerTiler = modes[1].size().factor();
  for (auto [extent, covered] : llvm::zip(geometry.shape, geometry.tiler)) {
    geometry.repeats.push_back(llvm::divideCeil(extent, covered));
    geometry.values *= geometry.repeats.back();
  }

  bool spansBlocks = shard.blocks() > 1;
  geometry.steps =
      findSteps(geometry, spansBlocks ? coalesce(modes[2]).leaves() : Leaves());
  if (spansBlocks && !geometry.steps)
    return makeError("the split {0} cuts across the modes of the layouts, so "
                     "its blocks would not all run the same instructions",
                     toString(shard));
  return geometry;
}

std::vector<int64_t>
Geometry::tabulate(llvm::ArrayRef<Step> list,
                   llvm::function_ref<int64_t(const Step &)> termOf) {
  size_t size = 1;
  for (const Step &step : list)
    size *= step.extent;
  std::vector<int64_t> table(size);
  size_t done = 1;
  for (const Step &step : list) {
    int64_t term = termOf(step);
    for (int64_t digit = 1; digit < step.extent; ++digit)
      for (size_t i = 0; i < done; ++i)
        table[digit * done + i] = table[i] + digit * term;
    done *= step.extent;
  }
  return table;
}

std::vector<int64_t> Geometry::tabulateElements(
    llvm::function_ref<int64_t(size_t, int64_t)> termOf) const {
  // By mode: the coordinates within one tiler, and the term of any coordinate.
  size_t rank = tiler.size();
  std::vector<std::vector<int64_t>> inTiler(rank), terms(rank);
  for (int64_t value = 0; value < valuesPerTiler; ++value)
    for (int64_t thread = 0; thread < threads; ++thread)
      for (auto [list, coordinate] :
           llvm::zip(inTiler, coordinatesOf(thread, value)))
        list.push_back(coordinate);
  for (size_t mode = 0; mode < rank; ++mode)
    for (int64_t at = 0; at < tiler[mode] * repeats[mode]; ++at)
      terms[mode].push_back(termOf(mode, at));

  std::vector<int64_t> table(threads * values);
  for (int64_t value = 0; value < values; value += valuesPerTiler) {
    Coordinates<int64_t> first = coordinatesOf<int64_t>(0, value);
    for (size_t mode = 0; mode < rank; ++mode) {
      const int64_t *repeat = &terms[mode][first[mode] - inTiler[mode][0]];
      int64_t *entry = &table[value * threads];
      for (int64_t coordinate : inTiler[mode])
        *entry++ += repeat[coordinate];
    }
  }
  return table;
}
