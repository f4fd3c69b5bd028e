//===- TileWalk.cpp - The elements of a tile, as spans in two memories ----===//

#include "TileWalk.h"

#include "SortByKey.h"

using namespace tf;

namespace {

constexpr size_t kSpansAtATime = 256;

bool continues(const Span &span, ByRole<int64_t> next) {
  return span.start.source + span.length == next.source &&
         span.start.destination + span.length == next.destination;
}

} // namespace

/// Gives the spans in the order of the modes, with neighbours joined.
class TileWalk::Walker {
public:
  Walker(const TileWalk &walk, VisitSpans visit)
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
           visit({spans.data(), count});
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
      Span span{{}, run - done};
      for (Role role : {Role::Source, Role::Destination}) {
        int64_t offset = at[role] + done;
        if (!sides[role].swizzle.isIdentity()) {
          span.length =
              std::min(span.length, atoms[role] - (offset & (atoms[role] - 1)));
          offset = sides[role].swizzle(offset);
        }
        span.start[role] = sides[role].base + offset;
      }
      done += span.length;
      if (count && continues(spans[count - 1], span.start)) {
        spans[count - 1].length += span.length;
        continue;
      }
      if (count == spans.size() &&
          !visit({spans.data(), std::exchange(count, 0)}))
        return false;
      spans[count++] = span;
    }
    return true;
  }

  const ByRole<Side> &sides;
  VisitSpans visit;
  ByRole<int64_t> atoms{sides.source.swizzle.atom(),
                        sides.destination.swizzle.atom()};
  int64_t run = 1;
  llvm::SmallVector<const Mode *, 4> outer;
  std::array<Span, kSpansAtATime> spans;
  size_t count = 0;
};

TileWalk::TileWalk(llvm::SmallVector<Mode, 4> modes, ByRole<Side> sides,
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

bool TileWalk::allSpans(VisitSpans visit) const {
  if (rising)
    return Walker(*this, visit).walk();
  std::vector<Span> spans;
  Walker(*this, [&](llvm::ArrayRef<Span> some) {
    llvm::append_range(spans, some);
    return true;
  }).walk();
  sortByKey(spans, [](const Span &span) { return span.start.destination; });
  size_t last = 0;
  for (const Span &next : llvm::drop_begin(spans)) {
    if (continues(spans[last], next.start))
      spans[last].length += next.length;
    else
      spans[++last] = next;
  }
  return visit({spans.data(), last + 1});
}

std::vector<OffsetRange> TileWalk::rangesOf(Role role) const {
  // With this side on both, and no swizzle yet, spans are whole rows.
  llvm::SmallVector<Mode, 4> own = modes;
  for (Mode &mode : own) {
    mode.stride = {mode.stride[role], mode.stride[role]};
    for (ByRole<int64_t> &offsets : mode.uneven)
      offsets = {offsets[role], offsets[role]};
  }
  const Side &side = sides[role];
  Side plain{{}, 0, side.offset};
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
      .allSpans([&](llvm::ArrayRef<Span> rows) {
        for (const Span &row : rows)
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
