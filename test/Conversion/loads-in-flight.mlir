// RUN: tf-opt --tf-lower-to-nvvm %s | tf-translate --mlir-to-ptx | FileCheck %s --implicit-check-not=bar.warp.sync

!global = !tf.tile<2048xf32, global, #tf.layout<2048:1>, align = 256>
!shared = !tf.tile<2048xf32, shared, #tf.layout<2048:1>, align = 1024>
!held = !tf.tile<2048xf32, register, #tf.shard<(128,(4,4)):(4,(1,512))>>

// Only the last copy holds its stores back, so that ptxas may still issue its
// loads together with the first one's.
// CHECK-COUNT-4: ld.global.v4.b32
// CHECK-COUNT-4: st.shared.v4.b32
// CHECK-COUNT-4: ld.global.v4.b32
// CHECK-NOT:     st.shared
// CHECK:         bar.warp.sync -1
// CHECK-COUNT-4: st.shared.v4.b32
// CHECK:         bar.sync
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @swap(%a: memref<2048xf32> {tf.align = 256}, %b: memref<2048xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %first = tf.global %a : memref<2048xf32> -> !global
    %second = tf.global %b : memref<2048xf32> -> !global
    %first_stage = tf.alloc_shared : !shared
    %second_stage = tf.alloc_shared : !shared
    tf.copy %first to %first_stage : !global, !shared
    tf.copy %second to %second_stage : !global, !shared
    gpu.barrier
    tf.copy %first_stage to %second : !shared, !global
    tf.copy %second_stage to %first : !shared, !global
    gpu.return
  }

  // CHECK-LABEL:   .entry through_registers
  // CHECK-COUNT-4: ld.global.v4.b32
  // CHECK:         bar.warp.sync -1
  // CHECK-COUNT-4: st.shared.v4.b32
  gpu.func @through_registers(%a: memref<2048xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %tile = tf.global %a : memref<2048xf32> -> !global
    %stage = tf.alloc_shared : !shared
    %values = tf.load %tile : !global -> !held
    tf.store %values to %stage via("ld-st") : !held, !shared
    gpu.barrier
    tf.copy %stage to %tile : !shared, !global
    gpu.return
  }
}
