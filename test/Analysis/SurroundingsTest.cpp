//===- SurroundingsTest.cpp - Trip counts, placement and grouping ---------===//

#include "tf/Analysis/Surroundings.h"

#include "ParsedModule.h"
#include "tf/Analysis/TransferSet.h"
#include "tf/Analysis/ValueAnalysis.h"

#include "gmock/gmock.h"

using namespace mlir;
using namespace tf;
using testing::ElementsAre;

namespace {

struct SurroundingsTest : ParsedModule {
  /// Of each tf.async_commit, in program order.
  SmallVector<std::optional<int64_t>> executions() {
    ValueAnalysis values(*module);
    return llvm::map_to_vector(all<AsyncCommitOp>(), [&](Operation *op) {
      return values.executionsPerLaunch(op);
    });
  }
};

TEST_F(SurroundingsTest, OnlyStaticControlFlowGivesLaunchTotals) {
  ASSERT_TRUE(parse(R"(
    gpu.module @kernels {
      gpu.func @kernel(%n: index, %taken: i1) kernel
          attributes {known_grid_size = array<i32: 2, 3, 1>} {
        %c1 = arith.constant 1 : index
        %c5 = arith.constant 5 : index
        %huge = arith.constant 4611686018427387904 : index
        tf.async_commit
        scf.for %i = %c1 to %c5 step %c1 {
          tf.async_commit
          scf.for %j = %c1 to %n step %c1 { tf.async_commit }
          scf.if %taken { tf.async_commit }
          scf.for %j = %c1 to %huge step %c1 { tf.async_commit }
        }
        scf.for %i = %c5 to %c1 step %c1 { tf.async_commit }
        gpu.return
      }
    })"));
  auto ops = all<AsyncCommitOp>();
  EXPECT_THAT(executions(),
              ElementsAre(6, 24, std::nullopt, std::nullopt, std::nullopt, 0));
  EXPECT_EQ(ValueAnalysis(*module).tripCountOf(ops[2]).staticTrips, 4);
}

TEST_F(SurroundingsTest, TripCountsFollowTheValuesOfTheBounds) {
  ASSERT_TRUE(parse(R"(
    gpu.module @kernels {
      gpu.func @kernel(%n: index) kernel
          attributes {known_grid_size = array<i32: 2, 1, 1>} {
        %c1 = arith.constant 1 : index
        %c5 = arith.constant 5 : index
        %c25 = arith.muli %c5, %c5 : index
        scf.for %i = %c1 to %c25 step %c5 { tf.async_commit }
        %end = arith.addi %n, %c5 : index
        scf.for %i = %n to %end step %c1 { tf.async_commit }
        scf.forall (%i, %j) in (3, 7) { tf.async_commit }
        %one = arith.constant 1 : i8
        %low = arith.constant -100 : i8
        %high = arith.constant 100 : i8
        scf.for %i = %low to %high step %one : i8 { tf.async_commit }
        scf.for unsigned %i = %one to %low step %one : i8 { tf.async_commit }
        // The kernel does not state its block.
        %threads = gpu.block_dim x
        scf.for %i = %c1 to %threads step %c1 { tf.async_commit }
        %never = arith.constant false
        scf.if %never { tf.async_commit }
        gpu.return
      }
    })"));
  EXPECT_THAT(executions(),
              ElementsAre(10, 10, 42, 400, 310, std::nullopt, std::nullopt));
}

TEST_F(SurroundingsTest, OnlyAKernelRunsOnceForEachBlock) {
  ASSERT_TRUE(parse(R"(
    func.func @helper() attributes {gpu.known_grid_size = array<i32: 2, 1, 1>} {
      tf.async_commit
      return
    }
    func.func @kernel() attributes {gpu.kernel, gpu.known_grid_size = array<i32: 2, 1, 1>} {
      tf.async_commit
      return
    })"));
  EXPECT_THAT(executions(), ElementsAre(std::nullopt, 2));
}

TEST_F(SurroundingsTest, SharedTilesStartOnTheirSwizzlePeriod) {
  ASSERT_TRUE(parse(R"(
    gpu.module @kernels {
      gpu.func @kernel() kernel {
        %0 = tf.alloc_shared : !tf.tile<5xi4, shared, #tf.layout<5:1>>
        %1 = tf.alloc_shared
            : !tf.tile<64xf16, shared, #tf.layout<Sw<3,3,3> o 64:1>>
        %2 = tf.alloc_shared
            : !tf.tile<3xf32, shared, #tf.layout<3:2>, align = 16>
        %3 = tf.alloc_shared
            : !tf.tile<64xf16, shared, #tf.layout<Sw<3,3,3> o 64:1>>
        gpu.return
      }
    })"));
  SharedPlacement placement = llvm::cantFail(
      placeSharedMemory(all<gpu::GPUFuncOp>().front(), defaultTarget()));
  EXPECT_THAT(llvm::map_to_vector(placement.slots,
                                  [](auto slot) { return slot.offsetBytes; }),
              ElementsAre(1172, 0, 1152, 1024));
  EXPECT_EQ(placement.totalBytes, 1175);
  EXPECT_EQ(placement.alignBytes, 1024);
}

TEST_F(SurroundingsTest, OnlyEqualTransfersShareAGroup) {
  ASSERT_TRUE(parse(R"(
    !g = !tf.tile<64xf32, global, #tf.layout<64:1>>
    !s = !tf.tile<64xf32, shared, #tf.layout<64:1>>
    gpu.module @kernels {
      gpu.func @first(%g: !g, %h: !g, %s: !s) kernel
          attributes {known_block_size = array<i32: 32, 1, 1>} {
        tf.copy %g to %s : !g, !s
        tf.copy %h to %s name("other") : !g, !s
        tf.copy %s to %g : !s, !g
        tf.async_copy %g to %s : !g, !s
        tf.copy %g to %s via("ld-st") : !g, !s
        gpu.return
      }
      gpu.func @second(%g: !g, %s: !s) kernel
          attributes {known_block_size = array<i32: 64, 1, 1>} {
        tf.copy %g to %s : !g, !s
        gpu.return
      }
    })"));
  FailureOr<TransferSet> set = TransferSet::collect(*module, "");
  ASSERT_TRUE(succeeded(set));
  EXPECT_THAT(
      llvm::map_to_vector(set->copies(), [](auto copy) { return copy.group; }),
      ElementsAre(0, 0, 1, 2, 3, 4));
}

} // namespace
