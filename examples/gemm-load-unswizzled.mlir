// The operand loads of a bf16 GEMM (M=8192, N=17408, K=5120), in tiles of
// 128x256x64 and three stages.
//
// Shared memory holds core matrices of 8 rows by 16 B. The two halves of a global
// sector land far apart, so cp.async.cg fetches it twice: full width, but half
// utilization, whichever lane moves what. It also takes 32 wavefronts a request
// where 4 would do, and so does cp.async.ca. gemm-load-swizzled.mlir is the cure.

!a = !tf.tile<8192x5120xbf16, global, #tf.layout<(8192,5120):(5120,1)>, align = 256>
!b = !tf.tile<17408x5120xbf16, global, #tf.layout<(17408,5120):(5120,1)>, align = 256>
!a_tile = !tf.tile<128x64xbf16, global, #tf.layout<(128,64):(5120,1)>, align = 128>
!b_tile = !tf.tile<256x64xbf16, global, #tf.layout<(256,64):(5120,1)>, align = 128>

!a_stages = !tf.tile<3x128x64xbf16, shared, #tf.layout<(3,128,(8,8)):(8192,8,(1,1024))>, align = 1024>
!b_stages = !tf.tile<3x256x64xbf16, shared, #tf.layout<(3,256,(8,8)):(16384,8,(1,2048))>, align = 1024>
!a_stage = !tf.tile<128x64xbf16, shared, #tf.layout<(128,(8,8)):(8,(1,1024))>, align = 1024>
!b_stage = !tf.tile<256x64xbf16, shared, #tf.layout<(256,(8,8)):(8,(1,2048))>, align = 1024>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @gemm_load_unswizzled(
      %a_buffer: memref<41943040xbf16> {tf.align = 256, tf.name = "A"},
      %b_buffer: memref<89128960xbf16> {tf.align = 256, tf.name = "B"}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>,
                  known_grid_size = array<i32: 64, 68, 1>} {
    %a = tf.global %a_buffer : memref<41943040xbf16> -> !a
    %b = tf.global %b_buffer : memref<89128960xbf16> -> !b
    %a_stages = tf.alloc_shared name("A stages") : !a_stages
    %b_stages = tf.alloc_shared name("B stages") : !b_stages
    %m = gpu.block_id x
    %n = gpu.block_id y
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c80 = arith.constant 80 : index
    scf.for %k = %c0 to %c80 step %c1 {
      %s = arith.remui %k, %c3 : index
      %a_tile = tf.window %a[%m, %k] [128, 64] : !a
      %b_tile = tf.window %b[%n, %k] [256, 64] : !b
      %a_stage = tf.window %a_stages[%s, 0, 0] [1, 128, 64] drop [0] : !a_stages
      %b_stage = tf.window %b_stages[%s, 0, 0] [1, 256, 64] drop [0] : !b_stages
      tf.async_copy %a_tile to %a_stage via("cp.async.cg") : !a_tile, !a_stage
      tf.async_copy %b_tile to %b_stage via("cp.async.cg") : !b_tile, !b_stage
      tf.async_commit
      tf.async_wait pending 2
    }
    tf.async_wait pending 0
    gpu.return
  }
}
