//===- GridRaceTest.cpp - Races and flags between blocks ------------------===//

#include "Kernels.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace tf::ptx;
using namespace tf::ptx::test;
using llvm::formatv;
using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;

namespace {

const auto kRaces = HasSubstr("race between blocks");

class GridRaces : public CheckedRun {
protected:
  /// %r19 is the block's index, %d7 its word of `out`, and %p7 holds in each
  /// block's first thread.
  std::string runGrid(const std::string &body, int blocks, int threads = 1) {
    launch.grid = {blocks};
    out.assign(out.size(), 0);
    return run("mov.u32 %r19, %ctaid.x; mad.wide.u32 %d7, %r19, 4, %out;"
               "setp.eq.u32 %p7, %t, 0;" +
                   body,
               threads);
  }

  /// `producer` writes word 1 and sets the flag in word 0; the others wait for
  /// it, and copy word 1 to their own word of `out`, from word 8 on.
  std::string handOver(int producer, StringRef set, StringRef poll,
                       StringRef after = "") {
    return runGrid(formatv(R"(setp.ne.u32 %p1, %r19, {0}; @%p1 bra AGAIN;
      st.global.u32 [%out+4], 7; {1} bra DONE;
      AGAIN: {2}.global.u32 %r1, [%out]; setp.eq.u32 %p2, %r1, 0; @%p2 bra AGAIN;
      {3} ld.global.u32 %r2, [%out+4]; st.global.u32 [%d7+32], %r2; DONE:)",
                           producer, set, poll, after),
                   4);
  }
};

TEST_F(GridRaces, NameTheFirstPairOnEveryRun) {
  for (int repeat = 0; repeat < 20; ++repeat)
    ASSERT_THAT(runGrid("rem.u32 %r1, %r19, 300; mad.wide.u32 %d1, %r1, 4, "
                        "%out;\n.loc 1 8 2\nst.global.u32 [%d1], %r19;",
                        1000),
                AllOf(testing::StartsWith("k.cu:8:2: race between blocks"),
                      HasSubstr("block (300,0,0) writes byte 0 of argument 1, "
                                "which block (0,0,0) writes")));
}

TEST_F(GridRaces, WithinOneBlockAreFoundInAnyBlock) {
  // In one block, every thread writes its own index to the block's word.
  for (int block : {0, 20, 39})
    EXPECT_THAT(runGrid(formatv("setp.eq.or.u32 %p1, %r19, {0}, %p7;"
                                "@%p1 st.global.u32 [%d7], %t;",
                                block),
                        40, 64),
                AllOf(HasSubstr("race: no barrier"),
                      HasSubstr(formatv("of block ({0},0,0)", block).str())));
}

TEST_F(GridRaces, WithinOneBlockAreFoundAfterAnyAmountOfData) {
  out.resize(1 << 20);
  launch.arguments = {bufferOf(in), bufferOf(out)};
  // The block fills 4 MiB, and then thread 0 reads one byte near its end.
  auto readAfterFilling = [&](int byte) {
    return runGrid(
        formatv(R"(mov.u32 %r1, %t; LOOP: mad.wide.u32 %d1, %r1, 16, %out;
      st.global.v4.u32 [%d1], {{%t, %t, %t, %t}; add.u32 %r1, %r1, 64;
      setp.lt.u32 %p1, %r1, 262144; @%p1 bra LOOP; @%p7 ld.global.u8 %r2, [%out+{0}];)",
                (4 << 20) - 64 * 16 + byte),
        1, 64);
  };
  EXPECT_EQ(readAfterFilling(15), "");
  EXPECT_THAT(readAfterFilling(32 * 16 + 5), HasSubstr("race: no barrier"));
}

TEST_F(GridRaces, AreFoundInEitherOrder) {
  for (const char *neighbour : {"[%d7]", "[%d7+8]"})
    EXPECT_THAT(runGrid(formatv("ld.global.u32 %r1, {0};"
                                "st.global.u32 [%d7+4], 1;",
                                neighbour),
                        2),
                kRaces);
  EXPECT_EQ(runGrid("ld.global.u32 %r1, [%d7]; ld.global.u32 %r2, [%in];"
                    "st.global.u32 [%d7], 1;",
                    50),
            "");
}

TEST_F(GridRaces, SpareWritesOfOneValue) {
  EXPECT_EQ(runGrid("st.global.u32 [%out], 5;", 9), "");
  EXPECT_THAT(runGrid("st.global.u32 [%out], 5; setp.eq.u32 %p1, %r19, 8;"
                      "@%p1 st.global.u8 [%out+3], 1;",
                      9),
              HasSubstr("byte 3 of"));
}

TEST_F(GridRaces, AreFoundInBlocksThatWriteManyMegabytes) {
  constexpr int kBlockBytes = 5 << 20;
  std::vector<uint32_t> large(2 * kBlockBytes / sizeof(uint32_t));
  launch.arguments[1] = bufferOf(large);
  auto fill = [&](int pitchBytes) {
    return runGrid(
        formatv(R"(mad.wide.u32 %d1, %r19, {0}, %out; mul.wide.u32 %d2, %t, 16;
      NEXT: add.u64 %d3, %d1, %d2; st.global.v2.u64 [%d3], {{%d2, %d2};
      add.u64 %d2, %d2, 512; setp.lt.u64 %p1, %d2, {1}; @%p1 bra NEXT;)",
                pitchBytes, kBlockBytes),
        2, 32);
  };
  EXPECT_EQ(fill(kBlockBytes), "");
  EXPECT_THAT(fill(kBlockBytes - 16), kRaces);
}

/// The oracle compares every pair of accesses.
TEST_F(GridRaces, AgreeWithANaiveCheckOfRandomAccesses) {
  struct Touch {
    int block, first, size, value;
    enum { Read, Write, Atomic } kind;
  };
  int racy = 0;
  constexpr int kSeeds = 300;
  for (int seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    std::vector<Touch> touches;
    std::string body;
    for (int count = 2 + random() % 5; count; --count) {
      auto kind = decltype(Touch::kind)(random() % (2 + seed % 2));
      int size = kind == Touch::Atomic ? 4 : 1 << random() % 4;
      Touch touch{int(random() % 3), int(random() % (32 / size)) * size, size,
                  int(random() % 2), kind};
      touches.push_back(touch);
      std::string forms[] = {
          formatv("ld.global.u{0} %d1, [%out+{1}];", size * 8, touch.first),
          formatv("st.global.u{0} [%out+{1}], {2};", size * 8, touch.first,
                  -touch.value),
          formatv("red.global.add.u32 [%out+{0}], 1;", touch.first)};
      body += formatv("setp.eq.u32 %p1, %r19, {0}; @%p1 {1}\n", touch.block,
                      forms[kind]);
    }
    bool races = false;
    for (const Touch &a : touches)
      for (const Touch &b : touches)
        races |= a.block != b.block && a.first < b.first + b.size &&
                 b.first < a.first + a.size &&
                 (a.kind != b.kind ||
                  (a.kind == Touch::Write && a.value != b.value));
    racy += races;
    EXPECT_EQ(runGrid(body, 3).empty(), !races) << body;
  }
  EXPECT_THAT(racy,
              AllOf(testing::Gt(kSeeds / 5), testing::Lt(kSeeds * 4 / 5)));
}

TEST_F(GridRaces, AreFoundThroughAsynchronousCopies) {
  std::string writeNext = "st.global.u32 [%d1+16], 1;",
              locate = "mad.wide.u32 %d1, %r19, 16, %out;";
  std::string copies[] = {
      "cp.async.cg.shared.global [tile], [%d1], 16; cp.async.wait_all;",
      R"(mbarrier.init.shared.b64 [tile+64], 1;
        mbarrier.arrive.expect_tx.shared.b64 _, [tile+64], 16;
        cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [tile], [%d1], 16, [tile+64];
        AGAIN: mbarrier.try_wait.parity.shared.b64 %p1, [tile+64], 0; @!%p1 bra AGAIN;)",
      R"(st.shared.v4.u32 [tile], {2, 2, 2, 2}; fence.proxy.async;
        cp.async.bulk.global.shared::cta.bulk_group [%d1], [tile], 16;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;)"};
  for (const std::string &copy : copies) {
    std::string alone = locate + copy;
    EXPECT_EQ(runGrid(alone, 3), "");
    EXPECT_THAT(runGrid(alone + writeNext, 3),
                AllOf(kRaces, HasSubstr("cp.async")));
  }
}

TEST_F(GridRaces, AtomicsRaceOnlyWithWeakAccesses) {
  ASSERT_EQ(runGrid("atom.global.add.u32 %r1, [%out], 1;", 100, 64), "");
  EXPECT_EQ(out[0], 6400);
  EXPECT_EQ(execution.uncostedRequests["global_atomic"], 200);
  EXPECT_THAT(runGrid("red.cta.global.add.u32 [%out], 1;", 2), kRaces);
  // An atomic whose result nothing uses tells its block nothing.
  EXPECT_THAT(
      runGrid("atom.acq_rel.gpu.global.add.u32 %r1, [%out], 1;"
              "setp.eq.u32 %p1, %r19, 3; @%p1 ld.global.u32 %r2, [%out];",
              4),
      kRaces);
}

TEST_F(GridRaces, AFlagOrdersBlocksOnlyWithBothFences) {
  for (int producer : {0, 3}) {
    SCOPED_TRACE(producer);
    StringRef release = "st.release.gpu.global.u32 [%out], 1;",
              fenced = "membar.gl; st.volatile.global.u32 [%out], 1;";
    EXPECT_EQ(handOver(producer, release, "ld.acquire.gpu"), "");
    EXPECT_EQ(out[9], 7);
    EXPECT_EQ(handOver(producer, fenced, "ld.volatile", "fence.sc.sys;"), "");
    EXPECT_THAT(handOver(producer, release, "ld.relaxed.gpu"), kRaces);
    EXPECT_THAT(handOver(producer, fenced, "ld.volatile", "membar.cta;"),
                kRaces);
    for (StringRef weaker :
         {"st.volatile.global.u32 [%out], 1; membar.gl;",
          "membar.cta; st.volatile.global.u32 [%out], 1;",
          "membar.gl; st.global.u32 [%out], 1;",
          "membar.gl; st.global.u32 [%out+4], 8; red.global.or.b32 [%out], 1;"})
      EXPECT_THAT(handOver(producer, weaker, "ld.acquire.gpu"), kRaces)
          << weaker.str();
  }
}

TEST_F(GridRaces, AFlagVouchesForABulkStoreOnceItIsDone) {
  auto store = [&](StringRef wait) {
    return runGrid(formatv(R"(setp.ne.u32 %p1, %r19, 0; @%p1 bra AGAIN;
      st.shared.v2.u64 [tile], {{2, 2}; fence.proxy.async;
      cp.async.bulk.global.shared::cta.bulk_group [%out+16], [tile], 16;
      cp.async.bulk.commit_group; cp.async.bulk.{0} 0;
      st.release.gpu.global.u32 [%out], 1; bra DONE;
      AGAIN: ld.acquire.gpu.global.u32 %r1, [%out];
      setp.eq.u32 %p2, %r1, 0; @%p2 bra AGAIN; ld.global.u32 %r2, [%out+16]; DONE:)",
                           wait),
                   2);
  };
  EXPECT_EQ(store("wait_group"), "");
  EXPECT_THAT(store("wait_group.read"), kRaces);
}

/// The block that draws the last ticket reads what every warp of every block
/// wrote, and resets the counter.
TEST_F(GridRaces, TheLastBlockSeesWhatBarriersGathered) {
  auto reduce = [&](StringRef gather, StringRef scatter) {
    return runGrid(
        formatv(R"(mad.lo.u32 %r1, %r19, 64, %t; mad.wide.u32 %d1, %r1, 4, %out;
      st.global.u32 [%d1+8], 1; {0} @!%p7 bra WAIT;
      membar.gl; atom.global.add.u32 %r2, [%out], 1; st.volatile.shared.u32 [tile], %r2; {1}
      WAIT: bar.sync 0; ld.shared.u32 %r2, [tile]; setp.ne.u32 %p1, %r2, 11; @%p1 bra DONE;
      @%p7 st.global.u32 [%out], 0; mov.u32 %r3, 0;
      NEXT: mad.wide.u32 %d2, %r3, 256, %result; ld.global.u32 %r4, [%d2+8];
      red.global.add.u32 [%out+4], %r4;
      add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 12; @%p2 bra NEXT; DONE:)",
                gather, scatter),
        12, 64);
  };
  ASSERT_EQ(reduce("bar.sync 0;", "membar.gl;"), "");
  EXPECT_EQ(out[1], 12 * 64);
  EXPECT_THAT(reduce("", "membar.gl;"), HasSubstr("race"));
  EXPECT_THAT(reduce("bar.sync 0;", ""), kRaces);
}

TEST_F(GridRaces, OrderPassesAlongAChainOfFlags) {
  // Each block waits for the next one's flag, and doubles word 0 modulo 1,009.
  ASSERT_EQ(runGrid(R"(setp.eq.u32 %p1, %r19, 99; mov.u32 %r2, 1; @%p1 bra GO;
    AGAIN: ld.acquire.gpu.global.u32 %r1, [%d7+12];
    setp.eq.u32 %p2, %r1, 0; @%p2 bra AGAIN;
    ld.global.u32 %r2, [%out]; ld.global.u32 %r3, [%out+4];
    GO: @%p1 st.global.u32 [%out+4], 1;
    add.u32 %r2, %r2, %r2; rem.u32 %r2, %r2, 1009; st.global.u32 [%out], %r2;
    st.release.gpu.global.u32 [%d7+8], 1;)",
                    100),
            "");
  uint32_t expected = 1;
  for (int block = 0; block < 100; ++block)
    expected = expected * 2 % 1009;
  EXPECT_EQ(out[0], expected);
}

TEST_F(GridRaces, BlocksCanMeetAtBarriersOfTheGrid) {
  auto meet = [](int arrivals) {
    return formatv(R"(red.release.gpu.global.add.u32 [%out], 1;
      AT{0}: ld.acquire.gpu.global.u32 %r1, [%out];
      setp.lt.u32 %p1, %r1, {0}; @%p1 bra AT{0};)",
                   arrivals)
        .str();
  };
  std::string write = "st.global.u32 [%d7+4], %r19;",
              read = "ld.global.u32 %r2, [%d7+8];",
              rewrite = "st.global.u32 [%d7+4], %r2;";
  ASSERT_EQ(runGrid(write + meet(6) + read + meet(12) + rewrite, 6), "");
  EXPECT_EQ(out[3], 3);
  EXPECT_THAT(runGrid(write + meet(6) + read + rewrite, 6), kRaces);
  launch.instructionLimit = 100'000;
  runGrid(meet(7), 6);
  EXPECT_EQ(fault, Fault::InstructionLimit);
}

} // namespace
