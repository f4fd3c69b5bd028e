// With ldmatrix as with ld, a thread needs no barrier to read what it stored
// itself, and needs one to read what its neighbour stored.
// RUN: tf-run --device=cpu --verify %s | FileCheck %s --check-prefix=OWN
// RUN: sed '/^!read/s/(16,1),8/(8,1),32/' %s | not tf-run --device=cpu - 2>&1 | FileCheck %s --check-prefix=OTHERS
// OWN: verified: 64 elements
// OTHERS: error: race: {{.*}}ldmatrix

!matrix = !tf.tile<8x8xf16, global, #tf.layout<(8,8):(8,1)>, align = 16>
!stage = !tf.tile<8x8xf16, shared, #tf.layout<(8,8):(8,1)>, align = 16>
!read = !tf.tile<8x8xf16, register, #tf.shard<((4,8),2):((16,1),8)>>
!fragment = !tf.tile<8x8xf16, register, #tf.shard<((4,8),2):((16,1),8)>>

gpu.module @kernels {
  gpu.func @spills(%in: memref<64xf16> {tf.align = 16}, %out: memref<64xf16> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<64xf16> -> !matrix
    %to = tf.global %out : memref<64xf16> -> !matrix
    %stage = tf.alloc_shared : !stage
    %read = tf.load %from : !matrix -> !read
    tf.store %read to %stage via("ld-st") : !read, !stage
    %fragment = tf.load %stage via("matrix") : !stage -> !fragment
    tf.store %fragment to %to : !fragment, !matrix
    gpu.return
  }
}
