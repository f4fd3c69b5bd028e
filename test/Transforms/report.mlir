// RUN: tf-opt %s -o /dev/null --analyze-transfer-efficiency='report=json report-file=%t.json'
// RUN: FileCheck %s < %t.json

!line = !tf.tile<128xf32, global, #tf.layout<128:1>, align = 256>
!stage = !tf.tile<128xf16, shared, #tf.layout<128:1>, align = 256>
!values = !tf.tile<128xf32, register, #tf.shard<(32,4):(4,1)>>

// CHECK: "target": "sm_86"
gpu.module @kernels [#nvvm.target<chip = "sm_86">] {
  gpu.func @nested(%in: memref<128xf32> {tf.align = 256, tf.name = "in"}, %out: memref<128xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 7, 11, 1>} {
    %from = tf.global %in : memref<128xf32> -> !line
    %to = tf.global %out : memref<128xf32> -> !line
    %first = tf.alloc_shared name("first") : !stage
    %second = tf.alloc_shared : !stage
    %view = tf.permute %second [0] : !stage
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c5 = arith.constant 5 : index
    scf.for %i = %c0 to %c5 step %c2 {
      affine.for %j = 0 to 10 {
        // CHECK: "location": "{{.*}}report.mlir:[[# @LINE + 5]]:19"
        // CHECK-DAG: "nested"
        // CHECK-DAG: "fetch"
        // CHECK-DAG: "in"
        // CHECK-DAG: "128 f32, global to register"
        %values = tf.load %from name("fetch") : !line -> !values
      }
    }
    // CHECK: "location": "{{.*}}report.mlir:[[# @LINE + 4]]:5"
    // CHECK-DAG: "shared1"
    // CHECK-DAG: "arg1"
    // CHECK-DAG: "128 f16 to f32, shared to global"
    tf.copy %view to %to split(#tf.shard<(32,4):(4,1)>) : !stage, !line
    gpu.return
  }
}

// One request, for 3 * 10 trips of 7 * 11 blocks.
// CHECK: "launch_totals"
// CHECK: "global_load"
// CHECK: "requests": 2310
