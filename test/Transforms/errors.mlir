// RUN: tf-opt %s --split-input-file --verify-diagnostics --analyze-transfer-efficiency
// RUN: tf-opt %s --split-input-file --verify-diagnostics --tf-assign-threads

// expected-error @below {{unknown target 'sm_61'}}
gpu.module @kernels [#nvvm.target<chip = "sm_61">] {
}

// -----

!line = !tf.tile<256xf32, global, #tf.layout<256:1>>
// expected-error @below {{the module has the targets sm_80, sm_90; pick one with target=}}
gpu.module @kernels [#nvvm.target<chip = "sm_80">, #nvvm.target<chip = "sm_90">] {
  gpu.func @both(%line: !line) kernel {
    tf.copy %line to %line : !line, !line
    gpu.return
  }
}

// -----

!line = !tf.tile<256xf32, global, #tf.layout<256:1>>
func.func @no_threads(%line: !line) {
  // expected-error @below {{has an open split, so its kernel must state its threads}}
  tf.copy %line to %line : !line, !line
  return
}

// -----

!line = !tf.tile<256xf32, global, #tf.layout<256:1>, align = 16>
!stage = !tf.tile<256xf32, shared, #tf.layout<256:1>, align = 16>
gpu.module @kernels [#nvvm.target<chip = "sm_75">] {
  gpu.func @illegal_pin(%line: !line, %stage: !stage) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    // expected-error @below {{sm_75}}
    tf.async_copy %line to %stage via("cp.async.cg") : !line, !stage
    // expected-error @below {{sm_75}}
    tf.async_copy %line to %stage via("cp.async.cg") : !line, !stage
    gpu.return
  }
}

// -----

// The verifier knew no target to hold this to.
!stage = !tf.tile<65536xf32, shared, #tf.layout<65536:1>>
// expected-error @below {{the kernel needs 262144 B of shared memory, but a block has at most 232448 B on sm_90}}
func.func @too_large() {
  %stage = tf.alloc_shared : !stage
  tf.copy %stage to %stage : !stage, !stage
  return
}

// -----

!line = !tf.tile<256xf32, global, #tf.layout<256:1>, align = 256>
!part = !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>
gpu.module @kernels {
  gpu.func @per_thread(%in: memref<256xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %line = tf.global %in : memref<256xf32> -> !line
    %thread = gpu.thread_id x
    %c16 = arith.constant 16 : index
    %index = arith.divui %thread, %c16 : index
    // expected-error @below {{depends on the thread's id, but all threads of a block make a copy together}}
    %from = tf.window %line[%index] [64] : !line
    %stage = tf.alloc_shared : !tf.tile<64xf32, shared, #tf.layout<64:1>>
    tf.copy %from to %stage : !part, !tf.tile<64xf32, shared, #tf.layout<64:1>>
    gpu.return
  }
}

// -----

!stage = !tf.tile<128xf32, shared, #tf.layout<128:1>>
gpu.module @kernels {
  // expected-error @below {{block (1,1,128) is not between (1,1,1) and (1024,1024,64)}}
  gpu.func @deep_block() kernel attributes {known_block_size = array<i32: 1, 1, 128>} {
    %stage = tf.alloc_shared : !stage
    tf.copy %stage to %stage : !stage, !stage
    gpu.return
  }
}

// -----

!stage = !tf.tile<128xf32, shared, #tf.layout<128:1>>
gpu.module @kernels {
  // expected-error @below {{grid (1,65536,1) is not between (1,1,1) and (2147483647,65535,65535)}}
  gpu.func @tall_grid() kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 65536, 1>} {
    %stage = tf.alloc_shared : !stage
    tf.copy %stage to %stage : !stage, !stage
    gpu.return
  }
}
