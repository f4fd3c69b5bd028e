// A small examples/gemm-load-swizzled.mlir. Each block writes its shared tiles
// back to a place of its own, so that a wrong permutation shows.

!a = !tf.tile<256x320xbf16, global, #tf.layout<(256,320):(320,1)>, align = 256>
!b = !tf.tile<512x320xbf16, global, #tf.layout<(512,320):(320,1)>, align = 256>
!a_out = !tf.tile<2x256x320xbf16, global, #tf.layout<(2,256,320):(81920,320,1)>, align = 256>
!b_out = !tf.tile<2x512x320xbf16, global, #tf.layout<(2,512,320):(163840,320,1)>, align = 256>
!a_tile = !tf.tile<128x64xbf16, global, #tf.layout<(128,64):(320,1)>, align = 128>
!b_tile = !tf.tile<256x64xbf16, global, #tf.layout<(256,64):(320,1)>, align = 128>

!a_stages = !tf.tile<3x128x64xbf16, shared, #tf.layout<Sw<3,3,3> o (3,128,64):(8192,64,1)>, align = 1024>
!b_stages = !tf.tile<3x256x64xbf16, shared, #tf.layout<Sw<3,3,3> o (3,256,64):(16384,64,1)>, align = 1024>
!a_stage = !tf.tile<128x64xbf16, shared, #tf.layout<Sw<3,3,3> o ?{div=8192} o (128,64):(64,1)>, align = 1024>
!b_stage = !tf.tile<256x64xbf16, shared, #tf.layout<Sw<3,3,3> o ?{div=16384} o (256,64):(64,1)>, align = 1024>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @gemm_load_swizzled(
      %a_buffer: memref<81920xbf16> {tf.align = 256, tf.name = "A"},
      %b_buffer: memref<163840xbf16> {tf.align = 256, tf.name = "B"},
      %a_out_buffer: memref<163840xbf16> {tf.align = 256},
      %b_out_buffer: memref<327680xbf16> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>,
                  known_grid_size = array<i32: 2, 2, 1>} {
    %a = tf.global %a_buffer : memref<81920xbf16> -> !a
    %b = tf.global %b_buffer : memref<163840xbf16> -> !b
    %a_out = tf.global %a_out_buffer : memref<163840xbf16> -> !a_out
    %b_out = tf.global %b_out_buffer : memref<327680xbf16> -> !b_out
    %a_stages = tf.alloc_shared name("A stages") : !a_stages
    %b_stages = tf.alloc_shared name("B stages") : !b_stages
    %m = gpu.block_id x
    %n = gpu.block_id y
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c5 = arith.constant 5 : index
    scf.for %k = %c0 to %c5 step %c1 {
      %s = arith.remui %k, %c3 : index
      %a_tile = tf.window %a[%m, %k] [128, 64] : !a
      %b_tile = tf.window %b[%n, %k] [256, 64] : !b
      %a_stage = tf.window %a_stages[%s, 0, 0] [1, 128, 64] drop [0] : !a_stages
      %b_stage = tf.window %b_stages[%s, 0, 0] [1, 256, 64] drop [0] : !b_stages
      tf.async_copy %a_tile to %a_stage via("cp.async.cg") : !a_tile, !a_stage
      tf.async_copy %b_tile to %b_stage via("cp.async.cg") : !b_tile, !b_stage
      tf.async_commit
      tf.async_wait pending 0
      gpu.barrier
      %a_back = tf.window %a_out[%n, %m, %k] [1, 128, 64] drop [0] : !a_out
      %b_back = tf.window %b_out[%m, %n, %k] [1, 256, 64] drop [0] : !b_out
      tf.copy %a_stage to %a_back : !a_stage, !a_tile
      tf.copy %b_stage to %b_back : !b_stage, !b_tile
    }
    gpu.return
  }
}
