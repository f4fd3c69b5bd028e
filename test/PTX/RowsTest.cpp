//===- RowsTest.cpp - What a report's rows hold, and their repairs --------===//

#include "Explained.h"
#include "tf/PTX/Repairs.h"

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

class Rows : public Explained {
protected:
  /// Of each transfer: "st.global 16 B argument 0", or with no width.
  std::vector<std::string> rows() const {
    std::vector<std::string> all;
    for (const TransferResult &row : explanation.result.transfers) {
      const Figures *figures = leadingFigures(row.efficiency);
      all.push_back(
          llvm::StringRef(
              row.instruction + " " +
              (figures ? std::to_string(figures->widthBytes()) + " B " : "") +
              row.sourceBuffer + row.destinationBuffer)
              .trim()
              .str());
    }
    return all;
  }

  /// The summaries of all transfers' repairs.
  std::vector<std::string> repairs(const llvm::Twine &body) {
    options.keepSharedPatterns = true;
    explain(body);
    addRepairs(explanation);
    std::vector<std::string> all;
    for (const TransferResult &row : explanation.result.transfers)
      for (const Repair &repair : row.repairs)
        all.push_back(repair.summary);
    return all;
  }

  const TransferResult &row(size_t index) const {
    return explanation.result.transfers.at(index);
  }
};

TEST_F(Rows, PartByBufferAndWidth) {
  explain(
      R"(mad.wide.u32 %d1, %t, 16, %in; st.global.v4.u32 [%d1], {%t, %t, %t, %t};
      st.global.u8 [%result], %t; st.global.u8 [%mine+4096], %t;)");
  EXPECT_THAT(rows(), ElementsAre("st.global 1 B argument 0",
                                  "st.global 16 B argument 0",
                                  "st.global 1 B argument 1"));
}

TEST_F(Rows, PartOneInstructionThatReachesTwoBuffers) {
  options.block = Dim3{64};
  explain(R"(setp.lt.u32 %p1, %t, 32; selp.b64 %d1, %mine, %result, %p1;
      st.global.u32 [%d1], %t;)");
  EXPECT_THAT(rows(), ElementsAre("st.global 4 B argument 0",
                                  "st.global 4 B argument 1"));
  ASSERT_EQ(explainModule(kernelAround(
                "st.global.u32 [a], %t; st.global.u32 [b], %t;",
                ".global .align 4 .b8 a[64]; .global .align 4 .b8 b[64];")),
            "");
  EXPECT_THAT(rows(), ElementsAre("st.global 4 B a", "st.global 4 B b"));
}

TEST_F(Rows, PartByInnermostLineAndKeepTheirCallers) {
  ASSERT_EQ(explainModule(kernelAround(
                R"(.loc 1 5 1
      .loc 2 7 1, function_name f, inlined_at 1 5 1
      st.global.u32 [%result], %t;
      .loc 2 8 1, function_name f, inlined_at 1 5 1
      .loc 3 90 1, function_name g, inlined_at 2 8 1
      st.global.u32 [%result+4096], %t;)",
                R"(.file 2 "put.cuh"
      .file 3 "/usr/local/cuda/include/sm_32_intrinsics.hpp")")),
            "");
  ASSERT_EQ(rows().size(), 2);
  for (int index : {0, 1}) {
    EXPECT_EQ(row(index).location.file, "put.cuh");
    EXPECT_EQ(row(index).location.line, 7 + index);
    ASSERT_EQ(row(index).callStack.size(), 1);
    EXPECT_EQ(row(index).callStack[0].line, 5);
  }
}

TEST_F(Rows, ListAllThatMovesBytes) {
  explain(
      R"(wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r1, %r2, %r3, %r4}, 64, 96, 1, 1, 1, 0, 0;
      tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r5}, [%r1];
      tcgen05.mma.cta_group::1.kind::f16 [%r1], [%r2], 64, %r3, %p1;
      tex.1d.v4.u32.s32 {%r6, %r7, %r8, %r9}, [%d1, {%t}];
      prefetch.global.L2 [%mine];)");
  EXPECT_THAT(rows(),
              ElementsAre("wgmma.mma_async tile", "tcgen05.ld", "tcgen05.mma",
                          "tcgen05.mma tile", "tex", "prefetch argument 0"));
  EXPECT_EQ(totals.uncostedTransfers, 6);
}

TEST_F(Rows, ListConstantsOnlyWhereLanesDiffer) {
  auto readAt = [&](llvm::StringRef step) {
    EXPECT_EQ(
        explainModule(kernelAround(
            ("mad.wide.u32 %d1, %t, " + step +
             ", table; ld.const.u32 %r1, [%d1]; st.global.u32 [%result], %r1;")
                .str(),
            ".const .align 4 .b8 table[128];")),
        "");
    return kinds();
  };
  EXPECT_EQ(readAt("0"), "exact");
  EXPECT_EQ(readAt("4"), "uncosted exact");
}

TEST_F(Rows, CountWmmaLoadsAndOfferOnlyAPitch) {
  auto load = [](llvm::StringRef form, int pitch) {
    return llvm::formatv("wmma.load.{0}.sync.aligned.shared.f16 {{%r1, %r2, "
                         "%r3, %r4, %r5, %r6, %r7, %r8}, [%s], {1};",
                         form, pitch)
        .str();
  };
  for (auto [pitch, wavefronts] : {std::pair(32, 16), {40, 4}, {48, 8}}) {
    for (auto [form, quarters] : {std::pair("a.row.m16n16k16", 4),
                                  {"b.row.m16n16k16", 4},
                                  {"a.col.m32n8k16", 8},
                                  {"b.col.m32n8k16", 2},
                                  {"b.col.m8n32k16", 8}}) {
      explain(load(form, pitch));
      EXPECT_EQ(kinds(), "exact");
      EXPECT_EQ(total(Traffic::SharedLoad).wavefronts,
                wavefronts * quarters / 4);
      EXPECT_EQ(total(Traffic::SharedLoad).requests, quarters > 4 ? 2 : 1);
    }
  }
  EXPECT_THAT(repairs(load("a.row.m16n16k16", 32)),
              ElementsAre("pad 'tile' by 16 B after every 64 B"));
}

TEST_F(Rows, OfferNoLayoutThatAReaderCouldNotFollow) {
  std::string column = "mad.lo.u32 %r1, %t, 128, %s; st.shared.u32 [%r1], %t;";
  EXPECT_THAT(repairs(column), ElementsAre(HasSubstr("swizzle 'tile'"),
                                           HasSubstr("pad 'tile' by 4 B")));
  for (const char *reader :
       {"cp.async.bulk.global.shared::cta.bulk_group [%out], [%s], 4096;",
        "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%out], "
        "[%s], 4096;",
        "shr.u32 %r2, %s, 4; cvt.u64.u32 %d1, %r2; "
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r3, %r4, %r5, "
        "%r6}, %d1, %d1, 1, 1, 1, 0, 0;",
        "cvta.shared.u64 %d1, tile; wmma.load.a.sync.aligned.row.m16n16k8.tf32 "
        "{%r3, %r4, %r5, %r6}, [%d1], 32;"}) {
    EXPECT_THAT(repairs(column + reader), IsEmpty()) << reader;
    EXPECT_THAT(row(0).notes, ElementsAre(HasSubstr("no other layout")));
  }
}

TEST_F(Rows, RepairAPaddedBufferOnce) {
  options.block = Dim3{16, 16};
  std::vector<std::string> offered = repairs(
      R"(mad.lo.u32 %r1, %tid.y, 17, %t; mad.lo.u32 %r1, %r1, 4, %s; st.shared.u32 [%r1], %t;
      bar.sync 0; mad.lo.u32 %r2, %t, 17, %tid.y; mad.lo.u32 %r2, %r2, 4, %s;
      ld.shared.u32 %r3, [%r2]; st.global.u32 [%result], %r3;)");
  ASSERT_EQ(offered.size(), 2);
  EXPECT_THAT(offered[0], HasSubstr("drop the padding of 'tile'"));
  EXPECT_THAT(offered, Each(offered[0]));
  for (int index : {0, 1})
    EXPECT_EQ(leadingFigures(row(index).repairs.at(0).after)->conflictFactor(),
              (Ratio{1, 1}));
}

TEST_F(Rows, OfferNoRepairThatGainsNextToNothing) {
  // Only the first of a hundred trips has a conflict, of two lanes.
  EXPECT_THAT(
      repairs(
          R"(mov.u32 %r1, 0; LOOP: setp.eq.u32 %p1, %r1, 0; selp.u32 %r2, 8, 4, %p1;
      mad.lo.u32 %r3, %t, %r2, %s; st.volatile.shared.u32 [%r3], %t;
      add.u32 %r1, %r1, 1; setp.lt.u32 %p2, %r1, 100; @%p2 bra LOOP;)"),
      IsEmpty());
  EXPECT_EQ(total(Traffic::SharedStore).wavefronts, 101);
}

TEST_F(Rows, CountCpAsyncByBothOfItsAddresses) {
  // Each eight lanes read one line, and write to eight lines with no conflict.
  auto copy = [](llvm::StringRef form, llvm::StringRef size) {
    return (R"(setp.lt.u32 %p1, %t, 99; selp.u32 %r3, 16, 0, %p1;
        setp.lt.u32 %p2, %t, 8; selp.u32 %r4, %r3, 0, %p2;
        selp.u32 %r5, %r3, 0, %p1; selp.u32 %r6, 16, 4, %p2;
        mad.wide.u32 %d1, %t, 16, %in; and.b32 %r1, %t, 7; shr.u32 %r2, %t, 3;
        mad.lo.u32 %r1, %r1, 144, %s; mad.lo.u32 %r1, %r2, 16, %r1;
        cp.async.)" +
            form + ".shared.global [%r1], [%d1], 16" + size + ";")
        .str();
  };
  explain(copy("ca", ""));
  EXPECT_EQ(total(Traffic::AsyncSharedStore).wavefronts, 4);
  // Lanes that read nothing, or that may read a part, add a pass of 4.
  for (auto [size, wavefronts] : {std::pair("", 32),
                                  {", 16", 32},
                                  {", %r3", 32},
                                  {", %r5", 32},
                                  {", %r4", 8 + 4},
                                  {", %r6", 32 + 4}}) {
    explain(copy("cg", size));
    EXPECT_EQ(kinds(), "exact");
    EXPECT_EQ(total(Traffic::AsyncSharedStore).wavefronts, wavefronts);
  }
}

TEST_F(Rows, TellAWalkThroughAnArrayFromAScalar) {
  auto wasteOfTrips = [&](int trips) {
    explain(
        llvm::formatv(
            R"(mov.u32 %r1, 0; LOOP: mad.wide.u32 %d1, %r1, 4, %out; st.global.u32 [%d1], %r1;
        add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, {0}; @%p1 bra LOOP;)",
            trips)
            .str());
    const Counts &stores = total(Traffic::GlobalStore);
    return stores.sectors - stores.idealSectors;
  };
  EXPECT_EQ(wasteOfTrips(4), 0);
  EXPECT_EQ(wasteOfTrips(800), 800 - 100 - 3);
  EXPECT_THAT(row(0).causes.at(0).text, HasSubstr("goes through an array"));
}

TEST_F(Rows, FindWalksThatGoBackSkipOrInterleave) {
  auto wasteOf = [&](int stepBytes, llvm::StringRef more = "") {
    explain(llvm::formatv(
                R"(mov.u32 %r1, 0; LOOP: mad.wide.s32 %d1, %r1, {0}, %out;
        st.global.u32 [%d1+8192], %r1; {1}
        add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 64; @%p1 bra LOOP;)",
                stepBytes, more)
                .str());
    const Counts &stores = total(Traffic::GlobalStore);
    return stores.sectors - stores.idealSectors;
  };
  // Of the 64 requests, each sector needs one, and the first four are free.
  EXPECT_EQ(wasteOf(-4), 64 - 9 - 2);
  EXPECT_EQ(wasteOf(8), 64 - 16 - 3);
  EXPECT_EQ(wasteOf(4, "st.global.u32 [%d1], %r1;"), 2 * (64 - 8 - 3));
  EXPECT_EQ(wasteOf(0), 0);
  EXPECT_EQ(wasteOf(32), 0);
}

TEST_F(Rows, NameWhyNeighboursStayApart) {
  auto causeUnder = [&](llvm::StringRef first, llvm::StringRef second) {
    explain(
        R"(mad.wide.u32 %d1, %t, 8, %out; setp.lt.u32 %p1, %t, 31; setp.lt.u32 %p2, %t, 30;)" +
        first + " st.global.u32 [%d1], %t;" + second +
        " st.global.u32 [%d1+4], %t;");
    return row(0).causes.back().text;
  };
  EXPECT_THAT(causeUnder("@%p1", "@%p2"), HasSubstr("a mask of its own"));
  EXPECT_THAT(causeUnder("@%p1", "@%p1"), HasSubstr("cannot prove"));
  EXPECT_THAT(causeUnder("", ""), HasSubstr("cannot prove"));
}

} // namespace
