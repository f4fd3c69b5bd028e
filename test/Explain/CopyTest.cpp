//===- CopyTest.cpp - Reading copies as users write and paste them --------===//

#include "tf/Explain/Copy.h"

#include "tf/Layout/Notation.h"

#include "llvm/Support/MemoryBuffer.h"

#include "gmock/gmock.h"

#include <set>

using namespace tf;
using llvm::cantFail;
using testing::Contains;
using testing::HasSubstr;

namespace {

/// What CuTe C++ printed for an sm80 GEMM.
std::string printed(const std::string &name) {
  auto file = llvm::MemoryBuffer::getFile("tf-explain/Inputs/sm80-gemm/" +
                                          name + ".txt");
  return file ? (*file)->getBuffer().str() : "";
}

std::string fault(const CopyText &text) {
  return toString(readCopy(text).takeError());
}

/// A side in memory as the analysis gets it, or the error.
std::string placed(const std::string &side, const std::string &dtype = "f16") {
  auto copy =
      readCopy({.dtype = dtype, .src = side, .dst = "global (8,64):(64,1)"});
  if (!copy)
    return toString(copy.takeError());
  const Operand &source = copy->transfer.source;
  return llvm::formatv("{0} {1} align={2}", spaceName(source.space),
                       toString(source.layout), source.alignBytes);
}

/// The elements of a tile that each thread holds.
std::vector<std::multiset<int64_t>> holdings(const std::string &split,
                                             const Shape &tile,
                                             const std::string &dtype = "f16") {
  Copy copy =
      cantFail(readCopy({.dtype = dtype,
                         .src = "global " + toString(Layout::compact(tile)),
                         .dst = "register " + split}));
  const ShardLayout &shard = copy.transfer.destination.shard;
  std::vector<std::multiset<int64_t>> held(shard.threads());
  for (auto [thread, elements] : llvm::enumerate(held))
    for (int64_t value = 0; value < shard.values(tile); ++value)
      elements.insert(shard.indexOf(tile, thread, value).value_or(-1));
  return held;
}

TEST(ElementType, TakesTheUsualSpellings) {
  const std::pair<const char *, const char *> cases[] = {
      {"BF16", "bf16"},
      {"torch.bfloat16", "bf16"},
      {"__nv_bfloat16", "bf16"},
      {"cutlass::half_t", "f16"},
      {"__half", "f16"},
      {"tf32", "f32"},
      {"f8E4M3FN", "f8e4m3"},
      {"torch.float8_e5m2", "f8e5m2"},
      {"float_e2m1_t", "f4e2m1"},
      {" uint8_t ", "u8"},
      {".s32", "i32"},
      {"cutlass.Float32", "f32"}};
  for (auto [spelling, name] : cases)
    EXPECT_EQ(cantFail(parseElementType(spelling)).name, name) << spelling;
  EXPECT_THAT(toString(parseElementType("fp8").takeError()),
              HasSubstr("f8e4m3, f8e5m2"));
}

TEST(Side, EverySpellingOfOneSwizzledTileIsTheSame) {
  for (const char *side :
       {"shared Sw<3,3,3> o (8,64):(64,1)",
        "SMEM: Sw<3,3,3> o _0 o (_8,_64):(_64,_1)",
        "shared S<3,3,3> o _0 o (_8,_64):(_64,_1)",
        "Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)",
        "sA: Sw<3,4,3>_smem_ptr[16b](0x55f483c78800) o (_8,_64):(_64,_1)\r\n",
        "smem_ptr[16b](0x55f483c78800) o Sw<3,3,3> o _0 o (_8,_64):(_64,_1)",
        "shared S<3,4,3> o 0 o (8,64):(64,1) swizzle=bytes",
        "shared S<3,3,3> o 0 o (8,64):(64,1) swizzle=elements",
        "tensor<ptr<f16, smem, align<1024>, S<3,4,3>> o (8,64):(64,1)>",
        "tensor<ptr<f16, smem, align<1024>> o S<3,3,3> o 0 o (8,64):(64,1)>",
        "shared SW_3_3_3 o 0 o (8, 64):(64, 1)",
        "shared ComposedLayout(Swizzle(3,3,3),0,Layout((8, 64),(64, 1)))",
        "shared Sw<3,3,3> o (8,64,3):(64,1,512) (None, None, 0)",
        "shared wgmma.k.sw128 (8,64)", "Layout_K_SW128_Atom(8,64)"})
    EXPECT_EQ(placed(side), "shared Sw<3,3,3> o (8,64):(64,1) align=1024")
        << side;
}

TEST(Side, NeverGuessesASwizzlesUnit) {
  const std::string open = "shared S<3,4,3> o 0 o (8,64):(64,1)";
  EXPECT_THAT(placed(open), HasSubstr("--swizzle-unit=bytes"));
  EXPECT_THAT(placed(open, "i8"), HasSubstr("shared Sw<3,4,3> o"));
  EXPECT_THAT(placed(open + " swizzle=bytes", "f32"), HasSubstr("Sw<3,2,3> o"));
  EXPECT_THAT(placed(open + " swizzle=bytes", "i4"), HasSubstr("Sw<3,5,3> o"));
  EXPECT_THAT(placed("shared Sw<3,4,3> o (8,64):(64,1) swizzle=bytes"),
              HasSubstr("acts on elements as written"));
  EXPECT_THAT(placed("shared S<1,0,3> o 0 o (8,64):(64,1) swizzle=bytes"),
              HasSubstr("would split an element"));
}

TEST(Side, TakesWhatThePointerSays) {
  EXPECT_EQ(placed("gmem_ptr[16b](0x7f0000000010) o (8,64):(64,1)"),
            "global 8 o (8,64):(64,1) align=256");
  EXPECT_EQ(placed("gmem_ptr[16b](0x7f0000000010) o (8,64):(64,1) align=32B"),
            "global (8,64):(64,1) align=32");
  EXPECT_EQ(placed("Sw<3,4,3>_smem_ptr[16b](0x480) o (8,64):(64,1)"),
            "shared Sw<3,3,3> o 64 o (8,64):(64,1) align=1024");
  EXPECT_EQ(placed("smem_ptr[16b](0x480) o Sw<3,3,3> o _0 o (8,64):(64,1)"),
            "shared Sw<3,3,3> o (8,64):(64,1) align=128");
  EXPECT_EQ(
      placed("tensor<ptr<f16, smem, align<128>, S<3,4,3>> o (8,64):(64,1)>"),
      "shared Sw<3,3,3> o ?{div=64} o (8,64):(64,1) align=1024");
  EXPECT_EQ(placed("global tensor(raw_ptr(0x0000000a0b0: f16, generic, "
                   "align<4>) o (8,64):(64,1), data=\n [[ 1.0, ],\n ...])"),
            "global (8,64):(64,1) align=4");
  EXPECT_EQ(placed("Tensor<0x00000a00@gmem o (?,?):(?{i64 div=8},1)>"),
            "global (8,64):(?{div=8},1) align=256");
  EXPECT_THAT(placed("gmem_ptr[32b](0x0) o (8,64):(64,1)"),
              HasSubstr("the pointer is to 32-bit elements"));
  EXPECT_THAT(placed("shared gmem_ptr[16b](0x0) o (8,64):(64,1)"),
              HasSubstr("said to be shared, but its tensor is global"));
  EXPECT_THAT(placed("gmem_ptr[16b](0x1) o (8,64):(64,1)"),
              HasSubstr("not aligned"));
}

TEST(Copy, CutsPastedTensorsToOneTile) {
  Copy copy = cantFail(readCopy({.src = printed("gA"),
                                 .dst = printed("sA"),
                                 .threads = printed("copyA")}));
  EXPECT_EQ(copy.facts.description, "128x64 16-bit, global to shared");
  EXPECT_EQ(copy.transfer.widthBytes, 16);
  EXPECT_EQ(copy.transfer.via, Via::Auto);
  EXPECT_THAT(copy.facts.notes,
              Contains(HasSubstr("slice (_,_,0) of the 128x64x3 shared")));
  EXPECT_THAT(fault({.dtype = "f32",
                     .src = "global (4,8,2):(1,4,32)",
                     .dst = "shared (4,8,3):(1,4,32)"}),
              HasSubstr("is 4x8x2, but the destination's is 4x8x3"));
}

TEST(Copy, APastedAtomPinsWhatNoFlagDoes) {
  auto pins = [](const std::string &source, const std::string &destination,
                 const std::string &width = "") {
    Transfer transfer =
        cantFail(
            readCopy(
                {.dtype = "f16",
                 .src = "shared (8,8):(8,1)",
                 .dst =
                     "Tiled Copy\n Tiler MN: (8:1,8:1)\n"
                     " TV Layout tiled: ((4,8),2):((16,1),8)\n"
                     "Copy Atom\n ThrID: " +
                     std::string(source.starts_with("(1,") ? "1:0" : "32:1") +
                     "\n TV Layout Src: " + source +
                     "\n TV Layout Dst: " + destination + "\n Value type: f16",
                 .width = width}))
            .transfer;
    return std::pair(transfer.via, transfer.widthBytes);
  };
  EXPECT_EQ(pins("((8,4),8):((8,0),1)", "(32,2):(2,1)"),
            std::pair(Via::Matrix, 4));
  EXPECT_EQ(pins("(1,2):(0,1)", "(1,2):(0,1)"), std::pair(Via::LoadStore, 4));
  EXPECT_EQ(pins("(1,2):(0,1)", "(1,2):(0,1)", "2"),
            std::pair(Via::LoadStore, 2));
  EXPECT_EQ(pins("(1,1):(0,1)", "(1,1):(0,1)"), std::pair(Via::LoadStore, 2));
  EXPECT_EQ(pins("(1,1):(0,0)", "(1,1):(0,0)"), std::pair(Via::LoadStore, 0));
}

TEST(TiledCopy, IsMappedFromItsAtomsReferenceToItsRegisters) {
  // tcgen05.ld.32x32b and its store give each of 128 threads one row.
  std::string tiled = "TiledCopy Tiler_MN: ((4,32):(32,1),8:1) TiledLayout_TV: "
                      "((32,4),(8,32)):((0,1),(128,4)) Copy_Atom ThrID: 32:1";
  std::string memory = " (32,256):(0,1)", registers = " (32,8):(8,1)";
  std::string load = " ValLayoutSrc:" + memory + " ValLayoutDst:" + registers;
  std::string store = " ValLayoutSrc:" + registers + " ValLayoutDst:" + memory;
  std::string reference = " ValLayoutRef:" + memory;
  // The Python DSL prints no reference.
  for (const std::string &atom : {load + reference, store + reference, load})
    EXPECT_EQ(holdings(tiled + atom, {128, 8}, "f32"),
              holdings("(128,8):(1,128)", {128, 8}, "f32"));
  Transfer stored = cantFail(readCopy({.dtype = "f32",
                                       .src = tiled + load,
                                       .dst = "shared (128,8):(8,1)"}))
                        .transfer;
  EXPECT_EQ(std::pair(stored.via, stored.widthBytes), std::pair(Via::Auto, 0));

  // ldmatrix, with its source as the reference: lane t names row t % 8.
  EXPECT_EQ(holdings("TiledCopy Tiler_MN: (8,8) TiledLayout_TV: "
                     "((8,4),8):((1,0),8) Copy_Atom ThrID: 32:1 ValLayoutSrc: "
                     "((8,4),8):((8,0),1) ValLayoutDst: (32,2):(2,1) "
                     "ValLayoutRef: ((8,4),8):((8,0),1)",
                     {8, 8}),
            holdings("((4,8),2):((16,1),8)", {8, 8}));

  EXPECT_THAT(fault({.dtype = "f32",
                     .src = tiled + load + " ValLayoutRef: (32,7):(0,1)",
                     .dst = "shared (128,8):(8,1)"}),
              HasSubstr("cannot be mapped from the atom's reference"));
}

// The expected layouts are those of CuTe's get_layoutA_TV and its like.
TEST(TiledMma, HoldsWhatCuTeSays) {
  std::string mma = printed("mma");
  EXPECT_EQ(holdings(mma + "operand=A", {32, 16}),
            holdings("((4,8,2,2),(2,2,2)):((64,1,16,0),(32,8,256))", {32, 16}));
  EXPECT_EQ(holdings(mma + "operand=B", {32, 16}),
            holdings("((4,8,2,2),(2,2,2)):((64,1,0,8),(32,256,16))", {32, 16}));
  EXPECT_EQ(holdings(mma + "operand=A", {128, 64}),
            holdings(printed("s2rA"), {128, 64}));

  std::string permuted =
      "TiledMMA ThrLayoutVMNK: (_32,_2,_2,_1):(_1,_64,_32,_0)"
      " PermutationMNK: (_,(_2,_4,_4):(_1,_8,_2),_) " +
      mma.substr(mma.find("MMA_Atom"));
  EXPECT_EQ(
      holdings(permuted + "operand=B", {32, 16}),
      holdings("((4,2,4,2,2),(2,2,2)):((64,1,8,2,0),(32,256,4))", {32, 16}));
  EXPECT_EQ(
      holdings(permuted + "operand=C", {32, 32}),
      holdings("((4,8,2,2),(2,2,2)):((256,1,64,16),(32,8,128))", {32, 32}));
  EXPECT_THAT(fault({.src = printed("sA"), .dst = mma}),
              HasSubstr("--operand"));
}

TEST(TiledCopy, APermutedTilerHoldsWhatItsMmaDoes) {
  EXPECT_EQ(
      holdings("TiledCopy Tiler_MN: ((_8,_2):(_1,_16),(_8,_2):(_2,_1)) "
               "TiledLayout_TV: ((_4,_8,_2,_2),_2):((_16,_1,_8,_64),_128)",
               {64, 64}),
      holdings(printed("mma") + "operand=C", {64, 64}));
}

TEST(Fragments, EqualThePublishedLayouts) {
  const std::tuple<const char *, const char *, Shape, const char *> cases[] = {
      {"mma.m16n8k16.a",
       "f16",
       {16, 16},
       "((4,8),(2,2,2)):((32,1),(16,8,128))"},
      {"mma.m16n8k16.b", "f16", {8, 16}, "((4,8),(2,2)):((16,1),(8,64))"},
      {"MMA.m16n8k16.C", "f32", {16, 8}, "((4,8),(2,2)):((32,1),(16,8))"},
      {"mma.m16n8k8.a", "tf32", {16, 8}, "((4,8),(2,2)):((16,1),(8,64))"},
      {"mma.m16n8k8.b", "tf32", {8, 8}, "((4,8),2):((8,1),32)"},
      {"m16n8k32.a", "i8", {16, 32}, "((4,8),(4,2,2)):((64,1),(16,8,256))"},
      {"mma.m16n8k32.b", "i8", {8, 32}, "((4,8),(4,2)):((32,1),(8,128))"},
      {"wgmma.m64n8k16.a",
       "f16",
       {64, 16},
       "((4,8,4),(2,2,2)):((128,1,16),(64,8,512))"},
      {"wgmma.m64n256k16.d atoms=2",
       "bf16",
       {128, 256},
       "((4,8,8),(2,2,32)):((256,1,16),(128,8,1024))"}};
  for (const auto &[name, dtype, tile, layout] : cases)
    EXPECT_EQ(holdings(name, tile, dtype), holdings(layout, tile)) << name;
  EXPECT_THAT(fault({.dtype = "f16", .src = "mma.m16n8k32.a"}),
              HasSubstr("does not take elements of 16 bits; k16 does"));
  EXPECT_THAT(fault({.dtype = "f16", .src = "register wgmma.m64n64k16.b"}),
              HasSubstr("from shared memory"));
}

TEST(Copy, SpreadsAHugeTensorOverBlocks) {
  Copy copy = cantFail(readCopy({.dtype = "f32",
                                 .src = "global (8192,8190):(1,8192)",
                                 .dst = "global (8192,8190):(8190,1)",
                                 .threads = "(256,4):(4,1)",
                                 .tiler = "32x32"}));
  EXPECT_EQ(copy.transfer.split->blocks(), 256 * 255);
  EXPECT_EQ(copy.ragged->shape, Shape({8192, 8190}));
  EXPECT_EQ(copy.facts.executionsPerLaunch, 256 * 255);
}

} // namespace
