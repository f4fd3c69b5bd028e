//===- BulkCopyTest.cpp - mbarriers, bulk copies and tensor maps ----------===//

#include "Kernels.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;
using testing::HasSubstr;

namespace {

constexpr const char *kInitialize =
    "setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared::cta.b64 [tile+4088], "
    "1; bar.sync 0;";
constexpr const char *kWait = R"({ .reg .pred done; AGAIN:
    mbarrier.try_wait.parity.shared::cta.b64 done, [tile+4088], 0; @!done bra AGAIN; })";
constexpr const char *kReadBack = "mad.lo.u32 %r1, %t, 4, %s; ld.shared.u32 "
                                  "%r2, [%r1]; st.global.u32 [%result], %r2;";

class BulkCopy : public CheckedRun {
protected:
  /// `in` as 8 rows of 62 words, 256 B apart, in boxes of 4 rows of 32 words.
  BulkCopy() {
    map.rank = 2;
    map.elementBytes = 4;
    map.extents = {62, 8};
    map.strideBytes = {256};
    map.box = {32, 4};
  }

  std::string runMapped(const std::string &body) {
    launch.block = {128};
    launch.arguments = {bufferOf(in), bufferOf(out),
                        MappedTensor{bufferOf(in), map}};
    return runModule(
        kernelAround("mov.b64 %d8, map; cvta.param.u64 %d8, %d8;" + body, "",
                     ", .param .align 64 .b8 map[128]"));
  }
  std::string loadBox(int x, int y, int expectedBytes = 512,
                      const char *wait = kWait) {
    return runMapped(
        kInitialize +
        llvm::formatv("@%p1 mbarrier.arrive.expect_tx.shared::cta.b64 _, "
                      "[tile+4088], {0};"
                      "@%p1 "
                      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier:"
                      ":complete_tx::bytes"
                      " [%s], [%d8, {{{1}, {2}}], [tile+4088];",
                      expectedBytes, x, y)
            .str() +
        wait + kReadBack);
  }
  std::string storeBox(const std::string &before, const std::string &at,
                       const std::string &after) {
    return runMapped(
        "mad.lo.u32 %r1, %t, 4, %s; add.u32 %r2, %t, 5000; st.shared.u32 "
        "[%r1], %r2;" +
        before +
        "setp.eq.u32 %p1, %t, 0;"
        "@%p1 cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%d8, " +
        at + "], [%s]; cp.async.bulk.commit_group;" + after);
  }

  TensorMap map;
};

TEST_F(BulkCopy, LoadsABoxAndFillsWhatIsOutside) {
  ASSERT_EQ(loadBox(32, 6), "");
  for (int i = 0; i < 128; ++i)
    EXPECT_EQ(out[i],
              i % 32 < 30 && i < 64 ? (6 + i / 32) * 64 + 32 + i % 32 : 0)
        << i;
  EXPECT_EQ(execution.instructions[0].bulkBytes, 512);
  map.fillsWithNaN = 1;
  ASSERT_EQ(loadBox(-4, 0), "");
  EXPECT_TRUE(std::isnan(std::bit_cast<float>(out[3])));
  EXPECT_EQ(out[5], 1);
}

TEST_F(BulkCopy, Swizzles) {
  for (uint32_t spanWords : {8, 16, 32}) {
    map.swizzleBytes = 4 * spanWords;
    map.box = {spanWords, 128 / spanWords};
    map.extents[1] = 16;
    ASSERT_EQ(loadBox(0, 0), "");
    for (uint32_t i = 0; i < 128; ++i)
      EXPECT_EQ(out[i ^ i / 32 % (spanWords / 4) * 4],
                i / spanWords * 64 + i % spanWords);
  }
}

TEST_F(BulkCopy, ChecksLoads) {
  EXPECT_THAT(loadBox(0, 0, 512, "bar.sync 0;"), HasSubstr("not waited for"));
  EXPECT_THAT(loadBox(0, 0, 528), HasSubstr("lacks 0 arrivals and 16 B"));
  EXPECT_THAT(loadBox(2, 0),
              HasSubstr("the box's start in dimension 0 is 8 B past"));
  map.swizzleBytes = 64;
  EXPECT_THAT(loadBox(0, 0), HasSubstr("passes its swizzle's span"));
}

TEST_F(BulkCopy, StoresAfterAFenceAndClips) {
  std::string fence = "fence.proxy.async.shared::cta; bar.sync 0;";
  std::string wait = "cp.async.bulk.wait_group.read 0;";
  ASSERT_EQ(storeBox(fence, "{32, 7}", wait), "");
  EXPECT_EQ(in[7 * 64 + 61], 5029);
  // The extent is 62, and the hardware writes the rest of its 16 B.
  EXPECT_EQ(in[7 * 64 + 63], 5031);
  EXPECT_EQ(in[8 * 64 + 32], 8 * 64 + 32);
  EXPECT_THAT(storeBox("bar.sync 0;", "{0, 0}", wait),
              HasSubstr("fence.proxy.async"));
  EXPECT_THAT(storeBox(fence, "{0, -1}", wait), HasSubstr("negative"));
  EXPECT_THAT(storeBox(fence, "{0, 0}", ""), HasSubstr("the block ends"));
  EXPECT_THAT(
      storeBox(fence, "{0, 0}", "bar.sync 0; st.shared.u32 [%r1], 0;" + wait),
      HasSubstr("asynchronous read"));
  EXPECT_EQ(
      storeBox(fence, "{0, 0}", wait + "bar.sync 0; st.shared.u32 [%r1], 0;"),
      "");
}

TEST_F(BulkCopy, CopiesPlainBytes) {
  auto copy = [&](const std::string &bytes) {
    return run(
        kInitialize +
            ("@%p1 mbarrier.arrive.expect_tx.shared.b64 %d1, [tile+4088], 256;"
             "@%p1 "
             "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::"
             "bytes [%s], [%in+16], " +
             bytes) +
            ", [tile+4088];" + kWait + kReadBack,
        64);
  };
  ASSERT_EQ(copy("256"), "");
  EXPECT_EQ(out[63], 67);
  EXPECT_THAT(copy("250"), HasSubstr("the size is 10 B past"));
}

TEST_F(BulkCopy, AnMbarrierMustBeInitializedInSight) {
  EXPECT_THAT(run(kWait), HasSubstr("no mbarrier is initialized"));
  run("setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [tile], 32;"
      "mbarrier.arrive.shared.b64 _, [tile];");
  EXPECT_EQ(fault, Fault::Race);
}

} // namespace
