//===- RandomProgram.cpp - Random kernels with dependent copies -----------===//
//
// Every tile is 32x32, and the block has two warps. A statement gets a barrier
// before it only if it conflicts with an access since the last one.
//
//===----------------------------------------------------------------------===//

#include "RandomProgram.h"

#include "RandomTiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf::test;
using llvm::formatv;

namespace {

constexpr int kSide = 32, kThreadBits = 6, kMaxExchanges = 8;

struct Shard {
  std::string text;
  int values;
  bool hasDuplicates = false;
};

struct View {
  std::string buffer, value, type;
  bool isShared = false;
};

struct Use {
  View view;
  Shard shard;
  bool writes;
};

class Generator {
public:
  explicit Generator(uint64_t seed)
      : dice(seed), element(dice.percent(50) ? "i32" : "i16") {}

  RandomProgram run() {
    declareViews();
    for (const View &stage : {stages[0], stages[2]})
      copy(input, stage, randomShard());
    bool loops = dice.percent(40);
    if (loops) {
      barrier();
      program.features.insert("loop");
      emit("scf.for %trip = %c0 to %c2 step %one {{");
      views.push_back(globalView("%a", "[%trip * 1024]", "(32,32):(32,1)"));
      views.push_back(globalView("%b", "[%trip * 512]", "(32,32):(32,1)"));
    }
    for (int64_t left = dice.between(2, 4); left; --left)
      statement();
    if (loops) {
      if (dice.percent(70))
        barrier();
      emit("}");
    }
    for (auto [index, stage] :
         llvm::enumerate(std::array{stages[0], stages[2]}))
      copy(stage, globalView("%out", formatv("[{0}]", index * 1024), kRowMajor),
           shardFor(stage));
    program.text = formatv(
        R"(gpu.module @kernels [#nvvm.target<chip = "sm_90">] {{
  func.func @wait() {{
    tf.async_wait pending 0
    return
  }
  gpu.func @kernel(%one: index, %in: {0} {1}, %a: {0} {1}, %b: {0} {1},
                   %out: {0} {1}, %spare: {0} {1}) kernel
      attributes {{known_block_size = array<i32: 64, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {{
{2}    gpu.return
  }
}
)",
        memrefType(), "{tf.align = 256}", body);
    return program;
  }

private:
  static constexpr const char *kRowMajor = "(32,32):(32,1)",
                              *kColumnMajor = "(32,32):(1,32)";

  template <typename... Args>
  void emit(const char *format, const Args &...args) {
    body += "    " + formatv(format, args...).str() + "\n";
  }
  std::string fresh() { return "%v" + std::to_string(names++) + "_"; }

  std::string memrefType() const {
    return formatv("memref<{0}x{1}>", kMaxExchanges * kSide * kSide, element);
  }
  std::string memoryType(const char *space, const std::string &layout) const {
    return formatv("!tf.tile<32x32x{0}, {1}, #tf.layout<{2}>, align = 256>",
                   element, space, layout);
  }
  std::string registerType(const Shard &shard) const {
    return formatv("!tf.tile<32x32x{0}, register, {1}>", element, shard.text);
  }

  View globalView(const std::string &buffer, const std::string &start,
                  const std::string &layout) {
    View view{buffer, fresh(), memoryType("global", layout)};
    emit("{0} = tf.global {1}{2} : {3} -> {4}", view.value, buffer, start,
         memrefType(), view.type);
    return view;
  }

  void declareViews() {
    emit("%c0 = arith.constant 0 : index");
    emit("%c2 = arith.constant 2 : index");
    emit("%true = arith.cmpi ne, %one, %c0 : index");
    emit("%id = gpu.thread_id x");
    emit("%thread = arith.index_cast %id : index to {0}", element);
    input = globalView("%in", "", kRowMajor);
    for (const char *buffer : {"%a", "%b"})
      for (auto [start, layout] : {std::pair("", kRowMajor),
                                   {"", kColumnMajor},
                                   {"[512]", kRowMajor},
                                   {"[1024]", kRowMajor}})
        views.push_back(globalView(buffer, start, layout));
    for (const char *buffer : {"%s", "%t"}) {
      std::string type = memoryType("shared", kRowMajor);
      emit("{0} = tf.alloc_shared : {1}", buffer, type);
      stages.push_back({buffer, buffer, type, true});
      stages.push_back(
          {buffer, fresh(), memoryType("shared", kColumnMajor), true});
      emit("{0} = tf.permute {1} [1, 0] : {2}", stages.back().value, buffer,
           type);
    }
    llvm::append_range(views, stages);
  }

  /// The first `kThreadBits` of `strides` are the threads'.
  static Shard shardOf(llvm::ArrayRef<int> strides) {
    auto listOf = [](llvm::ArrayRef<int> numbers) {
      return formatv("({0:$[,]})", llvm::iterator_range(numbers)).str();
    };
    std::vector<int> twos(strides.size(), 2);
    llvm::ArrayRef<int> extents = twos;
    return {formatv("#tf.shard<({0},{1}):({2},{3})>",
                    listOf(extents.take_front(kThreadBits)),
                    listOf(extents.drop_front(kThreadBits)),
                    listOf(strides.take_front(kThreadBits)),
                    listOf(strides.drop_front(kThreadBits))),
            1 << (strides.size() - kThreadBits),
            llvm::is_contained(strides, 0)};
  }

  Shard randomShard(bool duplicates = false) {
    // The fragment of mma, which ldmatrix and stmatrix may move.
    std::vector<int> strides{64, 128, 1, 2, 4, 16, 32, 8, 256, 512};
    if (dice.percent(80))
      dice.shuffle(strides);
    if (duplicates)
      strides.insert(strides.begin() + dice.between(0, kThreadBits - 1), 0);
    return shardOf(strides);
  }

  /// Often the shard that last used the view, which then needs no barrier.
  Shard shardFor(const View &view) {
    for (const Use &use : llvm::reverse(unordered))
      if (use.view.value == view.value && dice.percent(75))
        return use.shard;
    return randomShard();
  }

  View pickView() {
    if (!unordered.empty() && dice.percent(50))
      if (const View &recent =
              unordered[dice.between(0, std::ssize(unordered) - 1)].view;
          recent.buffer != input.buffer)
        return recent;
    return views[dice.between(0, std::ssize(views) - 1)];
  }

  /// An exchange between warps is as good as a gpu.barrier.
  void barrier() {
    unordered.clear();
    if (exchanges == kMaxExchanges || dice.percent(50))
      return emit(dice.percent(80) ? "gpu.barrier"
                                   : "scf.if %true {{ gpu.barrier }");
    program.features.insert("exchange as barrier");
    std::string byColumns = registerType(
                    shardOf({1, 2, 4, 8, 16, 32, 64, 128, 256, 512})),
                byRows = registerType(
                    shardOf({128, 256, 512, 1, 2, 4, 32, 64, 8, 16}));
    View spare =
        globalView("%spare", formatv("[{0}]", exchanges++ * 1024), kRowMajor);
    std::string loaded = fresh(), exchanged = fresh();
    emit("{0} = tf.load {1} : {2} -> {3}", loaded, input.value, input.type,
         byColumns);
    emit("{0} = tf.convert_layout {1} : {2} -> {3}", exchanged, loaded,
         byColumns, byRows);
    emit("tf.store {0} to {1} : {2}, {3}", exchanged, spare.value, byRows,
         spare.type);
  }

  /// Places a barrier if the uses of one op need one before them.
  void order(llvm::ArrayRef<Use> uses) {
    bool races = false, readsOwn = false;
    for (const Use &use : uses) {
      for (const Use &earlier : unordered) {
        if (earlier.view.buffer != use.view.buffer ||
            !(earlier.writes || use.writes))
          continue;
        bool isOwn = earlier.view.value == use.view.value &&
                     earlier.shard.text == use.shard.text &&
                     !use.shard.hasDuplicates;
        (isOwn ? readsOwn : races) = true;
      }
    }
    if (races)
      barrier();
    else if (readsOwn)
      program.features.insert("own elements");
    llvm::append_range(unordered, uses);
  }

  void copy(const View &from, const View &to, const Shard &split) {
    order({{from, split, false}, {to, split, true}});
    bool isAsync = !from.isShared && to.isShared && dice.percent(50);
    emit("tf.{0} {1} to {2} split({3}){4} : {5}, {6}",
         isAsync ? "async_copy" : "copy", from.value, to.value, split.text,
         dice.percent(15) ? " via(\"ld-st\")" : "", from.type, to.type);
    if (!isAsync)
      return;
    bool calls = !program.features.contains("tma") && dice.percent(20);
    program.features.insert(calls ? "call" : "async");
    emit("tf.async_commit");
    emit(calls ? "func.call @wait() : () -> ()" : "tf.async_wait pending 0");
  }

  /// Each thread reverses or packs a row of its own.
  void copyInPlace() {
    program.features.insert("in place");
    std::string buffer = dice.percent(50) ? "%a" : "%b";
    bool reverses = dice.percent(50);
    View from = globalView(
        buffer, "", reverses ? "31 o (32,32):(64,-1)" : "(32,32):(64,2)");
    copy(from, globalView(buffer, "", "(32,32):(64,1)"),
         {"#tf.shard<(32,32):(1,32)>", kSide, true});
    // The split has fewer threads than a register tile must.
    for (Use &use : unordered)
      if (use.view.buffer == buffer)
        use.shard = randomShard(true);
  }

  void copyByTma() {
    program.features.insert("tma");
    const View &stage = stages[dice.percent(50) ? 0 : 2];
    order({{stage, randomShard(true), true}});
    emit("tf.copy {0} to {1} via(\"tma\") : {2}, {3}", input.value, stage.value,
         input.type, stage.type);
  }

  void throughRegisters() {
    View from = pickView(), to = dice.percent(30) ? from : pickView();
    Shard shard = dice.percent(45) ? randomShard(true) : shardFor(from);
    std::string type = registerType(shard), tile = fresh();
    order({{from, shard, false}});
    emit("{0} = tf.load {1} : {2} -> {3}", tile, from.value, from.type, type);

    // Mixing in the thread's id fixes the layout, and makes holders differ.
    bool usesThread = dice.percent(55);
    if (usesThread && shard.hasDuplicates)
      program.features.insert("differing holders");
    std::string vector = formatv("vector<{0}x{1}>", shard.values, element);
    emit("{0}x = tf.to_vector {0} : {1} -> {2}", tile, type, vector);
    emit("{0}t = vector.broadcast %thread : {1} to {2}", tile, element, vector);
    emit(usesThread ? "{0}y = arith.xori {0}x, {0}t : {1}"
                    : "{0}y = arith.muli {0}x, {0}x : {1}",
         tile, vector);
    emit("{0}r = tf.from_vector {0}y : {1} -> {2}", tile, vector, type);
    tile += "r";
    if (dice.percent(35)) {
      shard = randomShard(dice.percent(30));
      std::string old = std::exchange(type, registerType(shard));
      emit("{0}c = tf.convert_layout {0} : {1} -> {2}", tile, old, type);
      tile += "c";
    }
    order({{to, shard, true}});
    emit("tf.store {0} to {1} : {2}, {3}", tile, to.value, type, to.type);
  }

  void statement() {
    int64_t roll = dice.between(1, 100);
    if (roll <= 12)
      return copyInPlace();
    if (roll <= 20 && !program.features.contains("call"))
      return copyByTma();
    View from = pickView(), to = pickView();
    if (roll <= 70 || from.buffer == to.buffer)
      return throughRegisters();
    copy(from, to, shardFor(dice.percent(50) ? from : to));
  }

  Dice dice;
  std::string element, body;
  RandomProgram program;
  View input;
  /// Each shared buffer, followed by its transpose.
  std::vector<View> stages;
  std::vector<View> views;
  /// The uses since the last barrier.
  std::vector<Use> unordered;
  int names = 0, exchanges = 0;
};

} // namespace

RandomProgram tf::test::randomProgram(uint64_t seed) {
  return Generator(seed).run();
}
