//===- ExplainTest.cpp - Unknown data, sampling and arguments -------------===//

#include "Explained.h"

#include <set>

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;
using testing::AllOf;
using testing::HasSubstr;

namespace {

using Explain = Explained;

/// Stores to word %r1 of `out`.
constexpr const char *kScatter =
    "\n.loc 1 9 1\nmad.wide.u32 %d1, %r1, 4, %out; st.global.u32 [%d1], %t;";

TEST_F(Explain, AnAddressFromDataIsAnEstimateUntilTheDataIsGiven) {
  std::string body = std::string("shr.u32 %r2, %t, 3; mad.wide.u32 %d2, %r2, "
                                 "4, %in; ld.global.u32 %r1, [%d2];") +
                     kScatter;
  explain(body);
  EXPECT_EQ(kinds(), "exact estimate");
  options.arguments = "ptr:i32[0, 7, 8, 100],ptr";
  explain(body);
  EXPECT_EQ(kinds(), "exact exact");
  EXPECT_EQ(total(Traffic::GlobalStore).sectors, 3);
  options.arguments = "ptr:i32[0, 7, 8],ptr";
  explain(body);
  EXPECT_EQ(kinds(), "exact estimate");
  options.arguments = "ptr:i32[0, 7, 8, 100],ptr";
  explain(body + "st.global.u32 [%mine], 0;");
  EXPECT_EQ(totals.kind, Kind::Estimate);
}

TEST_F(Explain, DoubtsWhatDependsOnWhereBuffersLie) {
  auto kindsUnder = [&](llvm::StringRef test) {
    explain(".reg .pred %holds; .reg .b64 %bits;" + test +
            "@%holds st.global.u32 [%result], %t;");
    return kinds();
  };
  for (int64_t blocks : {1, 3}) {
    options.grid = Dim3{blocks};
    EXPECT_EQ(kindsUnder("setp.lt.u64 %holds, %in, %out;"), "estimate");
    EXPECT_EQ(kindsUnder("setp.gt.u64 %holds, %in, %out;"), "estimate");
    EXPECT_EQ(kindsUnder("setp.ne.u64 %holds, %in, %out;"), "exact");
    EXPECT_EQ(
        kindsUnder("and.b64 %bits, %in, 511; setp.eq.u64 %holds, %bits, 0;"),
        "estimate");
    EXPECT_EQ(
        kindsUnder("and.b64 %bits, %in, 255; setp.eq.u64 %holds, %bits, 0;"),
        "exact");
  }
}

TEST_F(Explain, FloatingPointIsUnknown) {
  explain(llvm::Twine("cvt.rn.f32.u32 %r2, %t; mul.f32 %r2, %r2, 0.5; "
                      "cvt.rzi.u32.f32 %r1, %r2;") +
          kScatter);
  EXPECT_EQ(kinds(), "estimate");
  EXPECT_EQ(total(Traffic::GlobalStore).sectors, 2);
}

TEST_F(Explain, AnUnknownBranchTaintsOnlyWhatItDecides) {
  std::string branch =
      R"(ld.global.u32 %r2, [%mine]; setp.gt.f32 %p1, %r2, 0.0; mov.u32 %r1, %t;
      @%p1 bra JOIN;
      .loc 1 2 1
      st.shared.u32 [tile], %t;)";
  explain(branch + "JOIN:" + kScatter);
  EXPECT_EQ(kinds(), "exact estimate exact");
  EXPECT_EQ(total(Traffic::GlobalStore).requests, 1);
  explain(branch + "mov.u32 %r1, 0; JOIN:" + kScatter);
  EXPECT_EQ(kinds(), "exact estimate estimate");
  explain(branch + "ret; JOIN:" + kScatter);
  EXPECT_EQ(kinds(), "exact estimate estimate");
}

TEST_F(Explain, UnknownLoopsEndAndAssertionsHold) {
  explain(
      llvm::Twine(
          R"(SPIN: ld.volatile.global.u32 %r2, [%in]; setp.eq.u32 %p1, %r2, 0; @%p1 bra SPIN;
      setp.gt.u32 %p2, %r2, 9; @%p2 trap; mov.u32 %r1, %t;)") +
      kScatter);
  EXPECT_EQ(kinds(), "estimate exact");
}

TEST_F(Explain, AKnownFalseMaskHidesUnknownData) {
  explain(
      R"(ld.global.u32 %r2, [%mine]; setp.eq.u32 %p1, %r2, 0; setp.gt.u32 %p2, %t, 99;
      and.pred %p3, %p1, %p2; @%p3 st.global.u32 [%result], %t;)");
  EXPECT_EQ(kinds(), "exact");
}

TEST_F(Explain, FollowsValuesBetweenSpecializedWarps) {
  // Warp 1 hands a stride to warp 0 through an mbarrier.
  options.block = Dim3{64};
  auto handOver = [&](llvm::StringRef arrivals) {
    explain("setp.eq.u32 %p1, %t, 32; @%p1 mbarrier.init.shared.b64 [tile], " +
            arrivals + R"(; bar.sync 0;
      setp.lt.u32 %p2, %t, 32; @%p2 bra WAIT;
      @%p1 st.shared.u32 [tile+8], 8; @%p1 mbarrier.arrive.shared.b64 _, [tile]; ret;
      WAIT: mbarrier.try_wait.parity.shared.b64 %p3, [tile], 0; @!%p3 bra WAIT;
      ld.shared.u32 %r2, [tile+8]; mul.lo.u32 %r1, %r2, %t;)" +
            kScatter);
  };
  handOver("1");
  EXPECT_EQ(totals.kind, Kind::Exact);
  EXPECT_EQ(total(Traffic::GlobalStore).sectors, 32);
  // The second arrival would come from another block.
  handOver("2");
  EXPECT_EQ(kinds(), "exact exact estimate");
}

TEST_F(Explain, VolatileSharedDataIsKnownUnlessItIsPolled) {
  std::string publish = "st.volatile.shared.u32 [tile], 1; bar.sync 0; POLL: "
                        "ld.volatile.shared.u32 %r1, [tile];";
  explain(publish + kScatter);
  EXPECT_EQ(totals.kind, Kind::Exact);
  explain(publish + "setp.eq.u32 %p1, %r1, 0; @%p1 bra POLL;" + kScatter);
  EXPECT_EQ(totals.kind, Kind::Estimate);
}

TEST_F(Explain, ListsWhatItDoesNotCost) {
  explain(
      R"(.local .align 4 .b8 depot[4]; st.local.u32 [depot], %t; atom.global.add.u32 %r1, [%in], 1;
      cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%in, {0}], [%s];
      WAIT: mbarrier.try_wait.parity.shared.b64 %p3, [tile], 0; @!%p3 bra WAIT;
      cvta.shared.u64 %d1, tile; st.u32 [%d1], %t;)");
  EXPECT_EQ(kinds(), "uncosted uncosted uncosted exact");
  EXPECT_EQ(total(Traffic::SharedStore).wavefronts, 1);
}

TEST_F(Explain, TotalsAreNotExactWhereUncostedRequestsWouldShow) {
  explain("atom.shared.add.u32 %r1, [tile], 1;");
  EXPECT_EQ(totals.kind, Kind::Exact);
  explain("atom.shared.add.f32 %r1, [tile], 1.0;");
  EXPECT_EQ(totals.kind, Kind::Estimate);
  explain("tensormap.replace.tile.rank.shared::cta.b1024.b32 [tile], 1;");
  EXPECT_EQ(totals.kind, Kind::Estimate);
}

TEST_F(Explain, SamplesALargeGridWithItsEdges) {
  // Only the last column of blocks stores twice.
  options.grid = Dim3{50000, 60000};
  explain(
      R"(st.global.u32 [%result], %t; setp.eq.u32 %p1, %ctaid.x, 49999; @%p1 st.global.u32 [%mine], %t;)");
  EXPECT_EQ(totals.kind, Kind::Estimate);
  EXPECT_EQ(total(Traffic::GlobalStore).requests, int64_t{50001} * 60000);
}

TEST_F(Explain, LaysOutStructs) {
  std::string ptx = kernelAround("ld.param.u32 %r2, [view+16]; ld.param.u64 "
                                 "%out, [view+8]; mul.lo.u32 %r1, %r2, %t;" +
                                     std::string(kScatter),
                                 "", ", .param .align 8 .b8 view[24]");
  for (const char *arguments :
       {"ptr,ptr,{u8:1,ptr,2}", " PTR, ptr, { 16 = i32:2, 8=ptr } ",
        "view={f32:?,{ptr,0x2}},in=?,out=null"}) {
    options.arguments = arguments;
    ASSERT_EQ(explainModule(ptx), "");
    EXPECT_EQ(kinds(), "exact");
    EXPECT_EQ(total(Traffic::GlobalStore).sectors, 8);
  }
  options.arguments = "ptr,ptr,{1,ptr}";
  ASSERT_EQ(explainModule(ptx), "");
  EXPECT_EQ(kinds(), "estimate");
  options.arguments = "ptr,ptr,{ptr,ptr,ptr,1}";
  EXPECT_THAT(explainModule(ptx), AllOf(HasSubstr("reach byte 28 of 24"),
                                        HasSubstr("a struct of 24 B")));
}

TEST_F(Explain, NullAndBoolFieldsHaveTheirSizesInC) {
  std::string ptx =
      kernelAround("ld.param.u32 %r2, [view+12]; mul.lo.u32 %r1, %r2, %t;" +
                       std::string(kScatter),
                   "", ", .param .align 8 .b8 view[24]");
  options.arguments = "ptr,ptr,{null,true,false,1,32}";
  ASSERT_EQ(explainModule(ptx), "");
  EXPECT_EQ(kinds(), "exact");
  EXPECT_EQ(total(Traffic::GlobalStore).sectors, 4);
}

TEST_F(Explain, AGridMayCountClusters) {
  std::string ptx = kernelAround("st.global.u32 [%result], %t;");
  ptx.insert(ptx.find(") {") + 1,
             " .blocksareclusters .reqntid 32 .reqnctapercluster 2, 3");
  options.grid = Dim3{4};
  ASSERT_EQ(explainModule(ptx), "");
  EXPECT_EQ(total(Traffic::GlobalStore).requests, 24);
  options.cluster = Dim3{2};
  EXPECT_THAT(explainModule(ptx), HasSubstr("requires cluster (2,3,1)"));
}

TEST_F(Explain, KeepsTheSharedPatternsOfEachBuffer) {
  options.grid = Dim3{3};
  options.keepSharedPatterns = true;
  explain("mad.lo.u32 %r1, %t, 128, %s; st.shared.u32 [%r1], %t;");
  ASSERT_EQ(explanation.sharedBuffers.size(), 1);
  const SharedBuffer &tile = explanation.sharedBuffers[0];
  ASSERT_EQ(tile.patterns.size(), 1);
  EXPECT_EQ(tile.patterns[0].requests, 3);
  EXPECT_EQ(tile.patterns[0].access.address[2] - tile.address, 256);
}

TEST_F(Explain, CountsAsEnumerationAndACheckedRunDo) {
  // Its shortcuts must not change a figure: random strides, masks and trips.
  std::mt19937 random(4);
  std::vector<uint32_t> in(1 << 16), out(1 << 16);
  options.grid = Dim3{3};
  options.block = Dim3{80};
  for (int round = 0; round < 50; ++round) {
    int stride = random() % 40, step = 1 + random() % 70,
        lanes = 1 + random() % 80;
    std::string ptx = kernelAround(
        llvm::formatv(R"(mad.lo.u32 %r1, %t, {0}, %ctaid.x; mov.u32 %r2, 0;
        LOOP: mad.wide.u32 %d1, %r1, 4, %in; ld.volatile.global.u32 %r3, [%d1]; add.u32 %r4, %r4, %r3;
        add.u32 %r1, %r1, {1}; add.u32 %r2, %r2, 7; setp.lt.u32 %p1, %r2, %t; @%p1 bra LOOP;
        mad.lo.u32 %r5, %t, 4, %s; setp.lt.u32 %p2, %t, {2}; @%p2 st.shared.u32 [%r5], %r4;)",
                      stride, step, lanes)
            .str());
    int64_t sectors = 0;
    for (int block = 0; block < 3; ++block)
      for (int first = 0; first < 80; first += 32)
        for (int trip = 0; trip < 12; ++trip) {
          std::set<int> seen;
          for (int t = first; t < std::min(first + 32, 80); ++t)
            if (!trip || 7 * trip < t)
              seen.insert((t * stride + block + trip * step) / 8);
          sectors += seen.size();
        }
    ASSERT_EQ(explainModule(ptx), "");
    EXPECT_EQ(total(Traffic::GlobalLoad).sectors, sectors);
    Execution checked = llvm::cantFail(
        execute(ptx, {.grid = {3},
                      .block = {80},
                      .arguments = {bufferOf(in), bufferOf(out)}}));
    for (Traffic traffic : kAllTraffic)
      EXPECT_EQ(total(traffic), checked.total(traffic));
  }
}

} // namespace
