// Run-time extents, fill values and picked rows, each against the host's
// point-by-point evaluation.

// RUN: split-file %s %t
// RUN: tf-opt %t/edges.mlir | tf-opt | FileCheck %s --check-prefix=PRINT
// RUN: tf-run --device=cpu --verify %t/edges.mlir --arg=arg4=37 --arg=arg5=45 | FileCheck %s
// RUN: tf-run --device=cpu --verify %t/edges.mlir --arg=arg4=64 --arg=arg5=64 | FileCheck %s
// RUN: tf-run --device=cpu --verify %t/edges.mlir --arg=arg4=1 --arg=arg5=1 | FileCheck %s
// RUN: tf-run --device=cpu --verify %t/paged.mlir | FileCheck %s
// RUN: tf-opt %t/edges.mlir --tf-assign-threads --analyze-transfer-efficiency \
// RUN:   | FileCheck %s --check-prefix=EDGES
// RUN: tf-opt %t/paged.mlir --analyze-transfer-efficiency | FileCheck %s --check-prefix=PAGED

// CHECK: verified: {{[0-9]+}} elements written as the layouts say

// PRINT: tf.load {{.*}} valid [%{{[0-9]+}}, %{{[0-9]+}}] fill(0xFC00 : f16)

// Whole tiles keep the full width.
// EDGES: tf.async_copy {{.*}}<kind = bound, {{.*}}width = 16, utilization = 1,
// EDGES: tf.load {{.*}}<kind = bound, {{.*}}width = 16, {{.*}}worst = <kind = guarantee, width = 2,

// PAGED: tf.load {{.*}}<kind = exact
// PAGED: tf.async_copy {{.*}}<kind = bound, cause = "run-time value", width = 16,
// PAGED-SAME: worst = <kind = guarantee, width = 16, {{.*}}load_sectors = 16,

//--- edges.mlir
!matrix = !tf.tile<64x64xf16, global, #tf.layout<(64,64):(64,1)>, align = 256>
!tile = !tf.tile<32x32xf16, global, #tf.layout<(32,32):(64,1)>, align = 64>
!stage = !tf.tile<32x32xf16, shared, #tf.layout<(32,32):(32,1)>, align = 128>
!values = !tf.tile<32x32xf16, register, #tf.shard<((4,32),8):((256,1),32)>>

gpu.module @kernels {
  gpu.func @edges(%in: memref<4096xf16> {tf.align = 256},
                  %zeroed: memref<4096xf16> {tf.align = 256},
                  %filled: memref<4096xf16> {tf.align = 256},
                  %cropped: memref<4096xf16> {tf.align = 256},
                  %rows: index, %columns: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>,
                  known_grid_size = array<i32: 2, 2, 1>} {
    %stage = tf.alloc_shared : !stage
    %i = gpu.block_id x
    %j = gpu.block_id y
    %c32 = arith.constant 32 : index
    %row = arith.muli %i, %c32 : index
    %column = arith.muli %j, %c32 : index
    %m = arith.subi %rows, %row : index
    %n = arith.subi %columns, %column : index
    %a = tf.global %in : memref<4096xf16> -> !matrix
    %b = tf.global %zeroed : memref<4096xf16> -> !matrix
    %c = tf.global %filled : memref<4096xf16> -> !matrix
    %d = tf.global %cropped : memref<4096xf16> -> !matrix
    %from = tf.window %a[%i, %j] [32, 32] : !matrix
    %to_zeroed = tf.window %b[%i, %j] [32, 32] : !matrix
    %to_filled = tf.window %c[%i, %j] [32, 32] : !matrix
    %to_cropped = tf.window %d[%i, %j] [32, 32] : !matrix

    tf.async_copy %from to %stage valid [%m, %n] : !tile, !stage
    tf.async_commit
    tf.async_wait pending 0
    gpu.barrier
    tf.copy %stage to %to_zeroed : !stage, !tile
    %values = tf.load %from valid [%m, %n] fill(0xFC00 : f16) : !tile -> !values
    tf.store %values to %to_filled : !values, !tile
    tf.store %values to %to_cropped valid [%m, %n] : !values, !tile
    gpu.return
  }
}

//--- paged.mlir
#split = #tf.shard<((8,16),(8,2)):((256,1),(32,16))>
!pool = !tf.tile<32x64xbf16, global, #tf.layout<(32,64):(64,1)>, align = 256>
!stage = !tf.tile<32x64xbf16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024>
// Any byte is a row of the pool, so random indices will do.
!table = !tf.tile<32x1xui8, global, #tf.layout<(32,1):(1,0)>, align = 256>
!columns = !tf.tile<32x64xui8, global, #tf.layout<(32,64):(1,0)>, align = 256>
!indices = !tf.tile<32x64xi32, register, #split>

gpu.module @kernels {
  gpu.func @paged(%in: memref<16384xbf16> {tf.align = 256},
                  %pages: memref<32xui8> {tf.align = 256},
                  %out: memref<2048xbf16> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %stage = tf.alloc_shared : !stage
    %pool = tf.global %in : memref<16384xbf16> -> !pool
    %table = tf.global %pages : memref<32xui8> -> !table
    %to = tf.global %out : memref<2048xbf16> -> !pool
    %columns = tf.broadcast %table [32, 64] : !table
    %indices = tf.load %columns : !columns -> !indices
    tf.async_copy %pool to %stage rows(%indices : !indices) : !pool, !stage
    tf.async_commit
    tf.async_wait pending 0
    gpu.barrier
    tf.copy %stage to %to : !stage, !pool
    gpu.return
  }
}
