//===- ReferenceTest.cpp - The host's conversions and evaluation ----------===//
//
// The property tests trust these, so here they meet values worked out apart.
//
//===----------------------------------------------------------------------===//

#include "Run/Harness.h"

#include "tf/Run/Evaluate.h"

#include "mlir/AsmParser/AsmParser.h"

#include <numeric>

using namespace tf;
using namespace tf::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class Reference : public RunTest {
protected:
  uint64_t convert(uint64_t element, const char *from, const char *to) {
    return convertElement(element, mlir::parseType(from, &context),
                          mlir::parseType(to, &context));
  }

  /// Runs `body` in `blocks` blocks, from 1, 2, ..., 12 into six times 99.
  std::vector<uint8_t> evaluate(const std::string &body, uint32_t blocks = 1) {
    mlir::gpu::GPUFuncOp kernel = parse(R"(
      !matrix = !tf.tile<3x4xi8, global, #tf.layout<(3,4):(4,1)>>
      !out = !tf.tile<2x3xi8, global, #tf.layout<(2,3):(3,1)>>
      gpu.module @m {
        gpu.func @k(%a: memref<12xi8>, %b: memref<6xi8>) kernel
            attributes {known_block_size = array<i32: 32, 1, 1>} {
          %in = tf.global %a : memref<12xi8> -> !matrix
          %out = tf.global %b : memref<6xi8> -> !out
          )" + body + "\n gpu.return } }");
    if (!kernel || !isKernelOfCopies(kernel))
      return {};
    HostArguments arguments = *bindArguments(kernel, {}, Data::Wild);
    std::iota(arguments[0].bytes.begin(), arguments[0].bytes.end(), 1);
    llvm::fill(arguments[1].bytes, 99);
    if (failed(evaluateCopies(kernel, {.grid = {blocks, 1, 1}}, arguments)))
      return {};
    return arguments[1].bytes;
  }
};

TEST_F(Reference, FloatsRoundToNearestEven) {
  EXPECT_EQ(convert(0x3f808000, "f32", "bf16"), 0x3f80u);
  EXPECT_EQ(convert(0x3f818000, "f32", "bf16"), 0x3f82u);
  EXPECT_EQ(convert(0x477ff000, "f32", "f16"), 0x7c00u); // 65520 overflows
  EXPECT_EQ(convert(257, "i32", "bf16"), 0x4380u);
  EXPECT_EQ(convert(0xff, "i8", "f16"), 0xbc00u);
  EXPECT_EQ(convert(0xff, "ui8", "f16"), 0x5bf8u);
}

TEST_F(Reference, SmallFloatsSaturate) {
  EXPECT_EQ(convert(0x447a0000, "f32", "f8E4M3FN"), 0x7eu); // 1000 to 448
  EXPECT_EQ(convert(0xff800000, "f32", "f8E5M2"), 0xfbu);
  EXPECT_EQ(convert(0xc2c80000, "f32", "f4E2M1FN"), 0xfu); // -100 to -6
  EXPECT_EQ(convert(0xffc00000, "f32", "f4E2M1FN"), 0x7u);
  EXPECT_EQ(convert(0x7fc00000, "f32", "f8E4M3FN"), 0x7fu);
}

TEST_F(Reference, IntegersTruncateSaturateOrWrap) {
  EXPECT_EQ(convert(0xc039999a, "f32", "i8"), 0xfeu); // -2.9
  EXPECT_EQ(convert(0xc039999a, "f32", "ui8"), 0u);
  EXPECT_EQ(convert(0x447a0000, "f32", "i4"), 7u);
  EXPECT_EQ(convert(0x7fc00000, "f32", "i32"), 0u);
  EXPECT_EQ(convert(0x9, "i4", "ui16"), 0xfff9u);
  EXPECT_EQ(convert(0x1234, "ui16", "i8"), 0x34u);
}

TEST_F(Reference, FollowsViews) {
  EXPECT_THAT(evaluate(R"(
    %t = tf.permute %in [1, 0] : !matrix
    %w = tf.window %t[2, 0] [2, 3] : !tf.tile<4x3xi8, global, #tf.layout<(4,3):(1,4)>>
    tf.copy %w to %out : !tf.tile<2x3xi8, global, #tf.layout<(2,3):(1,4)>>, !out)"),
              ElementsAre(3, 7, 11, 4, 8, 12))
      << errors;
  EXPECT_THAT(evaluate(R"(
    %r = tf.reshape %in [4, 3] row_major : !matrix
    %w = tf.window %r[2, 0] [1, 3] : !tf.tile<4x3xi8, global, #tf.layout<(4,3):(3,1)>>
    %x = tf.broadcast %w [2, 3] : !tf.tile<1x3xi8, global, #tf.layout<(1,3):(0,1)>>
    tf.copy %x to %out : !tf.tile<2x3xi8, global, #tf.layout<(2,3):(0,1)>>, !out)"),
              ElementsAre(7, 8, 9, 7, 8, 9))
      << errors;
}

TEST_F(Reference, SwizzlesAndFillsWhatIsMasked) {
  EXPECT_THAT(evaluate(R"(
    %s = tf.alloc_shared : !tf.tile<2x3xi8, shared, #tf.layout<(2,3):(1,2)>>
    %g = tf.global %a : memref<12xi8> -> !tf.tile<2x3xi8, global, #tf.layout<Sw<1,0,2> o (2,3):(4,1)>>
    tf.copy %g to %s valid [2, 2] : !tf.tile<2x3xi8, global, #tf.layout<Sw<1,0,2> o (2,3):(4,1)>>,
        !tf.tile<2x3xi8, shared, #tf.layout<(2,3):(1,2)>>
    tf.copy %s to %out : !tf.tile<2x3xi8, shared, #tf.layout<(2,3):(1,2)>>, !out)"),
              ElementsAre(1, 2, 0, 6, 5, 0))
      << errors;
}

TEST_F(Reference, RunsEachBlockAndStopsAtTheEndOfABuffer) {
  std::string body = R"(
    %block = gpu.block_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %row = arith.subi %c2, %i : index
      %from = tf.window %in[%row, %block] [1, 1] : !matrix
      %to = tf.window %out[%i, %block] [1, 1] : !out
      tf.copy %from to %to : !tf.tile<1x1xi8, global, #tf.layout<(1,1):(0,0)>>,
          !tf.tile<1x1xi8, global, #tf.layout<(1,1):(0,0)>>
    })";
  EXPECT_THAT(evaluate(body, 2), ElementsAre(9, 10, 99, 5, 6, 99)) << errors;
  EXPECT_THAT(evaluate(body, 4), ElementsAre());
  EXPECT_THAT(errors, HasSubstr("element 6 of its destination buffer"));
}

TEST(Runtime, ChecksSizesAlignmentsAndDivisors) {
  runtime::Signature signature{
      .parameters = {{"out", true, 64, 16}, {"pitch", false, 8, 4}}};
  auto check = [&](std::vector<runtime::Argument> arguments) {
    return runtime::checkArguments(signature, arguments).error;
  };
  EXPECT_EQ(check({{4096, 64}, {-8}}), "");
  EXPECT_THAT(check({{4096, 63}, {8}}), HasSubstr("'out' holds 63 B"));
  EXPECT_THAT(check({{4104, 64}, {8}}), HasSubstr("aligned to 8 B"));
  EXPECT_THAT(check({{4096, 64}, {6}}), HasSubstr("a multiple of 4"));
  EXPECT_THAT(check({{4096, 64}}), HasSubstr("takes 2 arguments"));
}

} // namespace
