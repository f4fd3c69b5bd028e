// RUN: tf-opt %s --split-input-file --verify-diagnostics --tf-plan-copies | FileCheck %s

// A transpose gets a launch shape, and one of its sides a stage.
// CHECK-LABEL: @transpose
// CHECK-SAME: known_block_size
// CHECK-SAME: known_grid_size
// CHECK: tf.alloc_shared
// CHECK: tf.strided
// CHECK: gpu.barrier
!matrix = !tf.tile<4096x8192xf32, global, #tf.layout<(4096,8192):(8192,1)>, align = 256>
!result = !tf.tile<8192x4096xf32, global, #tf.layout<(8192,4096):(4096,1)>, align = 256>
!turned = !tf.tile<8192x4096xf32, global, #tf.layout<(8192,4096):(1,8192)>, align = 256>
gpu.module @m {
  gpu.func @transpose(%a: memref<?xf32> {tf.align = 256}, %b: memref<?xf32> {tf.align = 256}) kernel {
    %matrix = tf.global %a : memref<?xf32> -> !matrix
    %result = tf.global %b : memref<?xf32> -> !result
    %turned = tf.permute %matrix [1, 0] : !matrix
    tf.copy %turned to %result : !turned, !result
    gpu.return
  }
}

// -----

// A kernel that states its threads keeps its copy.
// CHECK-LABEL: @stated
// CHECK-NOT: tf.strided
// CHECK: tf.copy
!line = !tf.tile<1024xf32, global, #tf.layout<1024:1>>
gpu.module @m {
  gpu.func @stated(%a: memref<?xf32>, %b: memref<?xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %from = tf.global %a : memref<?xf32> -> !line
    %to = tf.global %b : memref<?xf32> -> !line
    tf.copy %from to %to : !line, !line
    gpu.return
  }
}

// -----

// CHECK-LABEL: @two_halves
// CHECK: tf.store
!line = !tf.tile<1024xf32, global, #tf.layout<1024:1>>
gpu.module @m {
  gpu.func @two_halves(%a: memref<2048xf32>) kernel {
    %from = tf.global %a : memref<2048xf32> -> !line
    %to = tf.global %a[1024] : memref<2048xf32> -> !line
    tf.copy %from to %to : !line, !line
    gpu.return
  }
}

// -----

!line = !tf.tile<1024xf32, global, #tf.layout<1024:1>>
gpu.module @m {
  gpu.func @overlap(%a: memref<2048xf32>) kernel {
    %from = tf.global %a : memref<2048xf32> -> !line
    %to = tf.global %a[1023] : memref<2048xf32> -> !line
    // expected-error @+1 {{overlap: they span elements 0 to 1023, and 1023 to 2046, of one buffer}}
    tf.copy %from to %to : !line, !line
    gpu.return
  }
}

// -----

!line = !tf.tile<1024xf32, global, #tf.layout<1024:1>>
gpu.module @m {
  gpu.func @may_overlap(%a: memref<?xf32>, %i: index) kernel {
    %from = tf.global %a : memref<?xf32> -> !line
    %to = tf.global %a[%i] : memref<?xf32> -> !line
    // expected-error @+1 {{may overlap}}
    tf.copy %from to %to : !line, !line
    gpu.return
  }
}

// -----

!line = !tf.tile<1024xf32, global, #tf.layout<1024:1>>
!loose = !tf.tile<1024xf32, global, #tf.layout<1024:?>>
gpu.module @m {
  gpu.func @run_time_stride(%a: memref<?xf32>, %b: memref<?xf32>, %stride: index) kernel {
    %from = tf.global %a (%stride) : memref<?xf32> -> !loose
    %to = tf.global %b : memref<?xf32> -> !line
    // expected-error @+1 {{the source must be static and have no swizzle, but is 1024:?}}
    tf.copy %from to %to : !loose, !line
    gpu.return
  }
}
