//===- AssemblerTest.cpp - The merges of ptxas ----------------------------===//
//
// Each exact expectation is what ptxas 13.0 emits for sm_90.
//
//===----------------------------------------------------------------------===//

#include "Explained.h"

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;

namespace {

class Assembler : public Explained {
protected:
  /// "2x16": the requests and the widest, with "?" if that is an estimate. %r9
  /// is a shared address of `strideBytes` a lane, and %r1 to %r4 are used.
  std::string requests(Traffic traffic, const std::string &body,
                       int strideBytes = 16) {
    explain("setp.lt.u32 %p1, %t, 9; mad.wide.u32 %d1, %t, 16, %in; mad.lo.u32 "
            "%r9, %t, " +
            llvm::Twine(strideBytes) + ", %s;" + body +
            "lop3.b32 %r1, %r1, %r2, %r3, 0x96; add.u32 %r1, %r1, %r4; "
            "red.global.add.u32 [%out], %r1;");
    int width = 0;
    for (const TransferResult &transfer : explanation.result.transfers)
      if (const Figures *figures = leadingFigures(transfer.efficiency);
          figures && (*figures)[traffic])
        width = (*figures)[traffic]->widthBytes;
    return llvm::formatv("{0}x{1}{2}", total(traffic).requests, width,
                         totals.kind == Kind::Exact ? "" : "?");
  }
};

/// `format` for each offset, with {0} a register from %r1 on and {1} the
/// offset.
std::string each(const char *format, std::initializer_list<int> offsets) {
  std::string text;
  for (auto [index, offset] : llvm::enumerate(offsets))
    text += llvm::formatv(format, "%r" + std::to_string(index + 1), offset);
  return text;
}

constexpr const char *kLoad = "ld.shared.b32 {0}, [%r9+{1}];",
                     *kStore = "st.shared.b32 [%r9+{1}], {0};",
                     *kGlobal = "ld.global.b32 {0}, [%d1+{1}];";

TEST_F(Assembler, MergesSharedLoadsAsFarAsAlignmentIsProved) {
  constexpr Traffic kShared = Traffic::SharedLoad;
  EXPECT_EQ(requests(kShared, each(kLoad, {12, 0, 8, 4})), "1x16");
  EXPECT_EQ(requests(kShared, each(kLoad, {0, 4, 8, 12}), 8), "2x8");
  EXPECT_EQ(requests(kShared, each(kLoad, {0, 4, 8, 12}), 4), "4x4");
  EXPECT_EQ(requests(kShared, each(kLoad, {0, 4, 12})), "1x16");
  EXPECT_EQ(requests(kShared, each(kLoad, {4, 8})), "2x4");
  EXPECT_EQ(requests(kShared, each("ld.shared.u16 {0}, [%r9+{1}];", {0, 2})),
            "2x2");
  EXPECT_EQ(
      requests(kShared, each("@%p1 ld.shared.b32 {0}, [%r9+{1}];", {0, 4})),
      "2x4");
  EXPECT_EQ(
      requests(kShared, each("ld.volatile.shared.b32 {0}, [%r9+{1}];", {0, 4})),
      "2x4");
  EXPECT_EQ(requests(kShared,
                     each("ld.shared.b32 {0}, [%r9+{1}]; bar.sync 0;", {0, 4})),
            "2x4");
  EXPECT_EQ(
      requests(kShared,
               each("ld.shared.b32 {0}, [%r9+{1}]; st.shared.b32 [%r9+64], %t;",
                    {0, 4})),
      "2x4");
}

TEST_F(Assembler, MergesStoresWithoutGaps) {
  constexpr Traffic kShared = Traffic::SharedStore;
  EXPECT_EQ(requests(kShared, each(kStore, {0, 4, 8, 12})), "1x16");
  EXPECT_EQ(requests(kShared, each(kStore, {0, 4, 8})), "2x8");
  EXPECT_EQ(requests(kShared, each(kStore, {0, 1024, 4, 1028})), "4x4");
  EXPECT_EQ(requests(kShared, each(kStore, {0, 0})), "1x4");
  EXPECT_EQ(
      requests(kShared, each("st.shared.u16 [%r9+{1}], {0};", {0, 2, 4, 6})),
      "1x8");
  EXPECT_EQ(requests(kShared, each("st.shared.u8 [%r9+{1}], {0};", {0, 1})),
            "2x1");
}

TEST_F(Assembler, MergesGlobalLoadsOnlyWithProof) {
  constexpr Traffic kLoads = Traffic::GlobalLoad;
  EXPECT_EQ(requests(kLoads, each(kGlobal, {0, 4, 8, 12})), "4x4");
  EXPECT_EQ(
      requests(kLoads, "and.b64 %d1, %d1, -16;" + each(kGlobal, {0, 4, 8, 12})),
      "1x16");
  EXPECT_EQ(requests(kLoads, "st.global.v4.b32 [%d1], {%t, %t, %t, %t};" +
                                 each(kGlobal, {16, 20, 24})),
            "1x16");
}

TEST_F(Assembler, DropsAndNarrowsLoads) {
  constexpr Traffic kLoads = Traffic::GlobalLoad;
  EXPECT_EQ(requests(kLoads, each(kGlobal, {0, 0})), "1x4");
  EXPECT_EQ(requests(kLoads, "ld.global.b32 %r7, [%d1];"), "0x0");
  EXPECT_EQ(requests(kLoads, "st.global.b32 [%d1], %t;" + each(kGlobal, {0})),
            "0x0");
  EXPECT_EQ(requests(kLoads, "ld.global.v4.b32 {%r7, %r8, %r1, %r2}, [%d1];"),
            "1x8");
  EXPECT_EQ(requests(kLoads, "ld.global.v4.b32 {%r1, %r8, %r2, %r7}, [%d1];"),
            "2x4");
  EXPECT_EQ(requests(kLoads, "ld.global.v4.b32 {%r8, %r1, %r2, %r3}, [%d1];"),
            "1x16");
}

TEST_F(Assembler, SaysWhereItIsNotSure) {
  constexpr Traffic kShared = Traffic::SharedLoad;
  EXPECT_EQ(requests(kShared, "ld.shared.b32 %r1, [%r9]; @%p1 bra SKIP; "
                              "ld.shared.b32 %r2, [%r9+4]; SKIP:"),
            "1x8?");
  auto loop = [](const std::string &pragma) {
    return "mov.u32 %r8, 0; LOOP:" + pragma +
           R"(ld.shared.b32 %r2, [%r9]; add.u32 %r1, %r1, %r2;
        add.u32 %r9, %r9, 4; add.u32 %r8, %r8, 1; setp.lt.u32 %p2, %r8, 16; @%p2 bra LOOP;)";
  };
  EXPECT_EQ(requests(kShared, loop(""), 64), "16x4?");
  EXPECT_EQ(requests(kShared, loop(".pragma \"nounroll\";"), 64), "16x4");
}

TEST_F(Assembler, DoubtsAlignmentsThatPtxasFindsOnlyAtTimes) {
  constexpr Traffic kShared = Traffic::SharedLoad;
  std::string four = each(kLoad, {0, 4, 8, 12});
  EXPECT_EQ(requests(kShared, "mul.lo.u32 %r8, %t, 12; mad.lo.u32 %r8, %t, 20, "
                              "%r8; add.u32 %r9, %r8, %s;" +
                                  four),
            "4x4?");
  EXPECT_EQ(requests(kShared, "shl.b32 %r8, %t, 4; and.b32 %r7, %r8, -64; "
                              "sub.u32 %r8, %r8, %r7; add.u32 %r9, %r8, %s;" +
                                  four),
            "4x4?");
  EXPECT_EQ(
      requests(kShared,
               ".shared .align 4 .b8 word[4], odd[1024]; st.shared.b32 [word], "
               "%t; mov.u32 %r8, odd; mad.lo.u32 %r9, %t, 16, %r8;" +
                   each(kLoad, {12, 16, 20, 24})),
      "4x4?");
  EXPECT_EQ(
      requests(
          kShared,
          "ld.shared.b32 %r1, [%r9]; ld.shared.v2.b32 {%r2, %r3}, [%r9+8];"),
      "1x16?");
  std::string vectorFirst =
      "ld.shared.v2.b32 {%r1, %r2}, [%r9]; ld.shared.b32 %r3, [%r9+8];";
  EXPECT_EQ(requests(kShared, vectorFirst), "1x16");
  EXPECT_EQ(requests(kShared, "st.shared.b32 [%r9+12], %t;" + vectorFirst),
            "1x16?");
  EXPECT_EQ(requests(Traffic::SharedStore,
                     "st.shared.b32 [%r9], %t; shfl.sync.bfly.b32 %r1, %t, 1, "
                     "31, -1; st.shared.b32 [%r9], %r1;"),
            "1x4?");
}

} // namespace
