//===- KernelBody.cpp - A planned copy, as the text of tf ops -------------===//

#include "tf/Planner/PlanCopy.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/Axes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace tf;

namespace {

class BodyWriter {
public:
  BodyWriter(const PlannedCopy &plan, ByRole<StringRef> elementTypes)
      : plan(plan), elementTypes(elementTypes) {}

  std::string write() {
    for (Role role : kRoles)
      if (plan.stageElements[role])
        line("%{0}_memory = tf.alloc_shared name(\"{0}_stage\") : {1}",
             nameOf(role), stageType(role));
    line("%block = gpu.block_id x");
    writeRegions(plan.regions, "%block");
    std::string text;
    for (int64_t number : constants)
      text += formatv("    %c{0} = arith.constant {0} : index\n", number);
    return text + body;
  }

private:
  static StringRef nameOf(Role role) {
    return role == Role::Source ? "src" : "dst";
  }

  template <typename... Ts>
  void line(const char *format, Ts &&...values) {
    body += std::string(indent, ' ') +
            formatv(format, std::forward<Ts>(values)...).str() + "\n";
  }
  std::string constant(int64_t number) {
    constants.insert(number);
    return "%c" + itostr(number);
  }
  std::string apply(StringRef op, StringRef left, StringRef right) {
    std::string result = "%" + itostr(values++);
    line("{0} = arith.{1} {2}, {3} : index", result, op, left, right);
    return result;
  }
  std::string scale(StringRef value, int64_t factor) {
    return factor == 1 ? value.str() : apply("muli", value, constant(factor));
  }

  std::string stageType(Role role) const {
    return formatv("!tf.tile<{0}x{1}, shared, #tf.layout<{0}:1>, align = {2}>",
                   plan.stageElements[role], elementTypes[role],
                   plan.stageAlignBytes);
  }
  std::string typeOf(const Transfer &copy, Role side, Role tensor) const {
    return tileTypeText(copy.shape, copy.operand(side), elementTypes[tensor]);
  }

  std::string add(StringRef sum, StringRef term) {
    return sum.empty() ? term.str() : apply("addi", sum, term);
  }

  /// The tile's number on each axis; empty where it is always 0.
  SmallVector<std::string> writeNumbers(const CopyRegion &region,
                                        std::string block) {
    SmallVector<std::string> numbers(region.axes.size());
    for (const GridDigit &digit : region.grid) {
      std::string value = block;
      if (&digit != &region.grid.back()) {
        value = apply("remui", block, constant(digit.count));
        block = apply("divui", block, constant(digit.count));
      }
      numbers[digit.axis] = add(numbers[digit.axis], scale(value, digit.scale));
    }
    return numbers;
  }

  SmallVector<std::string> writePositions(const CopyRegion &region,
                                          SmallVector<std::string> numbers) {
    Shape farthest(region.axes.size());
    for (const GridDigit &digit : region.grid)
      farthest[digit.axis] += (digit.count - 1) * digit.scale;
    for (auto [value, reached, axis] : zip(numbers, farthest, region.axes)) {
      if (reached)
        value = scale(value, axis.pace);
      if (reached * axis.pace > axis.last)
        value = apply("minui", value, constant(axis.last));
    }
    return numbers;
  }

  /// Empty where it is always 0.
  std::string writeIndex(const CopyRegion &region, Role role,
                         ArrayRef<std::string> positions) {
    std::string index;
    for (auto [position, axis] : zip(positions, region.axes))
      if (int64_t weight = axis.weight[role])
        index =
            add(index,
                scale(weight < 0 ? apply("subi", constant(axis.last), position)
                                 : position,
                      std::abs(weight)));
    return index;
  }

  void writeView(StringRef name, StringRef source, StringRef index,
                 int64_t step, StringRef sourceType, StringRef type) {
    line("%{0} = tf.strided %{1}{2} : {3}", name, source,
         index.empty() ? "" : formatv("[{0} * {1}]", index, step).str(),
         sourceType);
    line("    -> {0}", type);
  }

  /// The tile of one tensor, and of its stage, as `copy` has them.
  void writeTiles(const Transfer &copy, Role role, StringRef index,
                  int64_t step, StringRef part = "") {
    std::string name = nameOf(role).str();
    writeView(name + "_tile" + part.str(), name, index, step, "!" + name,
              typeOf(copy, role, role));
    if (!movesSpans(copy.via))
      return;
    int64_t span = copy.widthBytes * 8 / copy.source.elementBits;
    bool moves = copy.operand(otherRole(role)).alignBytes < copy.widthBytes;
    writeView(name + "_stage" + part.str(), name + "_memory",
              moves ? apply("remui", index, constant(span / step)) : "", step,
              stageType(role), typeOf(copy, otherRole(role), role));
  }

  /// `tensors` says whose element type, and whose tiles, each side has.
  void writeCopy(const Transfer &copy, ByRole<Role> tensors,
                 StringRef part = "") {
    ByRole<std::string> names, types;
    for (Role side : kRoles) {
      Space space = copy.operand(side).space;
      names[side] = space == Space::Register
                        ? "%values"
                        : ("%" + nameOf(tensors[side]) +
                           (space == Space::Global ? "_tile" : "_stage") + part)
                              .str();
      types[side] = typeOf(copy, side, tensors[side]);
    }
    std::string clauses = clausesText(copy);
    if (copy.source.space == Space::Global && plan.prefetchBytes)
      clauses += formatv(" {{tf.prefetch = {0}}", plan.prefetchBytes);
    if (!copy.destination.inMemory())
      line("%values = tf.load {0}{1}", names.source, clauses);
    else
      line("tf.{0} {1} to {2}{3}", copy.source.inMemory() ? "copy" : "store",
           names.source, names.destination, clauses);
    line("    : {0}{1}", types.source,
         copy.destination.inMemory() ? "," : " ->");
    line("      {0}", types.destination);
  }

  void writeEnd(const Transfer &copy, StringRef condition, StringRef index,
                int64_t step) {
    line("scf.if {0} {{", condition);
    indent += 2;
    writeTiles(copy, Role::Destination, index, step, "_end");
    // An end may write again what another thread wrote by sectors.
    line("gpu.barrier");
    writeCopy(copy, {Role::Destination, Role::Destination}, "_end");
    indent -= 2;
    line("}");
  }

  void writeRegion(const CopyRegion &region, const std::string &block) {
    SmallVector<std::string> numbers = writeNumbers(region, block),
                             positions = writePositions(region, numbers);
    ByRole<std::string> indices;
    for (Role role : kRoles) {
      indices[role] = writeIndex(region, role, positions);
      writeTiles(role == Role::Source ? region.copies.front()
                                      : region.copies.back(),
                 role, indices[role], region.step[role]);
    }
    Role tensor = Role::Source;
    for (const Transfer &copy : region.copies) {
      Role before = tensor;
      if (!movesSpans(copy.via) && copy.destination.inMemory())
        tensor = Role::Destination;
      if (copy.source.space == Space::Shared)
        line("gpu.barrier");
      writeCopy(copy, {before, tensor});
    }
    if (!region.ends)
      return;
    const auto &[axis, head, tail] = *region.ends;
    for (auto [copy, number] :
         {std::pair(&head, int64_t{0}), {&tail, region.axes[axis].tiles - 1}})
      writeEnd(*copy, apply("cmpi eq,", numbers[axis], constant(number)),
               indices.destination, region.step.destination);
  }

  /// The edges take the first blocks, so that they never run alone at the end.
  void writeRegions(ArrayRef<CopyRegion> regions, const std::string &block) {
    if (regions.size() == 1)
      return writeRegion(regions.front(), block);
    std::string count = constant(regions.back().blocks());
    line("scf.if {0} {{", apply("cmpi ult,", block, count));
    indent += 2;
    writeRegion(regions.back(), block);
    body += std::string(indent - 2, ' ') + "} else {\n";
    writeRegions(regions.drop_back(), apply("subi", block, count));
    indent -= 2;
    line("}");
  }

  const PlannedCopy &plan;
  ByRole<StringRef> elementTypes;
  std::set<int64_t> constants;
  std::string body;
  int values = 0;
  size_t indent = 4;
};

} // namespace

std::string tf::tileTypeText(ArrayRef<int64_t> shape, const Operand &operand,
                             StringRef element) {
  std::string placement =
      operand.inMemory() ? formatv("#tf.layout<{0}>, align = {1}",
                                   toString(operand.layout), operand.alignBytes)
                               .str()
                         : "#tf.shard<" + toString(operand.shard) + ">";
  return formatv("!tf.tile<{0}x{1}, {2}, {3}>", shapeToString(shape), element,
                 spaceName(operand.space), placement);
}

std::string tf::clausesText(const Transfer &copy) {
  std::string text;
  if (copy.split)
    text += " split(#tf.shard<" + toString(*copy.split) + ">)";
  if (copy.via != Via::Auto)
    text += formatv(R"( via("{0}"))", viaName(copy.via));
  if (copy.widthBytes)
    text += formatv(" width({0})", copy.widthBytes);
  return text;
}

std::string tf::writeKernelBody(const PlannedCopy &plan,
                                ByRole<StringRef> elementTypes) {
  return BodyWriter(plan, elementTypes).write();
}
