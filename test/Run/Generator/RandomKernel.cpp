//===- RandomKernel.cpp - Random kernels of copies, as IR -----------------===//

#include "RandomKernel.h"

#include "KernelText.h"

#include "tf/Layout/Notation.h"
#include "tf/Layout/Views.h"
#include "tf/Transfer/Analyze.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::test;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// One try at a kernel. Some draws break a rule of the dialect, and are
/// dropped.
class Draft {
public:
  Draft(Dice &dice, const Target &target, Theme theme)
      : dice(dice), target(target), theme(std::move(theme)),
        blocks(dice.between(1, 3)) {}

  std::optional<std::string> write(StringRef name, StringRef route,
                                   Element element) {
    std::optional<Tile> from = makeTile(Space::Global, element, /*read=*/true);
    for (char stop : route) {
      if (dice.percent(15))
        element = randomElement(dice);
      Space space = stop == 'g'   ? Space::Global
                    : stop == 's' ? Space::Shared
                                  : Space::Register;
      std::optional<Tile> to = makeTile(space, element, /*read=*/false);
      if (!from || !to || !copy(*from, *to))
        return std::nullopt;
      from = to;
    }
    if (sharedBytes > target.sharedBytesWithoutOptIn)
      return std::nullopt;
    return wrapKernel(name, target, arguments, theme.threads, blocks, body);
  }

private:
  std::string newValue() { return "%" + std::to_string(values++); }
  void emit(const std::string &line) { body += "    " + line + "\n"; }

  std::optional<Tile> makeTile(Space space, Element element, bool read) {
    if (space == Space::Register)
      return Tile{
          newValue(),
          element,
          theme.shape,
          {.space = space,
           .elementBits = element.bits,
           .shard = randomShard(dice, theme, theme.threads, element.bits)}};
    // Most views break the alignment that matrices need.
    switch (dice.between(0, theme.style == Style::Fragment ? 40 : 9)) {
    case 0:
    case 1:
    case 2:
      return makeWindow(space, element);
    case 3:
      return makePermuted(space, element);
    case 4:
      return makeReshaped(space, element);
    case 5:
      if (read)
        return makeBroadcast(element);
      [[fallthrough]];
    default:
      return makeRoot(space, element, theme.shape, theme.fastest);
    }
  }

  /// A tf.alloc_shared, or a tf.global of which each block has its own.
  Tile makeRoot(Space space, Element element, const Shape &shape,
                size_t fastest) {
    bool shared = space == Space::Shared;
    int leastBit = llvm::Log2_32(std::max(1, element.bits / 8));
    Tile tile{
        newValue(),
        element,
        shape,
        {space, element.bits,
         randomLayout(dice, theme.style, shape, fastest, element.bits, shared),
         dice.percent(theme.style == Style::Fragment ? 95 : 70)
             ? (shared ? 1024 : 256)
             : dice.powerOfTwo(leastBit, 6)}};
    ComposedLayout &layout = tile.operand.layout;
    int64_t elements = layout.offsetRange().second + 1;
    if (shared) {
      sharedBytes += elements * element.bits / 8 + 4096;
      emit(formatv("{0} = tf.alloc_shared : {1}", tile.value, tile.type()));
      return tile;
    }

    int64_t alignBytes = tile.operand.alignBytes;
    int64_t step = llvm::alignTo(elements, alignBytes * 8 / element.bits);
    // The last block's tile ends with the buffer, so an overrun shows.
    std::string buffer = newValue().insert(1, "buffer");
    std::string type = formatv("memref<{0}x{1}>",
                               step * (blocks - 1) + elements, element.name);
    arguments += formatv(",\n      {0}: {1} {{tf.align = {2}}", buffer, type,
                         alignBytes);
    std::string entries;
    if (layout.swizzle.isIdentity() && dice.percent(20))
      entries = hideStrides(layout.layout);
    emit(formatv("{0} = tf.global {1}[%block * {2}]{3} : {4} -> {5}",
                 tile.value, buffer, step, entries, type, tile.type()));
    return tile;
  }

  /// Turns some strides into run-time values, and returns the list of those.
  std::string hideStrides(Layout &layout) {
    std::vector<Layout> modes;
    llvm::SmallVector<std::string> entries;
    for (const Layout &mode : layout.modes()) {
      Leaves leaves = mode.leaves();
      for (Leaf &leaf : leaves) {
        int64_t stride = leaf.stride.factor();
        if (stride <= 0 || !dice.percent(stride == 1 ? 35 : 80))
          continue;
        std::string constant = newValue();
        entries.push_back(newValue());
        emit(formatv("{0} = arith.constant {1} : index", constant, stride));
        emit(formatv("{0} = arith.muli %one, {1} : index", entries.back(),
                     constant));
        leaf.stride = Entry::runTime(std::gcd(stride, dice.powerOfTwo(0, 5)));
      }
      modes.push_back(Layout::flat(leaves));
    }
    layout = Layout::tuple(std::move(modes));
    return entries.empty() ? "" : " (" + llvm::join(entries, ", ") + ")";
  }

  std::optional<Tile> view(const Tile &root, llvm::Expected<View> view,
                           StringRef op, const std::string &operands) {
    if (!view) {
      llvm::consumeError(view.takeError());
      return std::nullopt;
    }
    Tile tile{newValue(), root.element, theme.shape, root.operand};
    tile.operand.layout = view->tile.layout;
    tile.operand.alignBytes = view->tile.alignBytes;
    emit(formatv("{0} = tf.{1} {2}{3} : {4}", tile.value, op, root.value,
                 operands, root.type()));
    return tile;
  }

  std::optional<Tile> makeWindow(Space space, Element element) {
    Shape whole = theme.shape;
    llvm::SmallVector<WindowRange> ranges;
    llvm::SmallVector<std::string> starts;
    for (int64_t &extent : whole) {
      int64_t offset = dice.percent(30) ? dice.between(1, 9) : 0;
      int64_t step = dice.percent(50) ? dice.oneOf<int64_t>({1, 8, extent}) : 0;
      ranges.push_back({offset, step, extent});
      starts.push_back(step ? formatv("%block * {0} + {1}", step, offset).str()
                            : std::to_string(offset));
      extent += offset + step * (blocks - 1);
    }
    Tile root = makeRoot(space, element, whole, theme.fastest);
    return view(root, windowView(root.memory(), ranges), "window",
                "[" + llvm::join(starts, ", ") + "] " + listOf(theme.shape));
  }

  std::optional<Tile> makePermuted(Space space, Element element) {
    Shape whole = theme.shape;
    auto order = llvm::to_vector(llvm::seq(std::ssize(whole)));
    dice.shuffle(order);
    for (auto [extent, dimension] : llvm::zip_equal(theme.shape, order))
      whole[dimension] = extent;
    Tile root = makeRoot(space, element, whole, order[theme.fastest]);
    return view(root, permuteView(root.memory(), order), "permute",
                " " + listOf(order));
  }

  std::optional<Tile> makeReshaped(Space space, Element element) {
    bool rowMajor = theme.fastest > 0;
    Tile root = makeRoot(space, element,
                         {llvm::product_of(theme.shape, int64_t{1})}, 0);
    return view(root, reshapeView(root.memory(), theme.shape, rowMajor),
                "reshape",
                " " + listOf(theme.shape) + (rowMajor ? " row_major" : ""));
  }

  std::optional<Tile> makeBroadcast(Element element) {
    Shape thin = theme.shape;
    thin[dice.between(0, std::ssize(thin) - 1)] = 1;
    Tile root = makeRoot(Space::Global, element, thin, theme.fastest);
    return view(root, broadcastView(root.memory(), theme.shape), "broadcast",
                " " + listOf(theme.shape));
  }

  bool isLegal(const Transfer &transfer) const {
    return !llvm::errorToBool(
        analyzeTransfer(transfer, target, {.causes = false}).takeError());
  }

  /// Adds the pins that are legal, and returns their clauses.
  std::string pin(Transfer transfer) {
    std::string clauses;
    // Few layouts allow the special instructions, so those are tried first.
    for (Via via : {Via::Matrix, Via::AsyncBypassing, Via::AsyncCached,
                    Via::LoadStore, Via::Auto}) {
      transfer.via = via;
      if (dice.percent(via == Via::LoadStore ? 20 : 50) && isLegal(transfer))
        break;
    }
    if (transfer.via != Via::Auto)
      clauses = formatv(" via(\"{0}\")", viaName(transfer.via));
    transfer.widthBytes = dice.powerOfTwo(0, 4);
    if (dice.percent(15) && isLegal(transfer))
      clauses += formatv(" width({0})", transfer.widthBytes);
    return clauses;
  }

  /// A store from registers keeps the extents of their load: a compiler drops
  /// the loads of values that nothing uses.
  void drawValid() {
    valid = dice.percent(15) ? theme.shape : Shape();
    for (int64_t &extent : valid)
      extent = dice.percent(70) ? dice.between(1, extent) : extent;
  }

  bool copy(const Tile &from, const Tile &to) {
    const Operand &source = from.operand, &destination = to.operand;
    Transfer transfer{.shape = theme.shape,
                      .source = source,
                      .destination = destination,
                      .converts = from.element.name != to.element.name,
                      .asynchronous = source.space == Space::Global &&
                                      destination.space == Space::Shared &&
                                      dice.percent(60),
                      .blockThreads = int(theme.threads)};
    std::string clauses;
    if (source.inMemory() && destination.inMemory() && dice.percent(50)) {
      int64_t threads = dice.percent(80) ? theme.threads
                                         : theme.threads / 2 + dice.percent(50);
      transfer.split = randomShard(dice, theme, threads, to.element.bits);
      clauses = " split(#tf.shard<" + toString(*transfer.split) + ">)";
    }
    if (source.inMemory())
      drawValid();
    // A masked store to shared memory would leave holes that are read later.
    if (!valid.empty() &&
        (source.inMemory() || destination.space == Space::Global)) {
      transfer.valid.assign(valid.begin(), valid.end());
      clauses += " valid " + listOf(valid);
    }
    if (transfer.shard() && transfer.shard()->values(theme.shape) > kMostValues)
      return false;
    // Threads may not share a byte that they write. All else must compile.
    if (to.element.bits == 4 && !isLegal(transfer))
      return false;
    emitCopy(from, to, transfer.asynchronous, clauses + pin(transfer));
    return true;
  }

  void emitCopy(const Tile &from, const Tile &to, bool asynchronous,
                const std::string &clauses) {
    if (!to.operand.inMemory())
      return emit(formatv("{0} = tf.load {1}{2} : {3} -> {4}", to.value,
                          from.value, clauses, from.type(), to.type()));
    emit(formatv("tf.{0} {1} to {2}{3} : {4}, {5}",
                 asynchronous              ? "async_copy"
                 : from.operand.inMemory() ? "copy"
                                           : "store",
                 from.value, to.value, clauses, from.type(), to.type()));
    if (asynchronous) {
      emit("tf.async_commit");
      emit("tf.async_wait pending 0");
    }
    if (to.operand.space == Space::Shared)
      emit("gpu.barrier");
  }

  static constexpr int64_t kMostValues = 64;

  Dice &dice;
  const Target &target;
  Theme theme;
  int64_t blocks;
  Shape valid;
  int values = 0;
  int64_t sharedBytes = 0;
  std::string arguments, body;
};

} // namespace

std::string test::randomKernel(uint64_t seed, StringRef name,
                               const Target *target) {
  // So that rare choices are not crowded out by those that more often succeed.
  constexpr int kTriesOfATheme = 50;
  Dice dice(seed);
  const Target &drawn = allTargets()[dice.between(0, allTargets().size() - 1)];
  for (;;) {
    Theme theme = randomTheme(dice);
    Element element = theme.style == Style::Fragment && dice.percent(50)
                          ? Element{"bf16", 16}
                          : randomElement(dice);
    StringRef route =
        theme.style == Style::Fragment
            ? dice.oneOf<StringRef>({"srg", "rsg", "rsrg"})
            : dice.oneOf<StringRef>({"g", "rg", "sg", "srg", "rsg", "ssg"});
    for (int tries = 0; tries < kTriesOfATheme; ++tries)
      if (auto text = Draft(dice, target ? *target : drawn, theme)
                          .write(name, route, element))
        return *text;
  }
}

std::string test::kernelOfRuns(int run, int alignBytes, StringRef name,
                               const Target &target) {
  constexpr int kThreads = 64;
  int64_t pitch = llvm::alignTo(run, 4);
  Element f32{"f32", 32};
  auto parse = [](const std::string &text) {
    return llvm::cantFail(parseComposedLayout(text));
  };
  Tile memory{"",
              f32,
              {run, kThreads},
              {Space::Global, f32.bits,
               parse(formatv("({0},{1}):(1,{2})", run, kThreads, pitch)),
               alignBytes}};
  Tile registers = memory;
  registers.operand = {
      .space = Space::Register,
      .shard = {parse(formatv("({1},{0}):({0},1)", run, kThreads))}};
  std::string buffer = formatv("memref<{0}xf32>", pitch * (kThreads - 1) + run);
  return wrapKernel(
      name, target,
      formatv(", %in: {0} {{tf.align = {1}}, %out: {0} {{tf.align = {1}}",
              buffer, alignBytes)
          .str(),
      kThreads, 1,
      formatv("    %from = tf.global %in : {0} -> {1}\n"
              "    %to = tf.global %out : {0} -> {1}\n"
              "    %values = tf.load %from : {1} -> {2}\n"
              "    tf.store %values to %to : {2}, {1}\n",
              buffer, memory.type(), registers.type())
          .str());
}
