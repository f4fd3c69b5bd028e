//===- AtomicTest.cpp - atom and red, and flags within a block ------------===//

#include "Kernels.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf::ptx;
using namespace tf::ptx::test;
using testing::HasSubstr;

namespace {

class Atomics : public CheckedRun {
protected:
  uint64_t wide(size_t word) const {
    return uint64_t(out[word + 1]) << 32 | out[word];
  }
};

TEST_F(Atomics, FollowTheIsa) {
  struct Case {
    const char *operation, *operands;
    uint64_t old, updated;
  };
  const Case cases[] = {
      {"add.u32", "7", 0x1FFFFFFFE, 0x100000005},
      {"add.u64", "7", 0x1FFFFFFFE, 0x200000005},
      {"min.s32", "-3", 2, 0xFFFFFFFD},
      {"min.u32", "-3", 2, 2},
      {"max.s64", "-3", 2, 2},
      {"max.u64", "-3", 2, uint64_t(-3)},
      {"and.b32", "6", 12, 4},
      {"or.b64", "6", 12, 14},
      {"xor.b32", "6", 12, 10},
      {"inc.u32", "5", 4, 5},
      {"inc.u32", "5", 5, 0},
      {"dec.u32", "5", 3, 2},
      {"dec.u32", "5", 0, 5},
      {"dec.u32", "5", 6, 5},
      {"exch.b64", "9", 1, 9},
      {"cas.b32", "1, 9", 1, 9},
      {"cas.b32", "2, 9", 1, 1},
      {"cas.b16", "1, 9", 0x70001, 0x70009},
      {"add.f32", "0f40000000", 0x3F800000, 0x40400000},
      {"add.f64", "0d4000000000000000", 0x3FF0000000000000, 0x4008000000000000},
      {"add.noftz.f16", "%h1", 0x3C003C00, 0x3C004200},
      {"add.noftz.bf16", "%h1", 0x3F80, 0x4040},
      {"add.noftz.f16x2", "%r1", 0x40003C00, 0x44004200}};
  for (const auto &[operation, operands, old, updated] : cases) {
    llvm::StringRef name = operation;
    const char *result = name.ends_with("64")   ? "%d1"
                         : name.ends_with("16") ? "%h2"
                                                : "%r2";
    for (auto [space, address] : {std::pair(".global", "[%in]"),
                                  {".shared", "[tile]"},
                                  {"", "[%d3]"}}) {
      SCOPED_TRACE(name.str() + space);
      ASSERT_EQ(
          run(llvm::formatv("mov.b16 %h1, 0x4000; mov.b32 %r1, 0x40004000;"
                            "cvta.shared.u64 %d3, tile;"
                            "st{0}.u64 {1}, {2}; atom{0}.{3} {4}, {1}, {5};"
                            "ld{0}.u64 %d2, {1}; st.global.u64 [%out], %d2;"
                            "st.global.b{6} [%out+8], {4};",
                            space, address, old, name, result, operands,
                            result[1] == 'd'   ? 64
                            : result[1] == 'h' ? 16
                                               : 32)
                  .str(),
              1),
          "");
      EXPECT_EQ(wide(0), updated);
      EXPECT_EQ(uint16_t(out[2]), uint16_t(old));
      EXPECT_EQ(execution.uncostedRequests["global_atomic"],
                llvm::StringRef(space) == ".global");
      EXPECT_EQ(execution.uncostedRequests["global_atomic"] +
                    execution.uncostedRequests["shared_atomic"],
                1);
    }
  }
}

TEST_F(Atomics, AddVectorsAndFlushSubnormalsInGlobalMemory) {
  out[0] = 0x3F800000;
  ASSERT_EQ(run("mov.b32 %r1, 0x40000000; mov.b32 %r2, 1;"
                "red.global.add.v2.f32 [%out], {%r1, %r2};"),
            "");
  EXPECT_EQ(std::bit_cast<float>(out[0]), 65);
  EXPECT_EQ(out[1], 0);
}

TEST_F(Atomics, RaceWithPlainAccessesOnly) {
  std::string clear = "setp.eq.u32 %p1, %t, 0; @%p1 st.shared.u32 [tile], 0;",
              add = "red.shared.add.u32 [tile], 1;", barrier = "bar.sync 0;",
              read = "ld.shared.u32 %r1, [tile]; st.global.u32 [%result], %r1;";
  ASSERT_EQ(run(clear + barrier + add + barrier + read, 96), "");
  EXPECT_EQ(out[0], 96);
  EXPECT_EQ(execution.uncostedRequests["shared_atomic"], 3);
  EXPECT_THAT(run(clear + add, 96), HasSubstr("race"));
  EXPECT_THAT(run(add, 96), HasSubstr("unwritten"));
  // The last warp to run has seen its own atomics, but not those of the others.
  EXPECT_THAT(run(clear + barrier + add +
                      "bar.warp.sync -1; setp.eq.u32 %p2, %t, 40;"
                      "@%p2 ld.shared.u32 %r1, [tile];",
                  96),
              HasSubstr("race"));
}

TEST_F(Atomics, ALoopOfSwapsMayStartWithAPlainLoad) {
  launch.grid = {5};
  ASSERT_EQ(run(R"(ld.global.u32 %r1, [%out];
    AGAIN: add.u32 %r2, %r1, 3; atom.global.cas.b32 %r3, [%out], %r1, %r2;
    setp.ne.u32 %p1, %r3, %r1; mov.u32 %r1, %r3; @%p1 bra AGAIN;)",
                64),
            "");
  EXPECT_EQ(out[0], 5 * 64 * 3);
}

TEST_F(Atomics, AFencedFlagOrdersTwoWarps) {
  auto handOver = [&](llvm::StringRef before, llvm::StringRef after) {
    out.assign(out.size(), 0);
    return run(llvm::formatv(R"(setp.eq.u32 %p1, %t, 32; setp.eq.u32 %p2, %t, 0;
      @%p1 st.shared.u32 [tile], 7; {0} @%p1 st.volatile.global.u32 [%out], 1;
      @!%p2 bra DONE;
      AGAIN: ld.volatile.global.u32 %r1, [%out];
      setp.eq.u32 %p3, %r1, 0; @%p3 bra AGAIN;
      {1} ld.shared.u32 %r2, [tile]; st.global.u32 [%out+4], %r2; DONE:)",
                             before, after)
                   .str(),
               64);
  };
  ASSERT_EQ(handOver("membar.cta;", "fence.acq_rel.cta;"), "");
  EXPECT_EQ(out[1], 7);
  EXPECT_THAT(handOver("", "membar.cta;"), HasSubstr("race"));
  EXPECT_THAT(handOver("membar.cta;", ""), HasSubstr("race"));
}

TEST_F(Atomics, ThreadsMayWriteOneValueTogether) {
  EXPECT_EQ(run("st.global.u32 [%out], 7; st.shared.u32 [tile], 7;", 64), "");
  EXPECT_THAT(run("st.shared.u32 [tile], %t;"), HasSubstr("race"));
  // The last of those writers is not ordered after the others.
  EXPECT_THAT(run("st.shared.u32 [tile], 7; setp.eq.u32 %p1, %t, 63;"
                  "@%p1 st.shared.u32 [tile], 8;",
                  64),
              HasSubstr("race"));
}

TEST_F(Atomics, AreCheckedLikeOtherAccesses) {
  run("red.global.add.u32 [%out+2], 1;");
  EXPECT_EQ(fault, Fault::Misaligned);
  run("red.global.add.u32 [%out+4096], 1;");
  EXPECT_EQ(fault, Fault::OutOfBounds);
  run("red.global.strange.u32 [%out], 1;");
  EXPECT_EQ(fault, Fault::UnknownInstruction);
}

} // namespace
