//===- InstructionTest.cpp - What each instruction computes ---------------===//

#include "Kernels.h"

#include "llvm/ADT/APFloat.h"

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;
using llvm::APFloat;

namespace {

using Instructions = CheckedRun;

TEST_F(Instructions, FollowTheIsa) {
  // Each leaves its result in %r1, which lane 5 reports.
  const std::pair<const char *, uint32_t> cases[] = {
      {"mul.hi.s32 %r1, -2, 0x40000001;", 0xFFFFFFFF},
      {"mul.hi.u64 %d1, -1, -1; cvt.u32.u64 %r1, %d1;", 0xFFFFFFFE},
      {"mad.wide.s32 %d1, -3, %t, 0; mov.b64 {_, %r1}, %d1;", 0xFFFFFFFF},
      {"mul.wide.u16 %r1, 0xFFFF, 2;", 0x1FFFE},
      {"mul24.lo.s32 %r1, 0xFFFFFF, %t;", -5u},
      {"div.s32 %r1, -17, %t;", -3u},
      {"rem.s32 %r1, -17, %t;", -2u},
      {"rem.u32 %r1, -17, 7;", 1},
      {"add.sat.s32 %r1, 0x7FFFFFFF, %t;", 0x7FFFFFFF},
      {"add.cc.u32 %r2, -1, %t; addc.u32 %r1, 7, 0;", 8},
      {"sub.cc.u32 %r2, 4, %t; subc.u32 %r1, 7, 0;", 6},
      {"min.s32 %r1, -1, %t;", -1u},
      {"max.u32 %r1, -1, %t;", -1u},
      {"add.s16x2 %r1, 0x0001FFFF, 0x7FFF0002;", 0x80000001},
      {"min.s16x2 %r1, 0x0001FFFF, 0xFFFE0002;", 0xFFFEFFFF},
      {"max.u16x2 %r1, 0x0001FFFF, 0xFFFE0002;", 0xFFFEFFFF},
      {"max.s16x2.relu %r1, 0x0001FFFF, 0xFFFEFFFE;", 0x00010000},
      {"abs.s16 %h1, -7; cvt.u32.u16 %r1, %h1;", 7},
      {"dp4a.s32.u32 %r1, 0xFF02, 0x0303, 1;", 4},
      {"shr.s32 %r1, -64, 99;", -1u},
      {"shr.u32 %r1, -1, 32;", 0},
      {"shl.b32 %r2, -1, 4; shr.u32 %r1, %r2, 28;", 15},
      {"shf.l.wrap.b32 %r1, 0x80000000, 1, 33;", 3},
      {"shf.r.clamp.b32 %r1, 7, 9, 40;", 9},
      {"bfe.s32 %r1, 0xA0, 4, 4;", -6u},
      {"bfe.u32 %r1, 0xF0000000, 28, 8;", 15},
      {"bfi.b32 %r1, 0xAB, 0xFFFFFFFF, 8, 4;", 0xFFFFFBFF},
      {"prmt.b32 %r1, 0x33221180, 0x77665544, 0x7258U;", 0x772255FF},
      {"prmt.b32.b4e %r1, 0x33221100, 0x77665544, 1;", 0x66770011},
      {"lop3.b32 %r1, 0xF0, 0xCC, 0xAA, (0xF0 & 0xCC) | 0xAA;", 0xEA},
      {"clz.b32 %r1, %t;", 29},
      {"bfind.s32 %r1, -9;", 3},
      {"brev.b32 %r1, %t;", 0xA0000000},
      {"mov.b16 %h1, 1; mov.b16 %h2, -1; mov.b32 %r1, {%h2, %h1};", 0x1FFFF},
      {"cvt.s32.s8 %r1, 0x180;", -128u},
      {"cvt.sat.u8.s32 %r1, 300;", 255},
      {"cvt.pack.sat.s8.s32.b32 %r1, 300, -300, 0x1234;", 0x12347F80},
      {"setp.lt.s32 %p1|%p2, -1, %t; selp.u32 %r1, 1, 2, %p2;", 2},
      {"setp.lo.u32 %p1, -1, %t; setp.eq.or.u32 %p2, 1, 2, !%p1; selp.u32 %r1, "
       "1, 2, %p2;",
       1},
      {"set.ltu.u32.f32 %r1, 0f7FC00000, 0f00000000;", -1u},
      {"set.gt.f16x2.f16x2 %r1, 0x40000000, 0x3C003C00;", 0x3C000000},
      {"shfl.sync.bfly.b32 %r1, %t, 3, 31, -1;", 6},
      {"shfl.sync.up.b32 %r1|%p1, %t, 2, 0x1C00, -1;", 5},
      {"shfl.sync.down.b32 %r1, %t, 2, 0x1C1F, -1;", 7},
      {"shfl.sync.idx.b32 %r1, %t, 10, 0x1C1F, -1;", 6},
      {"setp.lt.u32 %p1, %t, 3; vote.sync.ballot.b32 %r1, !%p1, -1;", ~7u},
      {"shr.u32 %r2, %t, 2; match.any.sync.b32 %r1, %r2, -1;", 0xF0},
      {"redux.sync.add.u32 %r1, %t, -1;", 496},
      {"fma.rn.f32 %r1, 0f3F800001, 0f3F800001, 0fBF800002;", 0x28800000},
      {"add.rp.f32 %r1, 0f3F800000, 0f00000001;", 0x3F800001},
      {"add.rp.ftz.f32 %r1, 0f3F800000, 0f00000001;", 0x3F800000},
      {"sub.rm.f32 %r1, 1.0, 1.0;", 0x80000000},
      {"div.rz.f32 %r1, 1.0, 3.0;", 0x3EAAAAAA},
      {"div.rp.f64 %d1, 1.0, 3.0; cvt.u32.u64 %r1, %d1;", 0x55555556},
      {"sqrt.rn.f32 %r1, -1.0;", 0x7FFFFFFF},
      {"ex2.approx.ftz.f32 %r1, 3.0;", 0x41000000},
      {"min.f32 %r1, 0f7FC00000, 2.0;", 0x40000000},
      {"max.NaN.f32 %r1, 0f7FC00000, 2.0;", 0x7FFFFFFF},
      {"mul.rn.f16x2 %r1, 0x4000C000, 0x42004200;", 0x4600C600},
      {"fma.rn.relu.bf16x2 %r1, 0x4000C000, 0x40404040, 0;", 0x40C00000},
      {"cvt.rn.bf16x2.f32 %r1, 1.0, -2.0;", 0x3F80C000},
      {"cvt.rn.satfinite.e4m3x2.f32 %h1, 1e9, 0f7FC00000; cvt.u32.u16 %r1, "
       "%h1;",
       0x7E7F},
      {"cvt.rn.satfinite.e5m2x2.f32 %h1, 0fFF800000, 1.0; cvt.u32.u16 %r1, "
       "%h1;",
       0xFB3C},
      {"cvt.rn.satfinite.e2m1x2.f32 %h1, 5.0, -0.25; cvt.u32.u8 %r1, %h1;",
       0x68},
      {"cvt.rn.f16x2.e4m3x2 %r1, 0x7E38;", 0x5F003C00},
      {"cvt.rna.tf32.f32 %r1, 0f3F801000;", 0x3F802000},
      {"mov.b16 %h1, 0x4000; fma.rn.f32.f16 %r1, %h1, %h1, 1.0;", 0x40A00000},
      {"mov.b16 %h1, 0x4000; sub.rn.f32.bf16 %r1, %h1, 3.0;", 0xBF800000},
      {"max.f32 %r1, 1.0, -4.0, 2.0;", 0x40000000},
      {"min.NaN.f32 %r1, 1.0, 2.0, 0f7FC00000;", 0x7FFFFFFF},
      {"alloca.u64 %d1, 5; stacksave.u64 %d2; alloca.u64 %d3, 64;"
       "stackrestore.u64 %d2; alloca.u64 %d3, 4, 16; st.local.u32 [%d3], %t;"
       "ld.local.u32 %r1, [%d1+16];",
       5},
      {"cvt.rni.s32.f32 %r1, 2.5;", 2},
      {"cvt.rzi.u8.f32 %r1, -4.0;", 0},
      {"cvt.rzi.s32.f32 %r1, 1e30;", 0x7FFFFFFF},
      {"cvt.rmi.f32.f32 %r1, -0.5;", 0xBF800000},
      // Rounding to double first would tie, and then round down.
      {"cvt.rn.f32.u64 %r1, 0x8000008000000001;", 0x5F000001},
  };
  for (auto [body, expected] : cases) {
    EXPECT_EQ(run(std::string(body) + "st.global.u32 [%result], %r1;"), "")
        << body;
    EXPECT_EQ(out[5], expected) << body;
  }
}

TEST_F(Instructions, RoundAsAPFloatDoes) {
  using enum llvm::RoundingMode;
  const struct {
    const char *convert;
    const llvm::fltSemantics &format;
    llvm::RoundingMode rounding;
  } cases[] = {
      {"cvt.rn.f16.f32 %h1, %r1;", APFloat::IEEEhalf(), NearestTiesToEven},
      {"cvt.rz.f16.f32 %h1, %r1;", APFloat::IEEEhalf(), TowardZero},
      {"cvt.rm.f16.f32 %h1, %r1;", APFloat::IEEEhalf(), TowardNegative},
      {"cvt.rn.bf16.f32 %h1, %r1;", APFloat::BFloat(), NearestTiesToEven},
      {"cvt.rp.bf16.f32 %h1, %r1;", APFloat::BFloat(), TowardPositive},
      {"cvt.rn.satfinite.e4m3x2.f32 %h1, 0.0, %r1;", APFloat::Float8E4M3FN(),
       NearestTiesToEven},
      {"cvt.rn.satfinite.e5m2x2.f32 %h1, 0.0, %r1;", APFloat::Float8E5M2(),
       NearestTiesToEven},
      {"cvt.rn.satfinite.e2m1x2.f32 %h1, 0.0, %r1;", APFloat::Float4E2M1FN(),
       NearestTiesToEven}};
  std::mt19937 random(1);
  for (const auto &[convert, format, rounding] : cases) {
    // Few fraction bits make ties common.
    for (uint32_t &word : in)
      word = (random() & 0x807FFFFF & ~0u << random() % 23) |
             (100 + random() % 46) << 23;
    ASSERT_EQ(run(std::string("ld.global.u32 %r1, [%mine];") + convert +
                      "st.global.u16 [%result], %h1;",
                  1024),
              "");
    for (auto [word, converted] : llvm::zip(in, out)) {
      APFloat value(std::bit_cast<float>(word));
      bool negative = value.isNegative(), inexact;
      value.convert(format, rounding, &inexact);
      if (!value.isFinite() && llvm::StringRef(convert).contains("satfinite"))
        value = APFloat::getLargest(format, negative);
      ASSERT_EQ(converted, value.bitcastToAPInt().getZExtValue())
          << convert << word;
    }
  }
}

TEST_F(Instructions, MultiplyMatricesOfDoubles) {
  // A[i][k] and B[k][i] are both 4i + k, as lane 4i + k holds them.
  ASSERT_EQ(run(R"(cvt.rn.f64.u32 %d1, %t; mov.f64 %d2, 1.0;
    mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%d3, %d4}, {%d1}, {%d1}, {%d2, %d2};
    cvt.rzi.u32.f64 %r1, %d3; cvt.rzi.u32.f64 %r2, %d4;
    mad.wide.u32 %d5, %t, 8, %out; st.global.v2.u32 [%d5], {%r1, %r2};)"),
            "");
  for (int i = 0; i < 64; ++i) {
    int sum = 1;
    for (int k = 0; k < 4; ++k)
      sum += (i / 8 * 4 + k) * (i % 8 * 4 + k);
    EXPECT_EQ(out[i], sum) << i;
  }
}

TEST_F(Instructions, MultiplyFragments) {
  // A is 32 by 16 with rows 32 apart, and B is 16 by 8, stored by columns.
  auto *halves = reinterpret_cast<uint16_t *>(in.data());
  auto valueAt = [](int index) { return index * 7 % 13 - 6; };
  for (int index = 0; index < 2048; ++index) {
    llvm::APFloat value(llvm::APFloat::IEEEhalf(),
                        std::to_string(valueAt(index)));
    halves[index] = value.bitcastToAPInt().getZExtValue();
  }
  ASSERT_EQ(run(R"(.reg .b32 %a<8>, %b<8>, %c<8>;
    wmma.load.a.sync.aligned.row.m32n8k16.global.f16 {%a0,%a1,%a2,%a3,%a4,%a5,%a6,%a7}, [%in], 32;
    wmma.load.b.sync.aligned.col.m32n8k16.f16 {%b0,%b1,%b2,%b3,%b4,%b5,%b6,%b7}, [%in+2048];
    mov.f32 %r1, 1.0;
    wmma.mma.sync.aligned.row.col.m32n8k16.f32.f32 {%c0,%c1,%c2,%c3,%c4,%c5,%c6,%c7},
      {%a0,%a1,%a2,%a3,%a4,%a5,%a6,%a7}, {%b0,%b1,%b2,%b3,%b4,%b5,%b6,%b7},
      {%r1,%r1,%r1,%r1,%r1,%r1,%r1,%r1};
    wmma.store.d.sync.aligned.row.m32n8k16.global.f32 [%out], {%c0,%c1,%c2,%c3,%c4,%c5,%c6,%c7};)"),
            "");
  for (int i = 0; i < 256; ++i) {
    int sum = 1;
    for (int k = 0; k < 16; ++k)
      sum += valueAt(i / 8 * 32 + k) * valueAt(1024 + i % 8 * 16 + k);
    EXPECT_EQ(std::bit_cast<float>(out[i]), sum) << i;
  }
  EXPECT_EQ(execution.uncostedRequests["wmma_load"], 2);
  EXPECT_EQ(execution.total(tf::Traffic::GlobalLoad).requests, 0);
}

TEST_F(Instructions, MultiplyMatrices) {
  auto a = [](int row, int k) { return (row * 7 + k * 3) % 11 - 5; };
  auto b = [](int k, int column) { return (k * 5 + column) % 7 - 3; };
  auto pair = [](int low, int high) {
    return std::bit_cast<uint32_t>(float(low)) >> 16 |
           std::bit_cast<uint32_t>(float(high));
  };
  for (int lane = 0; lane < 32; ++lane) {
    int g = lane / 4, k = lane % 4 * 2;
    llvm::copy(std::array{pair(a(g, k), a(g, k + 1)),
                          pair(a(g + 8, k), a(g + 8, k + 1)),
                          pair(a(g, k + 8), a(g, k + 9)),
                          pair(a(g + 8, k + 8), a(g + 8, k + 9)),
                          pair(b(k, g), b(k + 1, g)),
                          pair(b(k + 8, g), b(k + 9, g))},
               &in[8 * lane]);
  }
  ASSERT_EQ(
      run(R"(mad.wide.u32 %d1, %t, 32, %in; mad.wide.u32 %d2, %t, 16, %out;
    ld.global.v8.b32 {%r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8}, [%d1];
    mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%r1, %r2, %r3, %r4},
      {%r1, %r2, %r3, %r4}, {%r5, %r6}, {1.0, 1.0, 1.0, 1.0};
    st.global.v4.b32 [%d2], {%r1, %r2, %r3, %r4};)"),
      "");
  for (int i = 0; i < 128; ++i) {
    int sum = 1;
    for (int k = 0; k < 16; ++k)
      sum += a(i / 16 + i / 2 % 2 * 8, k) * b(k, i / 4 % 4 * 2 + i % 2);
    EXPECT_EQ(std::bit_cast<float>(out[i]), sum) << i;
  }
}

} // namespace
