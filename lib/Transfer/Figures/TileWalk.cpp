//===- TileWalk.cpp - The elements of a tile, as segments in two memories
//----===//

#include "TileWalk.h"

#include "SortByKey.h"

using namespace tf;

namespace {

constexpr size_t kSpansAtATime = 256;

bool continues(const Segment &segment, ByRole<int64_t> next) {
  return segment.start.source + segment.length == next.source &&
         segment.start.destination + segment.length == next.destination;
}

} // namespace

/// Gives the segments in the order of the modes, with neighbours joined.
class TileWalk::Walker {
public:
  Walker(const TileWalk &walk, VisitSegments visit)
      : sides(walk.sides), visit(visit) {
    for (const Mode &mode : walk.modes) {
      if (mode.uneven.empty() && mode.stride == ByRole<int64_t>{run, run})
        run *= mode.extent;
      else
        outer.push_back(&mode);
    }
  }

  bool walk() {
    return walk(outer.size(),
                {sides.source.offset, sides.destination.offset}) &&
           visit({segments.data(), count});
  }

private:
  bool walk(size_t level, ByRole<int64_t> at) {
    if (!level)
      return addRun(at);
    const Mode &mode = *outer[level - 1];
    for (int64_t digit = 0; digit < mode.extent; ++digit) {
      ByRole<int64_t> next = at;
      for (Role role : kRoles)
        next[role] += mode.uneven.empty() ? digit * mode.stride[role]
                                          : mode.uneven[digit][role];
      if (!(level == 1 ? addRun(next) : walk(level - 1, next)))
        return false;
    }
    return true;
  }

  /// A swizzle breaks a run at the ends of its atoms.
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool addRun(ByRole<int64_t> at) {
    for (int64_t done = 0; done < run;) {
      Segment segment{{}, run - done};
      for (Role role : {Role::Source, Role::Destination}) {
        int64_t offset = at[role] + done;
        if (!sides[role].swizzle.isIdentity()) {
          segment.length = std::min(segment.length,
                                    atoms[role] - (offset & (atoms[role] - 1)));
          offset = sides[role].swizzle(offset);
        }
        segment.start[role] = sides[role].base + offset;
      }
      done += segment.length;
      if (count && continues(segments[count - 1], segment.start)) {
        segments[count - 1].length += segment.length;
        continue;
      }
      if (count == segments.size() &&
          !visit({segments.data(), std::exchange(count, 0)}))
        return false;
      segments[count++] = segment;
    }
    return true;
  }

  const ByRole<Addressing> &sides;
  VisitSegments visit;
  ByRole<int64_t> atoms{sides.source.swizzle.atom(),
                        sides.destination.swizzle.atom()};
  int64_t run = 1;
  llvm::SmallVector<const Mode *, 4> outer;
  std::array<Segment, kSpansAtATime> segments;
  size_t count = 0;
};

TileWalk::TileWalk(llvm::SmallVector<Mode, 4> modes, ByRole<Addressing> sides,
                   Role preferred)
    : modes(std::move(modes)), sides(std::move(sides)) {
  llvm::erase_if(this->modes,
                 [](const Mode &mode) { return mode.extent == 1; });
  for (Role role : kRoles)
    if (rising != preferred && this->sides[role].swizzle.isIdentity() &&
        nestsIn(role) && llvm::all_of(this->modes, [&](const Mode &mode) {
          return mode.stride[role] > 0;
        }))
      rising = role;
  std::ranges::sort(this->modes, {}, [&](const Mode &mode) {
    return std::abs(mode.stride[rising.value_or(Role::Destination)]);
  });
}

bool TileWalk::nestsIn(Role role) const {
  StridesAndExtents digits;
  for (const Mode &mode : modes) {
    if (!mode.uneven.empty())
      return false;
    digits.emplace_back(mode.stride[role], mode.extent);
  }
  return nest(digits);
}

bool TileWalk::isOneToOne(Role role) const {
  return nestsIn(role) && sides[role].swizzle.isBijective();
}

bool TileWalk::isScattered() const {
  if (!rising)
    return false;
  // From one element to the next, a mode steps and all finer ones start again.
  ByRole<int64_t> reach{};
  for (const Mode &mode : modes) {
    if (llvm::all_of(kRoles, [&](Role role) {
          // A swizzle moves an offset only within its aligned block.
          int64_t block = llvm::NextPowerOf2(sides[role].swizzle.changedBits());
          return std::abs(mode.stride[role] - reach[role] - 1) < 2 * block - 1;
        }))
      return false;
    for (Role role : kRoles)
      reach[role] += mode.stride[role] * (mode.extent - 1);
  }
  return true;
}

int64_t TileWalk::elements() const {
  int64_t count = 1;
  for (const Mode &mode : modes)
    count *= mode.extent;
  return count;
}

bool TileWalk::allSegments(VisitSegments visit) const {
  if (rising)
    return Walker(*this, visit).walk();
  std::vector<Segment> segments;
  Walker(*this, [&](llvm::ArrayRef<Segment> some) {
    llvm::append_range(segments, some);
    return true;
  }).walk();
  sortByKey(segments,
            [](const Segment &segment) { return segment.start.destination; });
  size_t last = 0;
  for (const Segment &next : llvm::drop_begin(segments)) {
    if (continues(segments[last], next.start))
      segments[last].length += next.length;
    else
      segments[++last] = next;
  }
  return visit({segments.data(), last + 1});
}

std::vector<OffsetRange> TileWalk::rangesOf(Role role) const {
  // With this side on both, and no swizzle yet, segments are whole rows.
  llvm::SmallVector<Mode, 4> own = modes;
  for (Mode &mode : own) {
    mode.stride = {mode.stride[role], mode.stride[role]};
    for (ByRole<int64_t> &offsets : mode.uneven)
      offsets = {offsets[role], offsets[role]};
  }
  const Addressing &side = sides[role];
  Addressing plain{{}, 0, side.offset};
  int64_t atom = side.swizzle.atom();
  int64_t period = side.swizzle.isBijective() ? side.swizzle.period() : atom;
  std::vector<OffsetRange> ranges;
  auto addRow = [&](int64_t at, int64_t end) {
    for (int64_t length = end - at; at < end; at += length) {
      // A swizzle keeps an atom whole, and only shuffles a whole period.
      int64_t start = at;
      if (period > atom && !(at & (period - 1)) && end - at >= period) {
        length = (end - at) & -period;
      } else if (!side.swizzle.isIdentity()) {
        length = std::min(end - at, atom - (at & (atom - 1)));
        start = side.swizzle(at);
      }
      ranges.emplace_back(side.base + start, side.base + start + length);
    }
  };
  TileWalk(std::move(own), {plain, plain}, role)
      .allSegments([&](llvm::ArrayRef<Segment> rows) {
        for (const Segment &row : rows)
          addRow(row.start[role], row.start[role] + row.length);
        return true;
      });

  sortByKey(ranges, [](OffsetRange range) { return range.first; });
  size_t last = 0;
  for (OffsetRange next : llvm::drop_begin(ranges)) {
    if (next.first <= ranges[last].second)
      ranges[last].second = std::max(ranges[last].second, next.second);
    else
      ranges[++last] = next;
  }
  ranges.resize(last + 1);
  return ranges;
}
