//===- RandomTransfers.cpp - Seeded transfers for property tests ----------===//

#include "RandomTransfers.h"

#include "tf/Layout/Notation.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::test;

namespace {

Layout withStrides(const Layout &layout,
                   llvm::function_ref<Entry(Entry)> change) {
  if (layout.isLeaf())
    return {layout.leaf().extent, change(layout.leaf().stride)};
  std::vector<Layout> modes;
  for (const Layout &mode : layout.modes())
    modes.push_back(withStrides(mode, change));
  return Layout::tuple(modes);
}

} // namespace

const Target &RandomTransfers::target() {
  return llvm::cantFail(
      lookupTarget(pick({"sm_90", "sm_90", "sm_100", "sm_75"})));
}

Operand RandomTransfers::memoryOperand(Space space, int bits,
                                       const Shape &shape, bool linear) {
  std::vector<Leaves> modes;
  for (int64_t extent : shape) {
    int64_t inner = pick({2, 3, 4, 8});
    if (oneIn(3) && extent % inner == 0)
      modes.push_back({{inner, 0}, {extent / inner, 0}});
    else
      modes.push_back({{extent, 0}});
  }
  std::vector<Leaf *> order;
  for (Leaves &mode : llvm::reverse(modes))
    llvm::append_range(order, llvm::make_pointer_range(mode));
  if (oneIn(3))
    shuffle(order);
  int64_t stride = oneIn(12) ? 2 : 1;
  for (Leaf *leaf : order) {
    leaf->stride = stride;
    stride *= leaf->extent.factor();
    if (oneIn(3))
      stride = linear ? stride * pick({2, 8}) : stride + pick({1, 2, 4, 8, 24});
  }
  std::vector<Layout> layouts;
  layouts.reserve(modes.size());
  for (const Leaves &mode : modes)
    layouts.push_back(Layout::flat(mode));
  Operand operand{space, bits, {Layout::tuple(layouts)}, 256};
  if (space == Space::Shared && oneIn(2)) {
    int count = 1 + below(3), base = llvm::Log2_32(128 / bits);
    operand.layout.swizzle = llvm::cantFail(Swizzle::fromParameters(
        {count, !linear && oneIn(3) ? int(below(base)) : base,
         count + int(below(3))}));
  }
  if (!linear && oneIn(5))
    operand.layout.offset = pick({1, 2, 4, 8, 16});
  return operand;
}

Transfer RandomTransfers::betweenMemories(bool linear) {
  Transfer transfer;
  for (int64_t room = 2048, rank = 1 + below(3); rank--;) {
    int64_t extent = linear || oneIn(2) ? pick({2, 8, 16, 32, 64})
                                        : pick({1, 3, 5, 7, 12, 24, 33, 40});
    transfer.shape.push_back(extent <= room ? extent : 1);
    room /= transfer.shape.back();
  }
  int bits = linear ? pick({8, 16, 32, 64}) : pick({4, 8, 16, 16, 32, 32, 64});
  transfer.converts = !linear && oneIn(6);
  for (Role role : kRoles) {
    bool usual = !oneIn(3);
    transfer.operand(role) = memoryOperand(
        (role == Role::Source) == usual ? Space::Global : Space::Shared, bits,
        transfer.shape, linear);
    bits = transfer.converts ? pick({8, 16, 32}) : bits;
  }
  transfer.asynchronous = oneIn(2);
  transfer.blockThreads =
      linear ? pick({32, 128, 256}) : pick({20, 32, 96, 256});
  if (!linear && oneIn(4))
    for (int64_t extent : transfer.shape)
      transfer.valid.push_back(oneIn(2) ? extent : 1 + below(extent));
  return transfer;
}

ShardLayout RandomTransfers::shardFor(const Shape &shape) {
  ShardLayout shard;
  Shape covered = shape;
  if (oneIn(3)) {
    for (int64_t &extent : covered)
      extent = pick({1, 2, 3, 4, 8, 16});
    shard.tiler = covered;
  }
  // The prime factors of the index, the tile's last mode first as it is most
  // often the contiguous one.
  std::vector<Leaves> byMode;
  int64_t stride = 1;
  for (int64_t extent : covered) {
    Leaves &factors = byMode.emplace_back();
    for (int64_t prime = 2; extent > 1; ++prime)
      for (; extent % prime == 0; extent /= prime)
        factors.push_back({prime, std::exchange(stride, stride * prime)});
  }
  Leaves factors;
  for (const Leaves &mode : llvm::reverse(byMode))
    factors.append(mode);
  size_t vector = std::min<size_t>(below(5), factors.size());
  Leaves values(factors.begin(), factors.begin() + vector), threads;
  factors.erase(factors.begin(), factors.begin() + vector);
  if (oneIn(2))
    shuffle(factors);
  if (oneIn(6))
    factors.insert(factors.begin() + below(factors.size() + 1), Leaf{2, 0});
  int64_t count = 1;
  for (const Leaf &leaf : factors) {
    bool toThreads = count * leaf.extent.factor() <= 128 && !oneIn(8);
    (toThreads ? threads : values).push_back(leaf);
    count *= toThreads ? leaf.extent.factor() : 1;
  }
  shard.threadValue.layout =
      Layout::tuple({Layout::flat(threads), Layout::flat(values)});
  if (stride >= 16 && llvm::isPowerOf2_64(stride) && oneIn(8))
    shard.threadValue.swizzle =
        llvm::cantFail(Swizzle::fromParameters({1, int(below(2)), 2}));
  return shard;
}

Transfer RandomTransfers::withSplit() {
  Transfer transfer = betweenMemories(oneIn(3));
  ShardLayout shard = shardFor(transfer.shape);
  transfer.blockThreads = shard.threads();
  if (oneIn(2)) {
    transfer.split = shard;
  } else {
    Operand &operand =
        transfer.operand(pick({Role::Source, Role::Destination}));
    operand = {Space::Register, operand.elementBits, {}, 0, shard};
  }
  if (transfer.source.inMemory() && oneIn(10))
    transfer.source.layout.layout =
        withStrides(transfer.source.layout.layout,
                    [&](Entry stride) { return oneIn(2) ? 0 : stride; });
  return transfer;
}

Transfer RandomTransfers::forget(Transfer transfer) {
  for (Role role : kRoles) {
    Operand &operand = transfer.operand(role);
    if (!operand.inMemory())
      continue;
    if (oneIn(2))
      operand.alignBytes = std::max(operand.elementBits / 8, pick({1, 4, 16}));
    if (oneIn(4))
      operand.layout.offsetDivisor = pick({1, 2, 8, 12, 64});
    if (operand.layout.swizzle.isIdentity() && oneIn(2))
      operand.layout.layout =
          withStrides(operand.layout.layout, [&](Entry stride) {
            return oneIn(stride == 1 ? 6 : 2)
                       ? Entry::runTime(pick({1, 1, 4, 8, 64}))
                       : stride;
          });
  }
  for (Entry &valid : transfer.valid)
    if (oneIn(2))
      valid = Entry::runTime(pick({1, 1, 4}));
  return transfer;
}

std::optional<Concrete> RandomTransfers::instantiate(const Transfer &transfer) {
  Concrete concrete{transfer};
  for (Role role : kRoles) {
    Operand &operand = concrete.transfer.operand(role);
    if (!operand.inMemory())
      continue;
    concrete.baseBytes[role] = operand.alignBytes * (oneIn(3) ? 0 : below(64));
    operand.layout.offset +=
        std::exchange(operand.layout.offsetDivisor, 0) * below(200);
    if (operand.layout.isStatic())
      continue;
    operand.layout.layout =
        withStrides(operand.layout.layout, [&](Entry stride) {
          int64_t times =
              oneIn(4) ? 1
                       : pick({1, 16, 64}) * (1 + below(pick({8, 70, 900})));
          return stride.isStatic() ? stride : Entry(stride.factor() * times);
        });
    Leaves apart = operand.layout.layout.leaves();
    llvm::erase_if(apart, [](const Leaf &leaf) { return leaf.stride == 0; });
    if (llvm::errorToBool(verifyInjective({Layout::flat(apart)})))
      return std::nullopt;
  }
  for (auto [valid, extent] :
       llvm::zip(concrete.transfer.valid, transfer.shape))
    if (!valid.isStatic())
      valid = std::min(extent, valid.factor() * (1 + below(2 * extent)));
  return concrete;
}

std::string tf::test::describe(const Transfer &transfer) {
  std::string text;
  for (Role role : kRoles) {
    const Operand &operand = transfer.operand(role);
    text += llvm::formatv("{0} b{1} {2} align={3}; ", spaceName(operand.space),
                          operand.elementBits,
                          operand.inMemory() ? toString(operand.layout) : "",
                          operand.alignBytes);
  }
  if (transfer.shard())
    text += toString(*transfer.shard());
  for (Entry valid : transfer.valid)
    text += " valid " + toString(valid);
  return text + llvm::formatv(" via {0}, async {1}, converts {2}, {3} threads",
                              viaName(transfer.via), transfer.asynchronous,
                              transfer.converts, transfer.blockThreads)
                    .str();
}
