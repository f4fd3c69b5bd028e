// RUN: tf-opt %s --analyze-transfer-efficiency --tf-assign-threads -o %t && FileCheck %s < %t
// RUN: tf-opt %t --tf-assign-threads | diff %t -
// RUN: tf-opt %t --analyze-transfer-efficiency | FileCheck %s --check-prefix=AFTER

!tile = !tf.tile<64x64xf16, global, #tf.layout<(64,64):(4096,1)>, align = 128>
!stage = !tf.tile<64x64xf16, shared, #tf.layout<(64,64):(64,1)>, align = 128>

func.func @open(%tile: !tile, %stage: !stage) attributes {gpu.known_block_size = array<i32: 32, 4, 1>} {
  // The bound is stale once there is a split.
  // CHECK: tf.copy %arg0 to %arg1 split(#tf.shard<{{[^>]*}}>) : !tf.tile
  // AFTER: tf.copy {{.*}}<kind = exact, width = 16, utilization = 1,
  tf.copy %tile to %stage : !tile, !stage
  // CHECK-NEXT: tf.async_copy %arg0 to %arg1 split(#tf.shard<{{[^>]*}}>) width(8) : !tf.tile
  // AFTER-NEXT: tf.async_copy {{.*}}<kind = exact, width = 8, utilization = 1,
  tf.async_copy %tile to %stage width(8) : !tile, !stage
  // A written split stays, however poor.
  // CHECK-NEXT: tf.copy %arg1 to %arg0 split(#tf.shard<(64,64):(1,64)>) {tf.efficiency
  tf.copy %stage to %tile split(#tf.shard<(64,64):(1,64)>) : !stage, !tile
  return
}

func.func @launch(%tile: !tile) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %j, %k) in (%bx = %c64, %by = %c1, %bz = %c1) {
    %stage = tf.alloc_shared : !stage
    // CHECK: tf.copy %arg0 to %0 split(
    tf.copy %tile to %stage : !tile, !stage
    gpu.terminator
  }
  return
}
