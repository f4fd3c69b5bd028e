//===- ExchangeTest.cpp - Routes between register layouts -----------------===//

#include "tf/Transfer/Exchange.h"

#include "RandomTransfers.h"
#include "tf/Layout/Notation.h"

#include "gmock/gmock.h"

using namespace tf;
using namespace tf::test;

namespace {

Transfer between(int bits, const ShardLayout &from, const ShardLayout &to) {
  return {{from.threadValue.offsetRange().second + 1},
          {Space::Register, bits, {}, 0, from},
          {Space::Register, bits, {}, 0, to}};
}

Exchange plan(int bits, llvm::StringRef from, llvm::StringRef to) {
  return llvm::cantFail(
      planExchange(between(bits, llvm::cantFail(parseShardLayout(from)),
                           llvm::cantFail(parseShardLayout(to))),
                   defaultTarget()));
}

/// Bit i of the thread, and then of the value, adds `strides[i]`.
ShardLayout shardOf(llvm::ArrayRef<int64_t> strides, size_t threadBits) {
  Leaves leaves;
  for (int64_t stride : strides)
    leaves.push_back({2, stride});
  llvm::ArrayRef all(leaves);
  return {{Layout::tuple({Layout::flat(all.take_front(threadBits)),
                          Layout::flat(all.drop_front(threadBits))})}};
}

/// Two warps. The destination swaps some bits, and may broadcast one.
Transfer randomPair(RandomTransfers &random, int bits, bool broadcasts) {
  constexpr size_t kThreadBits = 6;
  llvm::SmallVector<int64_t> strides;
  for (size_t bit = 0, end = kThreadBits + 3 + random.below(3); bit < end;
       ++bit)
    strides.push_back(int64_t{1} << bit);
  auto swap = [&](int64_t times) {
    while (times--)
      std::swap(strides[random.below(std::ssize(strides))],
                strides[random.below(std::ssize(strides))]);
  };
  swap(20);
  ShardLayout from = shardOf(strides, kThreadBits);
  swap(random.pick({1, 2, 3, 20}));
  if (broadcasts)
    strides.push_back(std::exchange(strides[random.below(kThreadBits)], 0));
  return between(bits, from, shardOf(strides, kThreadBits));
}

int packetOf(const WarpExchange::Choices &choices, int lane) {
  for (auto [packet, lanes] : llvm::drop_begin(choices))
    if (lanes >> lane & 1)
      return packet;
  return choices.front().packet;
}

/// Follows each delivery back, in every thread and not only those that store.
void expectDelivered(const Transfer &transfer, const WarpExchange &exchange) {
  const ShardLayout &from = transfer.source.shard,
                    &to = transfer.destination.shard;
  for (int thread = 0; thread < to.threads(); ++thread) {
    int64_t delivered = 0;
    for (const auto &[values, received] : exchange.deliveries) {
      int lane = thread % kWarpLanes, holder = lane;
      size_t packet = packetOf(received, lane);
      if (packet >= exchange.packets.size()) {
        const auto &shuffle =
            exchange.shuffles[packet - exchange.packets.size()];
        holder = shuffle.from[lane];
        packet = packetOf(shuffle.sent, holder);
      }
      for (auto [value, origin] :
           llvm::zip_equal(values, exchange.packets[packet]))
        ASSERT_EQ(to.indexOf(transfer.shape, thread, value),
                  from.indexOf(transfer.shape, thread - lane + holder, origin));
      delivered += std::ssize(values);
    }
    ASSERT_EQ(delivered, to.values(transfer.shape));
  }
}

TEST(Exchange, ReorderedValuesAreRenamed) {
  Exchange exchange = plan(16, "(64,(2,4)):(8,(1,2))", "(64,(4,2)):(8,(2,1))");
  EXPECT_EQ(exchange.figures.route, "registers");
  EXPECT_EQ(exchange.cost, 0);
}

TEST(Exchange, FourLanesTransposeInThreeShuffles) {
  Exchange exchange =
      plan(16, "((4,8),(2,4)):((2,32),(1,8))", "((4,8),8):((8,32),1)");
  EXPECT_EQ(exchange.figures.route, "shuffles");
  EXPECT_EQ(exchange.figures.shuffles, 3);
}

TEST(Exchange, LanesThatWantTheSameShareAShuffle) {
  Exchange exchange = plan(32, "((2,2,2,2,2),2):((8,16,2,1,0),4)",
                           "((2,2,2,2,2),2):((8,16,4,0,2),1)");
  EXPECT_EQ(exchange.figures.shuffles, 2);
}

TEST(Exchange, AWholeWarpTransposesThroughSharedMemory) {
  Exchange exchange = plan(32, "(32,32):(32,1)", "(32,32):(1,32)");
  EXPECT_EQ(exchange.figures.route, "shared");
  EXPECT_EQ(exchange.figures.scratchBytes, 32 * 32 * 4);
}

TEST(Exchange, GivesUpWidthToClearConflicts) {
  Exchange exchange =
      plan(32, "((2,2,2,2,2,2,2,2),4):((32,4,256,512,2,1,128,64),8)",
           "((2,2,2,2,2,2,2,2),(2,2)):((128,8,512,64,256,2,32,16),(4,1))");
  EXPECT_EQ(std::get<SharedExchange>(exchange.route).figures.conflictFactor(),
            (Ratio{1, 1}));
}

TEST(Exchange, RefusesLayoutsOverOtherThreads) {
  Transfer transfer =
      between(32, llvm::cantFail(parseShardLayout("(32,2):(2,1)")),
              llvm::cantFail(parseShardLayout("(64,1):(1,0)")));
  EXPECT_EQ(llvm::toString(planExchange(transfer, defaultTarget()).takeError()),
            "the source spans 32 threads, but the destination 64");
}

TEST(Exchange, ShufflesDeliverEveryValueToEveryThread) {
  int shuffled = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomTransfers random(seed);
    Transfer transfer =
        randomPair(random, random.pick({4, 8, 16, 32, 64}), seed % 2);
    SCOPED_TRACE(describe(transfer));
    Exchange exchange = llvm::cantFail(planExchange(transfer, defaultTarget()));
    if (const auto *route = std::get_if<WarpExchange>(&exchange.route))
      expectDelivered(transfer, *route);
    shuffled += exchange.figures.shuffles > 0;
  }
  EXPECT_GT(shuffled, 40);
}

/// No route through shared memory can do better.
TEST(Exchange, WordsCrossSharedMemoryInFullWavefronts) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomTransfers random(seed);
    int bits = random.pick({32, 64});
    Transfer transfer = randomPair(random, bits, /*broadcasts=*/false);
    SCOPED_TRACE(describe(transfer));
    const Target &target = random.target();
    Exchange exchange = llvm::cantFail(planExchange(transfer, target));
    if (const auto *route = std::get_if<SharedExchange>(&exchange.route))
      for (Traffic traffic : {Traffic::SharedStore, Traffic::SharedLoad})
        EXPECT_EQ(route->figures[traffic]->total.wavefronts,
                  transfer.shape[0] * bits / 8 / target.wavefrontBytes());
  }
}

} // namespace
