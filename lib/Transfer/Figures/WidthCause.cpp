//===- WidthCause.cpp - What keeps a copy from its widest access ----------===//

#include "WidthCause.h"

#include "Atoms/VectorAtom.h"
#include "tf/Layout/Notation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using llvm::formatv;

namespace {

using Text = std::optional<std::string>;

std::string elements(int64_t count) {
  return formatv("{0} {1}", count, count == 1 ? "element" : "elements");
}

const Digit *unitDigit(const MemoryMap &map) {
  const Digit *digit = llvm::find_if(
      map.digits, [](const Digit &each) { return each.stride == 1; });
  return digit == map.digits.end() ? nullptr : digit;
}

/// Looks for what forbids a vector of twice the width that one side has.
class WidthExplainer {
public:
  WidthExplainer(const Path &path, const Target &target, Role role)
      : path(path), target(target), role(role),
        map(*path.geometry.memory[role]),
        wanted(std::max<int64_t>(
            2, map.elementsIn(2 * path.sides[role].widthBytes()))) {}

  std::string explain() const {
    for (Role each : kRoles)
      if (path.geometry.memory[each])
        if (Text text = shortRun(each))
          return *text;
    if (Text text = crossedRuns())
      return *text;
    // cp.async needs its vector aligned on both sides.
    for (Role each : kRoles)
      if (each == role || path.traits().isAsynchronous)
        if (Text text = misalignment(each))
          return *text;
    return shortHolding();
  }

private:
  /// "the global source".
  std::string nameOf(Role side) const {
    return formatv("the {0} {1}", spaceName(path.geometry.memory[side]->space),
                   roleName(side));
  }

  /// A view's modes are not the user's, so they go unnamed.
  std::string modeName(int mode) const {
    if (path.transfer.shard()->view)
      return "a mode";
    return formatv("mode {0}", mode);
  }

  Text shortRun(Role side) const {
    const MemoryMap &of = *path.geometry.memory[side];
    const Digit *unit = unitDigit(of);
    if (of.swizzle.atom() < wanted && unit)
      return formatv("the swizzle {0} of {1} keeps only {2} together",
                     toString(of.swizzle), nameOf(side),
                     elements(of.swizzle.atom()));
    if (!of.swizzle.isIdentity() && !unit)
      return std::nullopt;
    if (!unit && of.hasRunTimeStride())
      return formatv("no stride of {0} is known to be 1", nameOf(side));
    if (!unit && !of.digits.empty()) {
      const Digit &finest = *llvm::min_element(of.digits, [](auto &a, auto &b) {
        return std::abs(a.stride.factor()) < std::abs(b.stride.factor());
      });
      return formatv("no mode of {0} has stride 1; the nearest is {1}, with "
                     "stride {2}",
                     nameOf(side), modeName(finest.mode),
                     finest.stride.factor());
    }
    if (of.denseRun() < wanted)
      return formatv("{0} is contiguous for only {1}{2}", nameOf(side),
                     elements(of.denseRun()),
                     unit ? ", along " + modeName(unit->mode) : "");
    return std::nullopt;
  }

  Text crossedRuns() const {
    const auto &[source, destination] = path.geometry.memory;
    if (!source || !destination)
      return std::nullopt;
    const Digit *from = unitDigit(*source), *to = unitDigit(*destination);
    if (!from || !to)
      return std::nullopt;
    if (from->mode != to->mode || from->step != to->step)
      return formatv(
          "{0} is contiguous along {1}, but {2} along {3}",
          nameOf(Role::Source), modeName(from->mode), nameOf(Role::Destination),
          from->mode == to->mode ? "another part of it" : modeName(to->mode));
    return std::nullopt;
  }

  Text misalignment(Role side) const {
    const MemoryMap &of = *path.geometry.memory[side];
    int64_t bytes = of.bytesIn(wanted);
    if (of.baseAlignment < wanted)
      return formatv("{0} is known to be aligned to only {1} B", nameOf(side),
                     of.bytesIn(of.baseAlignment));
    int64_t run = of.denseRun();
    for (const Digit &digit : of.digits) {
      int64_t stride = digit.stride.factor();
      if (stride % wanted == 0 ||
          (digit.stride.isStatic() && stride > 0 && stride < run))
        continue;
      return formatv(
          "the stride of {0} in {1}, {2}, is not {3}a multiple of {4} "
          "({5} B)",
          modeName(digit.mode), nameOf(side), toString(digit.stride),
          digit.stride.isStatic() ? "" : "known to be ", elements(wanted),
          bytes);
    }
    if (of.offsetDivisor % wanted)
      return formatv(
          "the run-time offset of {0} is only known to be a multiple "
          "of {1}",
          nameOf(side), elements(of.offsetDivisor));
    if (of.offset % wanted)
      return formatv("{0} starts {1} past a {2} B boundary", nameOf(side),
                     elements(of.offset & (wanted - 1)), bytes);
    return std::nullopt;
  }

  std::string shortHolding() const {
    Path copy = path;
    Runs runs(target, copy);
    int64_t held = *llvm::max_element(runs.length);
    const Digit *unit = unitDigit(map);
    std::string along = unit ? " along " + modeName(unit->mode) + " of" : " of";
    if (held == 1)
      return formatv("no lane holds two consecutive elements{0} {1}", along,
                     nameOf(role));
    if (held < wanted)
      return formatv("each lane holds only {0} consecutive elements{1} {2}",
                     held, along, nameOf(role));
    if (!path.transfer.valid.empty() &&
        runs.placement[role]->alignment(runs.order.front()) >= wanted)
      return formatv("the valid extents leave no lane {0} in a row",
                     elements(wanted));
    return formatv(
        "each lane holds {0} consecutive elements{1} {2}, but they do "
        "not start on a {3} B boundary in every lane",
        held, along, nameOf(role), map.bytesIn(wanted));
  }

  const Path &path;
  const Target &target;
  Role role;
  const MemoryMap &map;
  int64_t wanted;
};

} // namespace

std::optional<std::string> tf::explainWidth(const Path &path,
                                            const Target &target) {
  std::optional<Role> narrowest;
  int widest = target.widestGlobalBytes;
  for (Role role : kRoles) {
    if (!path.geometry.memory[role])
      continue;
    if (path.geometry.memory[role]->space == Space::Shared)
      widest = target.widestSharedBytes;
    if (!narrowest ||
        path.sides[role].widthBytes() < path.sides[*narrowest].widthBytes())
      narrowest = role;
  }
  const SidePlan &side = path.sides[*narrowest];
  if (side.widthBytes() >= widest)
    return std::nullopt;
  if (side.widthBytes() == path.transfer.widthBytes) {
    // A pin is the cause only if the layouts would allow more.
    Transfer unpinned = path.transfer;
    unpinned.widthBytes = 0;
    unpinned.via = path.via;
    auto own = llvm::expectedToOptional(planPath(unpinned, target));
    if (own && own->sides[*narrowest].widthBytes() == side.widthBytes())
      return explainWidth(*own, target);
    return formatv("the width is pinned to {0} B", side.widthBytes());
  }
  if (auto own = vectorAtomOf(path.via).explainWidth(side))
    return own;
  return WidthExplainer(path, target, *narrowest).explain();
}

std::string tf::describeRunTimeValues(const Transfer &transfer,
                                      const Target &target) {
  llvm::SmallVector<std::string> values;
  for (Role role : kRoles) {
    const Operand &operand = transfer.operand(role);
    if (!operand.inMemory())
      continue;
    int enough =
        traitsOf(transfer).bypassesL1 ? target.lineBytes : target.sectorBytes;
    if (operand.alignBytes < enough)
      values.push_back(formatv("the {0}'s address, known only to {1} B",
                               roleName(role), operand.alignBytes));
    if (operand.hasPickedRows) {
      values.push_back(formatv("the rows picked in the {0}", roleName(role)));
      continue;
    }
    if (operand.layout.offsetDivisor)
      values.push_back(
          formatv("the {0}'s offset, {1}", roleName(role),
                  toString(Entry::runTime(operand.layout.offsetDivisor))));
    if (!operand.layout.layout.isStatic())
      values.push_back(formatv("the strides of the {0}, {1}", roleName(role),
                               toString(operand.layout.layout)));
  }
  if (transfer.hasRunTimeExtent())
    values.push_back("the valid extents");
  if (transfer.shard() && transfer.shard()->blocks() > 1)
    values.push_back("the block's place in the tile");
  return values.empty() ? "where each address lies in its line"
                        : llvm::join(values, "; ");
}
