// RUN: split-file %s %t
// RUN: tf-run %t/rows.mlir --device=cpu --verify | FileCheck %s
// RUN: tf-opt %t/rows.mlir -o /dev/null --analyze-transfer-efficiency=report=json \
// RUN:   | FileCheck %s --check-prefix=REPORT
// RUN: tf-opt %t/invalid.mlir --split-input-file --verify-diagnostics --tf-assign-threads --analyze-transfer-efficiency

// 8 rows of 100 B have up to 6 spans and 20 B of ends each: 2 + 5 requests.
// CHECK: verified: 800 elements
// CHECK: global_load: 7 requests, [[#]] sectors
// REPORT: "kind": "exact"
// REPORT: "width_bytes": 16
// REPORT: "global_load"
// REPORT: "requests": 7

//--- rows.mlir
!rows = !tf.tile<8x100xi8, global, #tf.layout<3 o (8,100):(133,1)>, align = 256>
!stage = !tf.tile<8x100xi8, shared, #tf.layout<3 o (8,100):(101,1)>, align = 128>
gpu.module @m {
  gpu.func @rows(%a: memref<1034xi8> {tf.align = 256}, %b: memref<1034xi8> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %a : memref<1034xi8> -> !rows
    %to = tf.global %b : memref<1034xi8> -> !rows
    %stage = tf.alloc_shared : !stage
    tf.copy %from to %stage via("spans") {tf.prefetch = 128} : !rows, !stage
    gpu.barrier
    tf.copy %stage to %to via("spans") : !stage, !rows
    gpu.return
  }
}

//--- invalid.mlir
!rows = !tf.tile<8x100xi8, global, #tf.layout<(8,100):(133,1)>>
!stage = !tf.tile<8x100xi8, shared, #tf.layout<(8,100):(112,1)>>
gpu.module @m {
  gpu.func @disagree(%a: memref<?xi8>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %from = tf.global %a : memref<?xi8> -> !rows
    %stage = tf.alloc_shared : !stage
    // expected-error @+1 {{agree modulo 16 B, but the source moves by 133 B where the destination moves by 112 B}}
    tf.copy %from to %stage via("spans") : !rows, !stage
    gpu.return
  }
}

// -----

!line = !tf.tile<64xf32, global, #tf.layout<64:1>>
func.func @leaves_its_source(%a: memref<?xf32>) {
  %line = tf.global %a : memref<?xf32> -> !line
  // expected-error @+1 {{reaches elements 0 to 70, but its source has only 0 to 63}}
  %tile = tf.strided %line : !line -> !tf.tile<8x8xf32, global, #tf.layout<(8,8):(9,1)>>
  return
}

// -----

!line = !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>
func.func @promises_too_much(%a: memref<?xf32> {tf.align = 256}, %i: index) {
  %line = tf.global %a : memref<?xf32> -> !line
  // expected-error @+1 {{its base is only known to be aligned to 8 B}}
  %tile = tf.strided %line[%i * 2] : !line -> !tf.tile<8xf32, global, #tf.layout<8:1>, align = 16>
  return
}

// -----

!line = !tf.tile<64xf32, global, #tf.layout<64:1>>
func.func @prefetches_oddly(%a: memref<?xf32>, %b: memref<?xf32>) {
  %from = tf.global %a : memref<?xf32> -> !line
  %to = tf.global %b : memref<?xf32> -> !line
  // expected-error @+1 {{only as 64, 128 or 256}}
  tf.copy %from to %to {tf.prefetch = 100} : !line, !line
  return
}
