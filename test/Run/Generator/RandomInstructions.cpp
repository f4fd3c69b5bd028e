//===- RandomInstructions.cpp - Kernels that exchange or use TMA ----------===//

#include "KernelText.h"
#include "RandomKernel.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/Tma.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;
using namespace tf::test;
using llvm::formatv;
using llvm::StringRef;

namespace {

Tile denseGlobal(StringRef value, Element element, const Shape &shape) {
  return {value.str(),
          element,
          shape,
          {Space::Global, element.bits, {Layout::compact(shape)}, 256}};
}

/// Shards of one mode that deal the same digits out to lanes, warps and values.
class DigitDealer {
public:
  explicit DigitDealer(Dice &dice) : dice(dice) {
    lanes.assign(5, {2, 0});
    if (dice.percent(15))
      lanes = {{3, 0}, {2, 0}, {2, 0}, {2, 0}};
    else
      warps.assign(dice.between(0, 2), {dice.percent(80) ? 2 : 3, 0});
    values.assign(dice.between(0, 4), {2, 0});
    if (dice.percent(25))
      values.push_back({3, 0});
    std::vector<Leaf *> all = digits(/*withWarps=*/true);
    dice.shuffle(all);
    for (Leaf *digit : all)
      digit->stride = std::exchange(size, size * digit->extent.factor());
  }

  /// Each differs from the last by a few swaps.
  ShardLayout next() {
    std::vector<Leaf *> all = digits(dice.percent(40));
    for (int64_t swaps = dice.oneOf({0, 1, 2, 4, 12}); swaps; --swaps) {
      Leaf &one = *all[dice.between(0, std::ssize(all) - 1)],
           &other = *all[dice.between(0, std::ssize(all) - 1)];
      if (one.extent == other.extent)
        std::swap(one, other);
    }
    dice.shuffle(values);
    Leaves threads = lanes, own = values;
    llvm::append_range(threads, warps);
    if (dice.percent(25)) {
      Leaf &broadcast = threads[dice.between(0, std::ssize(threads) - 1)];
      own.push_back(broadcast);
      broadcast.stride = 0;
    }
    return {{Layout::tuple({Layout::flat(threads), Layout::flat(own)})}};
  }

  int64_t size = 1;

private:
  std::vector<Leaf *> digits(bool withWarps) {
    std::vector<Leaf *> all;
    for (Leaves *group : {&lanes, &values, &warps})
      if (withWarps || group != &warps)
        llvm::append_range(all, llvm::make_pointer_range(*group));
    return all;
  }

  Dice &dice;
  Leaves lanes, warps, values;
};

/// Block b takes the windows b, b + 1 and so on along mode 0 of the source.
class TmaDraft {
public:
  TmaDraft(Dice &dice, const Target &target)
      : dice(dice), target(target), element(randomElement(dice)),
        chunk(128 / element.bits), mode(dice.between(0, 3)),
        stages(dice.between(1, 3)), trips(dice.oneOf({1, 2, 5, 19})) {
    int64_t row = mode ? (chunk << mode) * dice.oneOf({1, 1, 2, 3})
                       : chunk * dice.oneOf({1, 3, 8, 40});
    shape = {dice.oneOf({1, 5, 8, 16, 24, 320}), row};
    if (dice.percent(25))
      shape.push_back(dice.between(2, 3));
  }

  std::optional<std::string> write(StringRef name) {
    if (sizeOf(shape) * element.bits / 8 * trips > kMostBytes)
      return std::nullopt;
    allocateStages();
    std::optional<Copy> load = makeCopy("%in", Role::Source, trips + stages),
                        store = makeCopy("%out", Role::Destination,
                                         kBlocks * trips);
    if (!load || !store)
      return std::nullopt;
    // One of the two may be an ordinary copy, which checks the other.
    if (dice.percent(70))
      (dice.percent(50) ? load : store)->clauses = "";
    writeLoop(*load, *store);
    return wrapKernel(name, target, arguments, dice.oneOf({32, 96, 128}),
                      kBlocks, body);
  }

private:
  static constexpr int64_t kBlocks = 2, kMostBytes = 12 << 10;

  struct Copy {
    Tile whole, window;
    std::string clauses;
  };

  /// The first `extents` of `whole`, from a run-time index along mode 0.
  static Tile windowOf(const Tile &whole, const Shape &extents, bool drops) {
    llvm::SmallVector<WindowRange> ranges;
    for (int64_t extent : extents)
      ranges.push_back({.extent = extent});
    ranges[0] = {0, extents[0], extents[0], drops};
    Tile window = whole;
    MemoryTile view = llvm::cantFail(windowView(whole.memory(), ranges)).tile;
    window.shape = view.layout.layout.shape();
    window.operand.layout = view.layout;
    window.operand.alignBytes = view.alignBytes;
    return window;
  }

  std::string startsAt(StringRef index, size_t rank) const {
    std::string text = "[" + index.str();
    while (--rank)
      text += ", 0";
    return text + "] ";
  }

  /// Columns of boxes side by side, or else whole rows.
  void allocateStages() {
    int64_t span = mode || dice.percent(30) ? chunk << mode : shape[1];
    int64_t plane = shape[0] * shape[1];
    std::vector<Layout> modes{
        {stages, int64_t(llvm::alignTo(sizeOf(shape), chunk * 8))},
        {shape[0], span},
        Layout::flat({{span, 1}, {shape[1] / span, span * shape[0]}})};
    if (shape.size() > 2)
      modes.emplace_back(shape[2], plane);
    ComposedLayout layout{Layout::tuple(modes),
                          swizzleOfMode(mode, element.bits)};
    buffer = {"%stages",
              element,
              layout.layout.shape(),
              {Space::Shared, element.bits, layout, 1024}};
    oneStage = buffer.shape;
    oneStage[0] = 1;
    stage = windowOf(buffer, oneStage, /*drops=*/true);
    body += formatv("    %stages = tf.alloc_shared : {0}\n", buffer.type());
  }

  std::string constant(int64_t number) {
    std::string value = "%constant" + std::to_string(values++);
    body += formatv("    {0} = arith.constant {1} : index\n", value, number);
    return value;
  }

  /// A value that the compiler cannot know.
  std::string hidden(int64_t number) {
    std::string known = constant(number);
    body += formatv("    {0}_hidden = arith.muli %one, {0} : index\n", known);
    return known + "_hidden";
  }

  std::string drawValid(Transfer &transfer) {
    llvm::SmallVector<std::string> texts;
    for (auto [index, extent] : llvm::enumerate(shape)) {
      int64_t unit =
          index != 1 ? 1 : dice.oneOf({chunk, chunk, int64_t{2}, int64_t{1}});
      int64_t count =
          dice.percent(40) ? extent / unit : dice.between(1, extent / unit);
      bool runTime = dice.percent(40);
      if (runTime && transfer.source.space == Space::Global && dice.percent(20))
        count = dice.percent(50) ? 0 : extent / unit + 1;
      transfer.valid.push_back(runTime ? Entry::runTime(unit) : count * unit);
      texts.push_back(runTime ? hidden(count) + " * " + llvm::itostr(unit)
                              : llvm::itostr(count * unit));
    }
    return " valid [" + llvm::join(texts, ", ") + "]";
  }

  std::optional<Copy> makeCopy(StringRef value, Role role, int64_t windows) {
    int64_t rows = shape[0] * windows;
    int64_t pitch = shape[1] + chunk * dice.oneOf({0, 0, 1, 7});
    if (role == Role::Source && dice.percent(8))
      pitch = 0;
    Leaves leaves{{rows, pitch}, {shape[1], 1}};
    if (shape.size() > 2)
      leaves.push_back({shape[2], rows * pitch});
    int64_t elements = Layout::flat(leaves).offsetRange().second + 1;
    std::string entries;
    // A run-time stride is taken to keep its elements apart.
    if (dice.percent(30) && pitch) {
      entries = " (" + hidden(pitch) + ")";
      leaves[0].stride = Entry::runTime(chunk);
    }
    Tile whole{value.str(),
               element,
               Layout::flat(leaves).shape(),
               {Space::Global,
                element.bits,
                {Layout::flat(leaves)},
                dice.oneOf({16, 256})}};
    body += declareGlobal(whole, elements, entries, arguments);

    Copy copy{whole, windowOf(whole, shape, /*drops=*/false), " via(\"tma\")"};
    Transfer transfer{shape, stage.operand, stage.operand};
    transfer.operand(role) = copy.window.operand;
    if (dice.percent(50))
      copy.clauses += drawValid(transfer);
    if (llvm::errorToBool(planTma(transfer, target).takeError()))
      return std::nullopt;
    return copy;
  }

  void writeCopy(const Copy &copy, StringRef op, StringRef window,
                 StringRef slot) {
    std::string far = "%far" + std::to_string(values++), near = far + "_stage";
    body += formatv("      {0}_slot = arith.remui {1}, %stage_count : index\n"
                    "      {0} = tf.window %stages{2}{3} drop [0] : {4}\n",
                    near, slot, startsAt(near + "_slot", oneStage.size()),
                    listOf(oneStage), buffer.type());
    body += formatv("      {0} = tf.window {1}{2}{3} : {4}\n", far,
                    copy.whole.value, startsAt(window, shape.size()),
                    listOf(shape), copy.whole.type());
    bool loads = copy.whole.value == "%in";
    body +=
        formatv(loads ? "      tf.{0} {1} to {2}{3} : {4}, {5}\n"
                      : "      tf.{0} {2} to {1}{3} : {5}, {4}\n",
                op, far, near, copy.clauses, copy.window.type(), stage.type());
  }

  /// It prefetches past its last trip, and so ends with loads in flight.
  void writeLoop(const Copy &load, const Copy &store) {
    bool waits = stages > 1 || dice.percent(50);
    body += formatv("    %stage_count = arith.constant {0} : index\n", stages);
    std::string zero = constant(0), step = constant(1),
                ahead = constant(stages - 1), end = constant(trips);
    auto prefetch = [&](StringRef trip) {
      body += formatv("      %from = arith.addi {0}, %block : index\n", trip);
      writeCopy(load, waits ? "async_copy" : "copy", "%from", trip);
      body += waits ? "      tf.async_commit\n" : "";
    };
    body +=
        formatv("    scf.for %k = {0} to {1} step {2} {{\n", zero, ahead, step);
    prefetch("%k");
    body += formatv("    }\n    scf.for %k = {0} to {1} step {2} {{\n"
                    "      %next = arith.addi %k, {3} : index\n",
                    zero, end, step, ahead);
    prefetch("%next");
    if (waits)
      body += formatv("      tf.async_wait pending {0}\n", stages - 1);
    body += formatv("      gpu.barrier\n"
                    "      %first = arith.muli %block, {0} : index\n"
                    "      %to = arith.addi %first, %k : index\n",
                    end);
    writeCopy(store, "copy", "%to", "%k");
    body += "      gpu.barrier\n    }\n";
    // Only TMA is waited for at the end of a kernel.
    if (load.clauses.empty())
      body += "    tf.async_wait pending 0\n";
  }

  Dice &dice;
  const Target &target;
  Element element;
  /// The elements in 16 B.
  int64_t chunk;
  int mode;
  int64_t stages, trips;
  Shape shape, oneStage;
  Tile buffer, stage;
  int values = 0;
  std::string arguments, body;
};

} // namespace

std::string test::randomExchangeKernel(uint64_t seed, StringRef name,
                                       const Target &target) {
  Dice dice(seed);
  Theme theme = randomTheme(dice);
  DigitDealer dealer(dice);
  bool deals = dice.percent(70);
  Shape shape = deals ? Shape{dealer.size} : theme.shape;
  auto randomTile = [&](StringRef value, Element element) {
    Operand registers{.space = Space::Register, .elementBits = element.bits};
    do
      registers.shard =
          deals ? dealer.next()
                : randomShard(dice, theme, theme.threads, element.bits);
    while (registers.shard.values(shape) > 128);
    return Tile{value.str(), element, shape, registers};
  };

  Element element = randomElement(dice);
  Tile in = denseGlobal("%in", element, shape),
       held = randomTile("%r0", element);
  std::string arguments, body = declareGlobal(in, sizeOf(shape), "", arguments);
  body +=
      formatv("    %r0 = tf.load %in : {0} -> {1}\n", in.type(), held.type());
  for (StringRef value : {"%r1", "%r2"}) {
    Tile next = randomTile(value, dice.percent(20) ? randomElement(dice)
                                                   : held.element);
    body += formatv("    {0} = tf.convert_layout {1} : {2} -> {3}\n", value,
                    held.value, held.type(), next.type());
    held = next;
  }
  // Threads may not share a byte that they write.
  Tile out = denseGlobal(
      "%out", held.element.bits < 8 ? Element{"f32", 32} : held.element, shape);
  body += declareGlobal(out, sizeOf(shape), "", arguments);
  body +=
      formatv("    tf.store %r2 to %out : {0}, {1}\n", held.type(), out.type());
  return wrapKernel(name, target, arguments, held.operand.shard.threads(), 1,
                    body);
}

std::string test::randomTmaKernel(uint64_t seed, StringRef name,
                                  const Target &target) {
  Dice dice(seed);
  for (;;)
    if (std::optional<std::string> text = TmaDraft(dice, target).write(name))
      return *text;
}
