//===- Emit.cpp - A copy as a kernel in the tf dialect --------------------===//

#include "tf/Explain/Emit.h"

#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

/// The operand with its base moved back, by whole alignments, to before its
/// first element.
static Operand withoutNegativeOffsets(Operand operand) {
  int64_t least =
      operand.layout.offset + operand.layout.layout.offsetRange().first;
  if (least < 0)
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
  explicit KernelWriter(const Copy &copy)
      : copy(copy), transfer(copy.transfer) {}

  std::string write(const Target &target) {
    declare("src", transfer.source, copy.sourceType);
    declare("dst", transfer.destination, copy.destinationType);
    if (!transfer.source.inMemory())
      store();
    else if (!transfer.destination.inMemory())
      load();
    else
      copyBetweenMemories();
    const ShardLayout *shard = transfer.shard();
    return formatv(R"(// {0}.

{1}
gpu.module @kernels [#nvvm.target<chip = "{2}">] {{
  gpu.func @copy({3}) kernel
      attributes {{known_block_size = array<i32: {4}, 1, 1>,
                  known_grid_size = array<i32: {5}, 1, 1>} {{
{6}    gpu.return
  }
}
)",
                   copy.facts.description, aliases, target.name,
                   join(arguments, ","), transfer.blockThreads,
                   shard ? shard->blocks() : 1, body);
  }

private:
  template <typename... Ts>
  void line(const char *format, Ts &&...values) {
    body += "    " + formatv(format, std::forward<Ts>(values)...).str() + "\n";
  }
  void addArgument(const Twine &text) {
    arguments.push_back(("\n      " + text).str());
  }

  void declareGlobal(StringRef name, const Operand &operand, StringRef type) {
    const ComposedLayout &layout = operand.layout;
    std::string size =
        layout.isStatic() ? itostr(layout.offsetRange().second + 1) : "?";
    std::string buffer = formatv("memref<{0}x{1}>", size, type);
    addArgument(
        formatv(R"(%{0}_buffer: {1} {{tf.align = {2}, tf.name = "{0}"})", name,
                buffer, operand.alignBytes));
    SmallVector<std::string> entries;
    for (int entry = 0; entry < countRunTimeEntries(layout); ++entry) {
      entries.push_back(formatv("%{0}_entry{1}", name, entry));
      addArgument(entries.back() + ": index");
    }
    line("%{0} = tf.global %{0}_buffer{1} : {2} -> !{0}", name,
         entries.empty() ? "" : " (" + join(entries, ", ") + ")", buffer);
  }

  void declare(StringRef name, const Operand &given, ElementType type) {
    Operand operand = withoutNegativeOffsets(given);
    std::string placement =
        operand.inMemory()
            ? formatv("#tf.layout<{0}>, align = {1}", toString(operand.layout),
                      operand.alignBytes)
                  .str()
            : "#tf.shard<" + toString(operand.shard) + ">";
    aliases += formatv("!{0} = !tf.tile<{1}x{2}, {3}, {4}>\n", name,
                       shapeToString(transfer.shape), type.irName,
                       spaceName(operand.space), placement);
    if (operand.space == Space::Global)
      declareGlobal(name, operand, type.irName);
    else if (operand.space == Space::Shared)
      line(R"(%{0} = tf.alloc_shared name("{0}") : !{0})", name);
  }

  std::string clauses() const {
    std::string text;
    if (transfer.split)
      text += " split(#tf.shard<" + toString(*transfer.split) + ">)";
    if (transfer.via != Via::Auto)
      text += formatv(R"( via("{0}"))", viaName(transfer.via));
    if (transfer.widthBytes)
      text += formatv(" width({0})", transfer.widthBytes);
    auto extents =
        map_range(transfer.valid, [](Entry entry) { return toString(entry); });
    if (!transfer.valid.empty())
      text += " valid [" + join(extents, ", ") + "]";
    return text;
  }

  std::string vectorOf(const Twine &element) const {
    return formatv("vector<{0}x{1}>", transfer.shard()->values(transfer.shape),
                   element);
  }

  /// Reinterprets `value`, and returns the name of the result.
  StringRef bitcast(StringRef value, StringRef from, StringRef to) {
    if (from == to)
      return value;
    line("%cast = vector.bitcast {0} : {1} to {2}", value, from, to);
    return "%cast";
  }

  void store() {
    std::string bits = vectorOf("i" + Twine(copy.sourceType.bits));
    std::string values = vectorOf(copy.sourceType.irName);
    line("%bits = arith.constant dense<1> : {0}", bits);
    line("%src = tf.from_vector {0} : {1} -> !src",
         bitcast("%bits", bits, values), values);
    line("tf.store %src to %dst{0} : !src, !dst", clauses());
  }

  void load() {
    std::string word = "i" + itostr(copy.destinationType.bits);
    std::string values = vectorOf(copy.destinationType.irName);
    line("%dst = tf.load %src{0} : !src -> !dst", clauses());
    line("// Every value goes into one stored word, so that no load is dead.");
    line("%values = tf.to_vector %dst : !dst -> {0}", values);
    line("%folded = vector.reduction <xor>, {0} : {1} into {2}",
         bitcast("%values", values, vectorOf(word)), vectorOf(word), word);
    bool widens = word != "i64";
    if (widens)
      line("%word = arith.extui %folded : {0} to i64", word);
    std::string sink = formatv("memref<{0}xi64>", transfer.blockThreads);
    addArgument("%sink: " + sink + R"( {tf.align = 8, tf.name = "sink"})");
    line("%thread = gpu.thread_id x");
    line("memref.store {0}, %sink[%thread] : {1}", widens ? "%word" : "%folded",
         sink);
  }

  void copyBetweenMemories() {
    line("tf.{0} %src to %dst{1} : !src, !dst",
         transfer.asynchronous ? "async_copy" : "copy", clauses());
    if (!transfer.asynchronous)
      return;
    line("tf.async_commit");
    line("tf.async_wait pending 0");
  }

  const Copy &copy;
  const Transfer &transfer;
  std::string aliases, body;
  SmallVector<std::string> arguments;
};

} // namespace

Expected<std::string> emitKernel(const Copy &copy, const Target &target) {
  const Transfer &transfer = copy.transfer;
  if (Error error = verifyTransfer(transfer, target))
    return error;
  for (Role role : kRoles) {
    const Operand &operand = transfer.operand(role);
    if (operand.space == Space::Shared && !operand.layout.isStatic())
      return makeError("a kernel allocates its shared tiles, so {0} must have "
                       "no run-time entry",
                       toString(operand.layout));
  }
  return KernelWriter(copy).write(target);
}

} // namespace tf
