// Under this split, each eight lanes write to two sets of banks. That costs nothing while they read,
// but zeros are written in groups of eight. So the costliest tile is the empty one.

// RUN: tf-opt %s --analyze-transfer-efficiency=report=text -o /dev/null 2>&1 | FileCheck %s
// CHECK:      totals for the launch, at best:
// CHECK:        async shared store 2 requests, 8 wavefronts
// CHECK:      totals for the launch, at worst:
// CHECK:        async shared store 2 requests, 32 wavefronts

// RUN: tf-run %s --device=cpu --arg=arg0=0 | FileCheck %s --check-prefix=EMPTY
// EMPTY: async_shared_store: 2 requests, 32 wavefronts

!g = !tf.tile<8x32xf32, global, #tf.layout<(8,32):(32,1)>, align = 256>
!s = !tf.tile<8x32xf32, shared, #tf.layout<(8,32):(32,1)>, align = 128>
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @empty(%n: index, %in: memref<256xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %g = tf.global %in : memref<256xf32> -> !g
    %s = tf.alloc_shared : !s
    tf.async_copy %g to %s split(#tf.shard<((4,8),4):((1,16),4) tiler (4,32)>) via("cp.async.cg") valid [%n * 4, 32] : !g, !s
    tf.async_commit
    tf.async_wait pending 0
    gpu.return
  }
}
