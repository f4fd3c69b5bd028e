//===- RandomEdges.cpp - Kernels with run-time extents and picked rows ----===//

#include "KernelText.h"
#include "RandomKernel.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;
using namespace tf::test;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// The indices are random bytes, so a pool has a row for each.
constexpr int64_t kPoolRows = 256;

class EdgeDraft {
public:
  explicit EdgeDraft(Dice &dice) : dice(dice) {
    do
      theme = randomTheme(dice);
    while (theme.shape.size() != 2);
    theme.fastest = 1;
    // Threads may not share a byte that they write.
    do
      element = randomElement(dice);
    while (element.bits < 8);
    do
      shard = randomShard(dice, theme, theme.threads, element.bits);
    while (shard.values(theme.shape) > 64);
  }

  std::string write(StringRef name, const Target &target) {
    bool picks = dice.percent(40), masks = !picks || dice.percent(50);
    Tile in = matrix("%in", picks ? kPoolRows : theme.shape[0]),
         out = matrix("%out", theme.shape[0]);
    std::string clauses = picks ? pickRows() : "";
    if (masks)
      clauses += drawValid();
    if (masks && dice.percent(40))
      clauses +=
          formatv(" fill({0} : {1})", element.name.contains('f') ? "1.5" : "7",
                  element.name);
    if (dice.percent(50))
      throughRegisters(in, out, clauses);
    else
      throughShared(in, out, clauses, picks);
    return wrapKernel(name, target, arguments, theme.threads, 1, body);
  }

private:
  /// Row-major, over a buffer that ends with the last of `rows`.
  Tile matrix(StringRef value, int64_t rows) {
    int64_t columns = theme.shape[1];
    int64_t pitch = llvm::alignTo(columns, dice.oneOf({1, 16, 16}));
    Tile tile{value.str(),
              element,
              theme.shape,
              {Space::Global,
               element.bits,
               {Layout::flat({{theme.shape[0], pitch}, {columns, 1}})},
               dice.percent(80) ? 256 : element.bits / 8}};
    body += declareGlobal(
        tile, (std::max(rows, theme.shape[0]) - 1) * pitch + columns, "",
        arguments);
    return tile;
  }

  Tile inRegisters(Element type) const {
    return {"", type, theme.shape, {.space = Space::Register, .shard = shard}};
  }

  std::string pickRows() {
    Tile table{"%table",
               {"ui8", 8},
               theme.shape,
               {Space::Global,
                8,
                {Layout::flat({{theme.shape[0], 1}, {theme.shape[1], 0}})},
                256}};
    std::string type =
        inRegisters(dice.percent(50) ? Element{"i32", 32} : Element{"i64", 64})
            .type();
    body += declareGlobal(table, theme.shape[0], "", arguments);
    body += formatv("    %rows = tf.load %table : {0} -> {1}\n", table.type(),
                    type);
    return " rows(%rows : " + type + ")";
  }

  std::string drawValid() {
    llvm::SmallVector<std::string> texts;
    for (auto [mode, extent] : llvm::enumerate(theme.shape)) {
      int64_t unit = std::gcd(extent, dice.powerOfTwo(0, 4));
      int64_t count =
          dice.percent(25) ? extent / unit : dice.between(1, extent / unit);
      body += formatv("    %count{0} = arith.constant {1} : index\n"
                      "    %valid{0} = arith.muli %one, %count{0} : index\n",
                      mode, count);
      texts.push_back(formatv("%valid{0} * {1}", mode, unit));
    }
    return " valid [" + llvm::join(texts, ", ") + "]";
  }

  void throughRegisters(const Tile &in, const Tile &out, StringRef clauses) {
    body +=
        formatv("    %held = tf.load %in{0} : {1} -> {2}\n"
                "    tf.store %held to %out : {2}, {3}\n",
                clauses, in.type(), inRegisters(element).type(), out.type());
  }

  /// The way out has the mask too, if no indices come with it.
  void throughShared(const Tile &in, const Tile &out, StringRef clauses,
                     bool picks) {
    Tile stage{"",
               element,
               theme.shape,
               {Space::Shared,
                element.bits,
                {Layout::flat(
                    {{theme.shape[0], theme.shape[1]}, {theme.shape[1], 1}})},
                128}};
    body +=
        formatv("    %stage = tf.alloc_shared : {0}\n"
                "    tf.async_copy %in to %stage{1} : {2}, {0}\n"
                "    tf.async_commit\n    tf.async_wait pending 0\n"
                "    gpu.barrier\n"
                "    tf.copy %stage to %out{3} : {0}, {4}\n",
                stage.type(), clauses, in.type(),
                !picks && dice.percent(50) ? clauses.split(" fill").first : "",
                out.type());
  }

  Dice &dice;
  Theme theme{};
  Element element{};
  ShardLayout shard;
  std::string arguments, body;
};

} // namespace

std::string test::randomEdgeKernel(uint64_t seed, StringRef name,
                                   const Target &target) {
  Dice dice(seed);
  return EdgeDraft(dice).write(name, target);
}
