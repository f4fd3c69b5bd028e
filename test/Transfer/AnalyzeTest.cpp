//===- AnalyzeTest.cpp - Worked copies: figures, causes and refusals ------===//

#include "tf/Transfer/Analyze.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/AssignSplit.h"

#include "gmock/gmock.h"

using namespace tf;
using testing::HasSubstr;

namespace {

Operand memory(Space space, llvm::StringRef layout, int64_t alignBytes) {
  return {space, 0, llvm::cantFail(parseComposedLayout(layout)), alignBytes};
}
Operand global(llvm::StringRef layout, int64_t alignBytes = 256) {
  return memory(Space::Global, layout, alignBytes);
}
Operand shared(llvm::StringRef layout) {
  return memory(Space::Shared, layout, 1024);
}
Operand registers(llvm::StringRef shard) {
  return {Space::Register, 0, {}, 0, llvm::cantFail(parseShardLayout(shard))};
}

Transfer copy(int bits, Operand source, Operand destination,
              Via via = Via::Auto) {
  source.elementBits = destination.elementBits = bits;
  Transfer transfer{
      (source.inMemory() ? source : destination).layout.layout.shape(),
      std::move(source), std::move(destination)};
  transfer.blockThreads = transfer.shard() ? transfer.shard()->threads() : 256;
  transfer.asynchronous = true;
  transfer.via = via;
  return transfer;
}

TransferResult analyze(const Transfer &transfer,
                       llvm::StringRef target = "sm_90") {
  return llvm::cantFail(
      analyzeTransfer(transfer, llvm::cantFail(lookupTarget(target))));
}

Figures figuresOf(const Transfer &transfer) {
  return *leadingFigures(analyze(transfer).efficiency);
}

std::string causesOf(const Transfer &transfer) {
  std::string text;
  for (const Cause &cause : analyze(transfer).causes)
    text += cause.text + "\n";
  return text;
}

std::string refusalOf(const Transfer &transfer,
                      llvm::StringRef target = "sm_90") {
  return llvm::toString(
      analyzeTransfer(transfer, llvm::cantFail(lookupTarget(target)))
          .takeError());
}

constexpr llvm::StringRef kCoreMatrices = "((8,16),(8,8)):((8,64),(1,1024))";
constexpr llvm::StringRef kFragment = "((4,8),(2,2,2)):((32,1),(16,8,128))";

TEST(Verdict, IsAFactAboutTheLayouts) {
  auto verdict = [](int bits, llvm::StringRef from, llvm::StringRef to) {
    return figuresOf(copy(bits, global(from), shared(to)))
        .contiguousAndConflictFree;
  };
  EXPECT_EQ(verdict(16, "(128,64):(5120,1)", kCoreMatrices), false);
  EXPECT_EQ(verdict(16, "(128,64):(5120,1)", "Sw<3,3,3> o (128,64):(64,1)"),
            true);
  EXPECT_EQ(verdict(16, "(128,64):(5120,1)", "(128,64):(72,1)"), true);
  EXPECT_EQ(verdict(16, "(128,8):(5120,1)", "(128,8):(8,1)"), false);
  EXPECT_EQ(verdict(32, "(32,32):(4096,1)", "(32,32):(1,32)"), false);
  EXPECT_EQ(verdict(32, "(32,32):(4096,1)", "(32,32):(1,33)"), true);
  EXPECT_EQ(verdict(16, "(64,64):(4096,1)", "(64,64):(1,66)"), true);
}

TEST(Instructions, BypassL1OnlyWhereItCostsNothing) {
  Operand source = global("(128,64):(5120,1)");
  EXPECT_EQ(analyze(copy(16, source, shared("(128,64):(64,1)"))).instruction,
            "cp.async.cg");
  Transfer padded = copy(16, source, shared("(128,64):(72,1)"));
  EXPECT_EQ(analyze(padded).instruction, "cp.async.ca");
  EXPECT_EQ(analyze(padded, "sm_75").instruction, "ld.global + st.shared");
}

TEST(Instructions, FitMatricesToEitherMajorOrder) {
  EXPECT_EQ(analyze(copy(16, shared("(16,16):(24,1)"), registers(kFragment)))
                .instruction,
            "ldmatrix.x4");
  Transfer store = copy(16, registers(kFragment), shared("(16,16):(1,24)"));
  EXPECT_EQ(analyze(store).instruction, "stmatrix.x4.trans");
  EXPECT_EQ(analyze(store, "sm_80").instruction, "st.shared");
}

TEST(Instructions, Use32BytesFromBlackwellOn) {
  Transfer store = copy(32, registers("(256,8):(8,1)"), global("2048:1"));
  EXPECT_EQ(leadingFigures(analyze(store, "sm_100").efficiency)->widthBytes(),
            32);
  EXPECT_EQ(figuresOf(store).widthBytes(), 16);
}

TEST(Instructions, NameTheRuleThatAPinBreaks) {
  // The tail of each row is one 2 B element.
  EXPECT_THAT(
      refusalOf(copy(16, global("(32,9):(16,1)"), shared("(32,9):(16,1)"),
                     Via::AsyncCached)),
      HasSubstr("at least 4 B a lane, but a thread has a piece of only 2 B"));
  EXPECT_THAT(refusalOf(copy(16, global("(32,8):(8,1)", 8),
                             shared("(32,8):(8,1)"), Via::AsyncBypassing)),
              HasSubstr("cp.async.cg moves at least 16 B"));
  Transfer store =
      copy(16, registers(kFragment), shared("(16,16):(16,1)"), Via::Matrix);
  EXPECT_EQ(refusalOf(store, "sm_80"), "sm_80 has no stmatrix");
  store.destination.layout.offset = 4;
  EXPECT_THAT(refusalOf(store), HasSubstr("the layouts fit no matrix"));
  Transfer narrow = copy(32, registers("(32,2):(2,1)"), global("64:1"));
  narrow.widthBytes = 16;
  EXPECT_EQ(refusalOf(narrow),
            "the width is pinned to 16 B, but at most 8 B is legal");
}

TEST(Instructions, NeverWriteHalfAByte) {
  EXPECT_THAT(refusalOf(copy(4, registers("(32,2):(1,32)"), global("64:1"))),
              HasSubstr("half a byte"));
  EXPECT_EQ(figuresOf(copy(4, registers("(32,2):(2,1)"), global("64:1")))
                .widthBytes(),
            1);
}

TEST(RunTimeValues, AreExactWhereTheyChangeNothing) {
  Operand accumulator =
      registers("((4,8,8),(2,2,32)):((256,1,16),(128,8,1024))");
  auto kindWith = [&](llvm::StringRef layout) {
    return kindOf(analyze(copy(16, accumulator, global(layout))).efficiency);
  };
  EXPECT_EQ(kindWith("(128,256):(?{div=8},1)"), Kind::Exact);
  EXPECT_EQ(kindWith("(128,256):(?{div=2},1)"), Kind::Bound);
}

TEST(RunTimeValues, GiveTheWidestAndTheGuaranteedWidth) {
  Bound bound = std::get<Bound>(
      analyze(copy(32, global("128:1", 4), registers("(32,4):(4,1)")))
          .efficiency);
  EXPECT_EQ(bound.best.widthBytes(), 16);
  EXPECT_EQ(bound.best[Traffic::GlobalLoad]->total.sectors, 16);
  EXPECT_EQ(bound.worst->widthBytes(), 4);
  EXPECT_THAT(bound.runTimeValues, HasSubstr("known only to 4 B"));
}

TEST(Blocks, CostWhatOneBlockDoes) {
  Operand spread = registers("(256,4,1000000):(4,1,1024)");
  TransferResult result = analyze(copy(32, global("1024000000:1"), spread));
  EXPECT_EQ(std::get<Exact>(result.efficiency)
                .achieved[Traffic::GlobalLoad]
                ->total.sectors,
            128);
}

TEST(Causes, NameTheOperandAndWhatLimitsIt) {
  Operand quads = registers("(256,4):(4,1)");
  EXPECT_THAT(
      causesOf(copy(32, global("(128,8):(1,129)"), quads)),
      HasSubstr(
          "the stride of mode 1 in the global source, 129, is not a multiple"));
  EXPECT_THAT(
      causesOf(copy(32, global("1 o 1024:1"), registers("(512,2):(2,1)"))),
      HasSubstr("starts 1 element past"));
  EXPECT_THAT(causesOf(copy(32, quads, shared("Sw<3,1,3> o 1024:1"))),
              HasSubstr("keeps only 2 elements together"));
  EXPECT_THAT(
      causesOf(copy(32, global("(32,32):(32,1)"), shared("(32,32):(1,33)"))),
      HasSubstr("along mode 1, but the shared destination along mode 0"));
  EXPECT_THAT(
      causesOf(copy(32, shared("(32,4):(32,1)"), registers("(32,4):(1,32)"))),
      HasSubstr("lanes 0 to 7, 128 B apart, meet in bank 0"));
}

TEST(Causes, BlameAPinOnlyIfTheLayoutsAllowMore) {
  Transfer transfer = copy(32, registers("(32,2):(2,1)"), global("64:1"));
  transfer.widthBytes = 8;
  EXPECT_THAT(causesOf(transfer), HasSubstr("holds only 2 consecutive"));
  transfer.widthBytes = 4;
  EXPECT_THAT(causesOf(transfer), HasSubstr("pinned to 4 B"));
}

TEST(AssignSplit, CrossesASharedTransposeDiagonally) {
  Transfer transfer =
      copy(32, shared("(32,32):(32,1)"), shared("(32,32):(1,32)"));
  transfer.split = llvm::cantFail(assignSplit(transfer, defaultTarget()));
  EXPECT_EQ(figuresOf(transfer).wastedBytes(defaultTarget()), 0);
}

TEST(OpenBound, CountsTheElementsAndSectorsOfATransposedTile) {
  Counts loads =
      figuresOf(copy(8, global("(475,479):(512,1)"),
                     shared("(475,479):(1,475)")))[Traffic::GlobalLoad]
          ->total;
  EXPECT_EQ(loads.requests, (475 * 479 + 31) / 32);
  EXPECT_EQ(loads.usefulBytes, 475 * 479);
  EXPECT_EQ(loads.sectors, 475 * 15);
}

TEST(OpenBound, JoinsElementsWhereOneRowEndsAndTheNextStarts) {
  // (2,0) and (0,1) are at 2 and 3 in the source, and at 6 and 7 in the
  // destination. No other two are neighbours on both sides.
  Transfer transfer = copy(32, global("(3,2):(1,3)"), shared("(3,2):(3,7)"));
  EXPECT_EQ(figuresOf(transfer).widthBytes(), 8);
}

TEST(PickedRows, RepeatOnlyInASource) {
  // Each lane moves one row of 32 B.
  Operand rows = global("(32,8):(64,1)"), lanes = registers("(32,8):(1,32)");
  auto bestSectors = [](Transfer transfer, Traffic traffic) {
    llvm::cantFail(pickRows(transfer));
    return figuresOf(transfer)[traffic]->total.sectors;
  };
  EXPECT_EQ(bestSectors(copy(32, rows, lanes), Traffic::GlobalLoad), 2);
  EXPECT_EQ(bestSectors(copy(32, lanes, rows), Traffic::GlobalStore), 64);
}

TEST(AssignSplit, LooksPastVectorsThatOddPitchesCutUp) {
  Transfer transfer =
      copy(8, shared("(114,749):(750,1)"), shared("(114,749):(749,1)"));
  transfer.split = llvm::cantFail(assignSplit(transfer, defaultTarget()));
  EXPECT_EQ(figuresOf(transfer).widthBytes(), 4);
}

TEST(AssignSplit, RunsAcrossShortOddRows) {
  Transfer transfer =
      copy(32, global("(1000,3):(3,1)"), global("(1000,3):(3,1)"));
  transfer.split = llvm::cantFail(assignSplit(transfer, defaultTarget()));
  EXPECT_EQ(figuresOf(transfer).widthBytes(), 16);
  EXPECT_EQ(figuresOf(transfer).wastedBytes(defaultTarget()), 0);
}

} // namespace
