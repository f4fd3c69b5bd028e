// Narrow accesses that lie side by side are volatile in the PTX, so that ptxas
// does not join them. A missing barrier between two such copies is still a race.
// RUN: tf-opt --tf-lower-to-nvvm=remarks=false %s | tf-translate --mlir-to-ptx | FileCheck %s --check-prefix=PTX
// RUN: not tf-run --device=cpu --verify %s 2>&1 | FileCheck %s
// RUN: sed 's|^ *// gpu.barrier|gpu.barrier|' %s > %t.mlir
// RUN: tf-run --device=cpu --verify %t.mlir

// PTX: st.volatile.shared.b32
// PTX: ld.volatile.shared.b32

!array = !tf.tile<256xi32, global, #tf.layout<256:1>, align = 256>
!stage = !tf.tile<256xi32, shared, #tf.layout<256:1>, align = 16>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @kernel(%a: memref<256xi32> {tf.align = 256}, %b: memref<256xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : memref<256xi32> -> !array
    %out = tf.global %b : memref<256xi32> -> !array
    %stage = tf.alloc_shared : !stage
    tf.copy %in to %stage via("cp.async.cg") : !array, !stage
    gpu.barrier
    tf.copy %out to %stage split(#tf.shard<(64,4):(4,1)>) via("ld-st") width(4) : !array, !stage
    // gpu.barrier
    // CHECK: error: race: no barrier separates
    tf.copy %stage to %in split(#tf.shard<((32,2),4):((8,4),1)>) via("ld-st") width(4) : !stage, !array
    gpu.return
  }
}
