// RUN: tf-opt %s -o %t.text && FileCheck %s < %t.text
// RUN: tf-opt %t.text | diff %t.text -
// RUN: tf-opt %s --mlir-print-op-generic | tf-opt | diff %t.text -
// RUN: tf-opt %s --emit-bytecode | tf-opt | diff %t.text -

// CHECK-LABEL: @types
// CHECK-SAME: !tf.tile<?x64xf32, global, #tf.layout<(?,64):(?{div=4},1)>, align = 16>
// CHECK-SAME: !tf.tile<8x64xbf16, shared, #tf.layout<Sw<3,3,3> o (8,64):(64,1)>, align = 1024>
// CHECK-SAME: !tf.tile<4x4xui4, shared, #tf.layout<Xor<4,9,1,2> o (4,4):(1,4)>>
// CHECK-SAME: !tf.tile<32x16xf8E4M3FN, register, #tf.shard<(32,4):(4,1) tiler (16,8)>>
// CHECK-SAME: !tf.tile<1024xf4E2M1FN, register, #tf.shard<{{.*}}(4,{{.*}}>>
func.func private @types(
    !tf.tile<?x64xf32, global, #tf.layout<(?,64):(?{div=4},1)>, align = 16>,
    !tf.tile<8x64xbf16, shared, #tf.layout<Sw<3,3,3> o _0 o (_8, _64) : (_64, _1)>, align = 1024>,
    !tf.tile<4x4xui4, shared, #tf.layout<Xor<4,9,1,2> o (4,4):(1,4)>, align = 1>,
    !tf.tile<32x16xf8E4M3FN, register, #tf.shard<(32,4):(4,1) tiler (16,8)>>,
    !tf.tile<1024xf4E2M1FN, register, #tf.shard<mesh(lane=32,warp=8) (4,32,8) [split(1),split(2)]>>)

// CHECK-LABEL: @figures
// CHECK-SAME: #tf.efficiency<kind = bound, cause = "run-time value", width = 16, utilization = 0.6667, load_sectors = 20, contiguous_and_conflict_free = false, worst = <kind = guarantee, width = 2, utilization = 0.9999>>
func.func private @figures() attributes {tf.efficiency = #tf.efficiency<
    kind = bound, cause = "run-time value", width = 16, utilization = 0.66666, load_sectors = 20.0,
    contiguous_and_conflict_free = false, worst = <kind = guarantee, width = 2, utilization = 0.999999>>}

!matrix = !tf.tile<?x64xui8, global, #tf.layout<(?,64):(?{div=16},1)>, align = 16>
!tile = !tf.tile<32x64xui8, global, #tf.layout<(32,64):(?{div=16},1)>, align = 16>
!stage = !tf.tile<32x64xui8, shared, #tf.layout<(32,64):(80,1)>, align = 16>
!wide = !tf.tile<32x64xui16, register, #tf.shard<(32,64):(1,32)>>

gpu.module @kernels {
  // CHECK-LABEL: @ops
  gpu.func @ops(%buffer: memref<?xi8> {tf.align = 256}, %i: index, %rows: index, %pitch: index) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    // CHECK: tf.global %arg0[%arg1 * 64 + 16] (%arg2, %arg3) : memref<?xi8> ->
    %matrix = tf.global %buffer[%i * 64 + 16] (%rows, %pitch) : memref<?xi8> -> !matrix
    // CHECK: tf.global %arg0[3] : memref<?xi8> ->
    %odd = tf.global %buffer[3] : memref<?xi8> -> !tf.tile<8xi8, global, #tf.layout<8:1>>
    // CHECK: tf.alloc_shared name("stage") :
    %stage = tf.alloc_shared name("stage") : !stage
    // CHECK: tf.window %0[%arg1 * 32, 0] [32, 64] {note} :
    %tile = tf.window %matrix[%i, 0] [32, 64] {note} : !matrix
    // CHECK: tf.window %0[0, 3] [?, 1] drop [1] :
    %column = tf.window %matrix[0, 3] [?, 1] drop [1] : !matrix
    // CHECK: tf.permute %2 [1, 0] :
    %permuted = tf.permute %stage [1, 0] : !stage
    // CHECK: tf.reshape %2 [32, 4, 16] row_major :
    %reshaped = tf.reshape %stage [32, 4, 16] row_major : !stage
    // CHECK: tf.broadcast %2 [2, 32, 64] :
    %repeated = tf.broadcast %stage [2, 32, 64] : !stage
    // CHECK: tf.copy %3 to %2 split(#tf.shard<(32,64):(1,32)>) via("ld-st") width(8) valid [30, 64] name("all") :
    tf.copy %tile to %stage name("all") valid [30, 64] width(8) via("ld-st")
        split(#tf.shard<(32,64):(1,32)>) : !tile, !stage
    // CHECK: tf.async_copy %3 to %2 via("cp.async.cg") :
    tf.async_copy %tile to %stage via("cp.async.cg") : !tile, !stage
    // CHECK: tf.async_commit
    tf.async_commit
    // CHECK: tf.async_wait pending 1
    tf.async_wait pending 1
    // CHECK: tf.load %2 width(4) :
    %loaded = tf.load %stage width(4) : !stage -> !wide
    // CHECK: scf.for {{.*}} -> (!tf.tile<32x64xui16, register
    %last = scf.for %k = %i to %rows step %pitch iter_args(%carried = %loaded) -> !wide {
      // CHECK: tf.to_vector {{.*}} -> vector<64xi16>
      %x = tf.to_vector %carried : !wide -> vector<64xi16>
      %y = arith.addi %x, %x : vector<64xi16>
      // CHECK: tf.from_vector {{.*}} : vector<64xi16> ->
      %next = tf.from_vector %y : vector<64xi16> -> !wide
      scf.yield %next : !wide
    }
    // CHECK: tf.store %{{.*}} to %3 :
    tf.store %last to %tile : !wide, !tile
    gpu.return
  }
}
