// RUN: split-file %s %t
// RUN: tf-run %t/transpose.mlir --device=cpu --verify | FileCheck %s
// RUN: tf-opt %t/transpose.mlir -o /dev/null --analyze-transfer-efficiency=report=json \
// RUN:   | FileCheck %s --check-prefix=REPORT
// RUN: not tf-run %t/beyond.mlir --device=cpu 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: tf-explain --dtype=u8 --src='global 1 o 512:1' --dst='register (32,16):(16,1)' --via=shifted \
// RUN:   --emit=mlir | tf-run --device=cpu --verify
// RUN: tf-explain --dtype=f64 --src='global 1 o 64:1' --dst='register (32,2):(2,1)' --via=shifted \
// RUN:   --emit=ptx | FileCheck %s --check-prefix=WHOLE
// RUN: tf-opt %t/invalid.mlir --split-input-file --verify-diagnostics --analyze-transfer-efficiency

// Two warps load 4 vectors a lane, each as two requests.
// CHECK: verified: 4096 elements
// CHECK: global_load: 16 requests
// REPORT: "kind": "exact"
// REPORT: "width_bytes": 16
// REPORT: "global_load"
// REPORT: "requests": 16
// REPORT: each span is shifted out of two shared loads

// With the second load's third word unused, ptxas would halve that load.
// WHOLE: ld.global.v4.b32
// WHOLE: ld.global.v4.b32 {%r{{[0-9]+}}, %r{{[0-9]+}}, [[THIRD:%r[0-9]+]],
// WHOLE: selp.b32 {{.*}}[[THIRD]],

// BEYOND: error: out-of-bounds read of 16 B at byte 512

//--- transpose.mlir
!rows = !tf.tile<64x64xi8, global, #tf.layout<3 o (64,64):(77,1)>, align = 256>
!corners = !tf.tile<64x64xi8, register, #tf.shard<((4,16),(4,16)):((1024,4),(1,64))>>
!stage = !tf.tile<64x64xi8, shared, #tf.layout<(64,64):(1,64)>, align = 128>
!columns = !tf.tile<64x64xi8, global, #tf.layout<5 o (64,64):(1,71)>, align = 256>
gpu.module @m {
  gpu.func @transpose(%a: memref<4928xi8> {tf.align = 256}, %b: memref<4542xi8> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %a : memref<4928xi8> -> !rows
    %to = tf.global %b : memref<4542xi8> -> !columns
    %stage = tf.alloc_shared : !stage
    %values = tf.load %from via("shifted") : !rows -> !corners
    tf.store %values to %stage : !corners, !stage
    gpu.barrier
    tf.copy %stage to %to via("spans") : !stage, !columns
    gpu.return
  }
}

//--- beyond.mlir
!from = !tf.tile<512xi8, global, #tf.layout<1 o 512:1>, align = 256>
!to = !tf.tile<512xi8, global, #tf.layout<512:1>, align = 256>
!held = !tf.tile<512xi8, register, #tf.shard<(32,16):(16,1)>>
gpu.module @m {
  gpu.func @beyond(%a: memref<513xi8> {tf.align = 256}, %b: memref<512xi8> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %a : memref<513xi8> -> !from
    %to = tf.global %b : memref<512xi8> -> !to
    %values = tf.load %from via("shifted") : !from -> !held
    tf.store %values to %to : !held, !to
    gpu.return
  }
}

//--- invalid.mlir
!line = !tf.tile<512xi8, global, #tf.layout<1 o 512:1>>
!held = !tf.tile<512xi8, register, #tf.shard<(32,16):(16,1)>>
gpu.module @m {
  gpu.func @masked(%a: memref<?xi8>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %from = tf.global %a : memref<?xi8> -> !line
    // expected-error @+1 {{a shifted load cannot be masked}}
    %values = tf.load %from via("shifted") valid [500] : !line -> !held
    gpu.return
  }
}

// -----

!line = !tf.tile<64xi8, global, #tf.layout<1 o 64:1>>
!held = !tf.tile<64xi8, register, #tf.shard<(32,2):(2,1)>>
gpu.module @m {
  gpu.func @narrow(%a: memref<?xi8>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %from = tf.global %a : memref<?xi8> -> !line
    // expected-error @+1 {{a misaligned piece of only 2 B}}
    %values = tf.load %from via("shifted") : !line -> !held
    gpu.return
  }
}

// -----

!line = !tf.tile<512xi8, global, #tf.layout<1 o 512:1>>
!held = !tf.tile<512xi8, register, #tf.shard<(32,16):(16,1)>>
gpu.module @m {
  gpu.func @stores(%a: memref<?xi8>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %line = tf.global %a : memref<?xi8> -> !line
    %values = tf.load %line : !line -> !held
    // expected-error @+1 {{a shifted load goes from global memory to registers}}
    tf.store %values to %line via("shifted") : !held, !line
    gpu.return
  }
}
