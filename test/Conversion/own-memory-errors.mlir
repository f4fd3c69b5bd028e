// RUN: tf-opt %s --split-input-file --convert-tf-to-nvvm --verify-diagnostics

!rows = !tf.tile<8x64xf32, global, #tf.layout<(8,64):(?{div=4},1)>, align = 16>
!stage = !tf.tile<8x64xf32, shared, #tf.layout<(8,64):(64,1)>, align = 128>
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @pitch_of_a_block(%in: memref<?xf32> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %pitch = gpu.block_id x
    %rows = tf.global %in (%pitch) : memref<?xf32> -> !rows
    %stage = tf.alloc_shared : !stage
    // expected-error @+1 {{a run-time stride must be a kernel argument, or one times a constant}}
    tf.copy %rows to %stage via("tma") : !rows, !stage
    gpu.return
  }
}

// -----

!rows = !tf.tile<8x64xf32, global, #tf.layout<(8,64):(128,1)>, align = 16>
!stage = !tf.tile<8x64xf32, shared, #tf.layout<(8,64):(64,1)>, align = 128>
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @edge_within_a_piece(%in: memref<?xf32> {tf.align = 16}, %pairs: index) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %rows = tf.global %in : memref<?xf32> -> !rows
    %stage = tf.alloc_shared : !stage
    // expected-error @+1 {{a run-time valid extent is a multiple of 16 B, but this one is any multiple of 8 B}}
    tf.copy %rows to %stage via("tma") valid [8, %pairs * 2] : !rows, !stage
    gpu.return
  }
}

// -----

!row = !tf.tile<64xf32, global, #tf.layout<64:1>, align = 16>
!stage = !tf.tile<64xf32, shared, #tf.layout<64:1>, align = 16>
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  func.func private @wait() {
    tf.async_wait pending 0
    return
  }
  gpu.func @waits_elsewhere(%in: memref<64xf32> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %row = tf.global %in : memref<64xf32> -> !row
    %stage = tf.alloc_shared : !stage
    // expected-error @+1 {{each tf.async_commit and tf.async_wait must stand in a kernel}}
    tf.async_copy %row to %stage via("tma") : !row, !stage
    tf.async_commit
    func.call @wait() : () -> ()
    gpu.return
  }
}

// -----

!rows = !tf.tile<32768xf32, register, #tf.shard<(256,128):(128,1)>>
!columns = !tf.tile<32768xf32, register, #tf.shard<(256,128):(1,256)>>
gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  gpu.func @scratch_too_large() kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %tile = tf.alloc_shared : !tf.tile<16384xf32, shared, #tf.layout<16384:1>>
    %zeros = arith.constant dense<0.0> : vector<128xf32>
    %rows = tf.from_vector %zeros : vector<128xf32> -> !rows
    // expected-error @+2 {{needs 131072 B of shared memory of its own}}
    // expected-error @+1 {{failed to legalize}}
    %columns = tf.convert_layout %rows : !rows -> !columns
    gpu.return
  }
}
