// A wrong kernel exits with 2, and the kernels after it still run.
// RUN: sh -c 'tf-run --device=cpu --verify --format=json %s; test $? = 2' > %t.json 2> %t.errors
// RUN: FileCheck %s < %t.errors
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON: "error":{{.*}}"kernel":"no_barrier","ok":false
// JSON: "error":{{.*}}"kernel":"past_the_end","ok":false
// JSON: "kernel":"right","ok":true

!array = !tf.tile<128xi32, global, #tf.layout<128:1>, align = 256>
!half = !tf.tile<64xi32, global, #tf.layout<64:1>, align = 256>
!stage = !tf.tile<128xi32, shared, #tf.layout<128:1>, align = 16>
!values = !tf.tile<128xi32, register, #tf.shard<(64,2):(1,64)>>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @no_barrier(%a: memref<128xi32> {tf.align = 256}, %b: memref<128xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : memref<128xi32> -> !array
    %out = tf.global %b : memref<128xi32> -> !array
    %stage = tf.alloc_shared : !stage
    tf.copy %in to %stage split(#tf.shard<(64,2):(2,1)>) : !array, !stage
    // CHECK: faults.mlir:[[#@LINE+1]]:{{[0-9]+}}: error:
    tf.copy %stage to %out split(#tf.shard<(64,2):(1,64)>) : !stage, !array
    gpu.return
  }

  gpu.func @past_the_end(%a: memref<128xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 3, 1, 1>} {
    %in = tf.global %a : memref<128xi32> -> !array
    %block = gpu.block_id x
    %part = tf.window %in[%block] [64] : !array
    // CHECK: faults.mlir:[[#@LINE+1]]:{{[0-9]+}}: error: the copy reaches element 128 of its source buffer, which has 128
    tf.copy %part to %part : !half, !half
    gpu.return
  }

  gpu.func @right(%a: memref<128xi32> {tf.align = 256}, %b: memref<128xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : memref<128xi32> -> !array
    %out = tf.global %b : memref<128xi32> -> !array
    %values = tf.load %in : !array -> !values
    tf.store %values to %out : !values, !array
    gpu.return
  }
}
