//===- Emit.cpp - A copy as a kernel in the tf dialect --------------------===//

#include "tf/Explain/Emit.h"

#include "tf/Layout/Notation.h"
#include "tf/Layout/Views.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;

namespace tf {

static int64_t leastOffsetOf(const Operand &operand) {
  return operand.layout.offset + operand.layout.layout.offsetRange().first;
}

/// A shared operand with its base moved back, by whole alignments, to before
/// its first element.
static Operand withoutNegativeOffsets(Operand operand) {
  if (int64_t least = leastOffsetOf(operand); least < 0)
    operand.layout.offset +=
        alignTo(-least, operand.alignBytes * 8 / operand.elementBits);
  return operand;
}

static int countRunTimeEntries(const ComposedLayout &layout) {
  return (layout.offsetDivisor != 0) +
         count_if(layout.layout.leaves(),
                  [](const Leaf &leaf) { return !leaf.stride.isStatic(); });
}

namespace {

class KernelWriter {
public:
  KernelWriter(const Copy &copy, const Target &target)
      : copy(copy), target(target),
        transfer(copy.ragged ? *copy.ragged : copy.transfer),
        blocks(transfer.shard() ? transfer.shard()->blocks() : 1) {
    for (Role role : kRoles)
      transfer.operand(role) = withoutNegativeOffsets(transfer.operand(role));
    for (Entry extent : transfer.valid)
      validExtents.push_back(toString(extent));
  }

  Expected<std::string> write(const Tuning &tuning) {
    declare("src", transfer.source, copy.sourceType);
    declare("dst", transfer.destination, copy.destinationType);
    if (!transfer.source.inMemory() && !transfer.destination.inMemory())
      exchange();
    else if (!transfer.source.inMemory())
      store();
    else if (!transfer.destination.inMemory())
      load();
    else if (!copy.ragged && !copy.isPlanned)
      copyBetweenMemories();
    else if (Error error =
                 copy.ragged ? copyByWindows() : copyAsPlanned(tuning))
      return error;
    return formatv(R"({0}
gpu.module @kernels [#nvvm.target<chip = "{1}">] {{
  gpu.func @copy({2}) kernel
      attributes {{known_block_size = array<i32: {3}, 1, 1>,
                  known_grid_size = array<i32: {4}, 1, 1>{6}} {{
{5}    gpu.return
  }
}
)",
                   aliases, target.name, join(arguments, ","),
                   transfer.blockThreads, blocks, body, conversionAttribute())
        .str();
  }

private:
  template <typename... Ts>
  void line(const char *format, Ts &&...values) {
    body += "    " + formatv(format, std::forward<Ts>(values)...).str() + "\n";
  }
  void addArgument(const Twine &text) {
    arguments.push_back(("\n      " + text).str());
  }

  std::string conversionAttribute() const {
    bool toBool = copy.destinationType == kBoolType;
    if (!transfer.converts || (copy.saturates && !toBool))
      return "";
    return formatv(",\n                  tf.conversion = \"{0}\"",
                   toBool ? "nonzero" : "nonsaturating");
  }

  void declareGlobal(StringRef name, const Operand &operand, StringRef type) {
    const ComposedLayout &layout = operand.layout;
    // A shifted load reads whole aligned blocks.
    int64_t spare = transfer.via == Via::Shifted
                        ? target.widestSharedBytes * 8 / operand.elementBits
                        : 0;
    std::string size = layout.isStatic()
                           ? itostr(layout.offsetRange().second + 1 + spare)
                           : "?";
    std::string buffer = formatv("memref<{0}x{1}>", size, type);
    addArgument(
        formatv(R"(%{0}_buffer: {1} {{tf.align = {2}, tf.name = "{0}"})", name,
                buffer, operand.alignBytes));
    SmallVector<std::string> entries;
    for (int entry = 0; entry < countRunTimeEntries(layout); ++entry) {
      entries.push_back(formatv("%{0}_entry{1}", name, entry));
      addArgument(entries.back() + ": index");
    }
    line("%{0} = tf.global %{0}_buffer{1}{3} : {2} -> !{0}", name,
         entries.empty() ? "" : " (" + join(entries, ", ") + ")", buffer,
         requestMark(/*isSource=*/&operand == &transfer.source));
  }

  /// Where the kernel cuts its copy into tiles, tf-run holds it to the whole.
  std::string requestMark(bool isSource) const {
    if (!copy.isPlanned && !copy.ragged)
      return "";
    if (isSource)
      return " {tf.requested_source}";
    if (validExtents.empty())
      return " {tf.requested_destination}";
    return " {tf.requested_destination = array<i64: " +
           join(validExtents, ", ") + ">}";
  }

  void addAlias(StringRef name, const Operand &operand, const Shape &shape,
                ElementType type) {
    aliases += formatv("!{0} = {1}\n", name,
                       tileTypeText(shape, operand, type.irName));
  }

  void declare(StringRef name, const Operand &operand, ElementType type) {
    addAlias(name, operand, transfer.shape, type);
    if (operand.space == Space::Global)
      declareGlobal(name, operand, type.irName);
    else if (operand.space == Space::Shared)
      line(R"(%{0} = tf.alloc_shared name("{0}") : !{0})", name);
  }

  std::string clauses() const {
    std::string text = clausesText(transfer);
    if (!validExtents.empty())
      text += " valid [" + join(validExtents, ", ") + "]";
    return text;
  }

  std::string vectorOf(Role role, const Twine &element) const {
    return formatv("vector<{0}x{1}>",
                   transfer.operand(role).shard.values(transfer.shape),
                   element);
  }

  /// A thread's vector, whose integers have no sign.
  std::string valuesOf(Role role, ElementType type) const {
    return vectorOf(role, type.irName.ltrim('u'));
  }

  /// Reinterprets `value`, and returns the name of the result.
  std::string bitcast(StringRef value, StringRef from, StringRef to) {
    if (from == to)
      return value.str();
    line("{0}_cast = vector.bitcast {0} : {1} to {2}", value, from, to);
    return value.str() + "_cast";
  }

  std::string sourceBits() const {
    return vectorOf(Role::Source, "i" + Twine(copy.sourceType.bits));
  }

  void makeSourceFromBits() {
    std::string values = valuesOf(Role::Source, copy.sourceType);
    line("%src = tf.from_vector {0} : {1} -> !src",
         bitcast("%bits", sourceBits(), values), values);
  }

  void store() {
    line("%bits = arith.constant dense<1> : {0}", sourceBits());
    makeSourceFromBits();
    line("tf.store %src to %dst{0} : !src, !dst", clauses());
  }

  void load() {
    line("%dst = tf.load %src{0} : !src -> !dst", clauses());
    useDestination();
  }

  void exchange() {
    std::string indices = vectorOf(Role::Source, "index");
    line("// The values differ by thread, so that no move folds away.");
    line("%id = gpu.thread_id x");
    line("%ids = vector.broadcast %id : index to {0}", indices);
    line("%steps = vector.step : {0}", indices);
    line("%sums = arith.addi %ids, %steps : {0}", indices);
    line("%bits = arith.index_cast %sums : {0} to {1}", indices, sourceBits());
    makeSourceFromBits();
    line("%dst = tf.convert_layout %src : !src -> !dst");
    useDestination();
  }

  void useDestination() {
    std::string word = "i" + itostr(copy.destinationType.bits);
    std::string values = valuesOf(Role::Destination, copy.destinationType),
                words = vectorOf(Role::Destination, word);
    line("// Every value goes into one stored word, so that no load is dead.");
    line("%values = tf.to_vector %dst : !dst -> {0}", values);
    line("%folded = vector.reduction <xor>, {0} : {1} into {2}",
         bitcast("%values", values, words), words, word);
    bool widens = word != "i64";
    if (widens)
      line("%word = arith.extui %folded : {0} to i64", word);
    std::string sink = formatv("memref<{0}xi64>", transfer.blockThreads);
    addArgument("%sink: " + sink + R"( {tf.align = 8, tf.name = "sink"})");
    line("%thread = gpu.thread_id x");
    line("memref.store {0}, %sink[%thread] : {1}", widens ? "%word" : "%folded",
         sink);
  }

  Error copyAsPlanned(const Tuning &tuning) {
    Expected<PlannedCopy> plan = planCopy(transfer, target, tuning);
    if (!plan)
      return plan.takeError();
    transfer.blockThreads = plan->threads;
    blocks = plan->blocks();
    body += writeKernelBody(
        *plan, {copy.sourceType.irName, copy.destinationType.irName});
    return Error::success();
  }

  void copyBetweenMemories() {
    line("tf.{0} %src to %dst{1} : !src, !dst",
         transfer.asynchronous ? "async_copy" : "copy", clauses());
    if (!transfer.asynchronous)
      return;
    line("tf.async_commit");
    line("tf.async_wait pending 0");
  }

  /// Sets %atN, this block's window along mode N, and what exists of it.
  void locateAlong(size_t mode, int64_t step) {
    int64_t extent = transfer.valid[mode].factor();
    int64_t count = divideCeil(extent, step);
    blocks *= count;
    line("%count{0} = arith.constant {1} : index", mode, count);
    line("%at{0} = arith.remui %block{0}, %count{0} : index", mode);
    if (mode + 1 < transfer.shape.size())
      line("%block{1} = arith.divui %block{0}, %count{0} : index", mode,
           mode + 1);
    validExtents[mode] = itostr(std::min(extent, step));
    if (count == 1 || extent % step == 0)
      return;
    // Counting in their common divisor keeps the edge's accesses wide.
    int64_t unit = std::gcd(extent, step);
    line("%step{0} = arith.constant {1} : index", mode, step / unit);
    line("%extent{0} = arith.constant {1} : index", mode, extent / unit);
    line("%start{0} = arith.muli %at{0}, %step{0} : index", mode);
    line("%left{0} = arith.subi %extent{0}, %start{0} : index", mode);
    line("%valid{0} = arith.minui %left{0}, %step{0} : index", mode);
    validExtents[mode] = formatv("%valid{0} * {1}", mode, unit);
  }

  Error addWindow(StringRef name, Operand operand, ElementType type,
                  const Shape &tiler) {
    SmallVector<WindowRange> ranges;
    SmallVector<std::string> starts, extents;
    for (auto [mode, step] : enumerate(tiler)) {
      ranges.push_back({.step = step, .extent = step});
      starts.push_back(formatv("%at{0}", mode));
      extents.push_back(itostr(step));
    }
    Expected<View> view = windowView(
        {operand.layout, operand.elementBits, operand.alignBytes}, ranges);
    if (!view)
      return view.takeError();
    operand.layout = view->tile.layout;
    operand.alignBytes = view->tile.alignBytes;
    addAlias(name.str() + "_part", operand, tiler, type);
    line("%{0}_part = tf.window %{0}[{1}] [{2}] : !{0}", name,
         join(starts, ", "), join(extents, ", "));
    return Error::success();
  }

  /// Gives each block one tiler's window of the tensors, masked at their edge.
  Error copyByWindows() {
    Shape tiler = std::exchange(transfer.split->tiler, {});
    line("%block0 = gpu.block_id x");
    for (auto [mode, step] : enumerate(tiler))
      locateAlong(mode, step);
    if (Error error = addWindow("src", transfer.source, copy.sourceType, tiler))
      return error;
    if (Error error =
            addWindow("dst", transfer.destination, copy.destinationType, tiler))
      return error;
    line("tf.copy %src_part to %dst_part{0} : !src_part, !dst_part", clauses());
    return Error::success();
  }

  const Copy &copy;
  const Target &target;
  Transfer transfer;
  int64_t blocks;
  SmallVector<std::string> validExtents;
  std::string aliases, body;
  SmallVector<std::string> arguments;
};

} // namespace

Expected<std::string> emitKernel(const Copy &copy, const Target &target,
                                 const Tuning &tuning) {
  const Transfer &transfer = copy.transfer;
  if (Error error = copy.isPlanned ? verifyOperands(transfer)
                                   : verifyTransfer(transfer, target))
    return error;
  for (Role role : kRoles) {
    const Operand &operand = transfer.operand(role);
    if (operand.space == Space::Shared && !operand.layout.isStatic())
      return makeError("a kernel allocates its shared tiles, so {0} must have "
                       "no run-time entry",
                       toString(operand.layout));
    if (operand.space == Space::Global && leastOffsetOf(operand) < 0)
      return makeError(
          "the {0} reaches {1} elements before its pointer, but a kernel's "
          "buffer starts at its lowest address; pass that, and write the "
          "layout as '{2} o {3}'",
          roleName(role), -leastOffsetOf(operand),
          operand.layout.offset - leastOffsetOf(operand),
          toString(operand.layout.layout));
  }
  return KernelWriter(copy, target).write(tuning);
}

} // namespace tf
