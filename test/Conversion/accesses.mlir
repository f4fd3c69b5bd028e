// RUN: split-file %s %t
// DEFINE: %{ptx} = tf-translate --mlir-to-ptx
// RUN: tf-opt --tf-lower-to-nvvm %t/tail.mlir | %{ptx} | FileCheck %s --check-prefix=TAIL
// RUN: tf-opt --tf-lower-to-nvvm %t/check.mlir | %{ptx} | FileCheck %s --check-prefix=PICK
// RUN: tf-opt --tf-lower-to-nvvm %t/far.mlir | %{ptx} | FileCheck %s --check-prefix=FAR
// RUN: tf-opt --tf-lower-to-nvvm %t/apart.mlir | %{ptx} | FileCheck %s --check-prefix=APART
// RUN: not tf-opt --convert-tf-to-nvvm %t/far.mlir 2>&1 | FileCheck %s --check-prefix=OPEN

// TAIL:     st.global.v4.b32
// TAIL:     st.global.v2.b32
// TAIL:     st.global.b32
// TAIL-NOT: st.global

// One check of the base and the stride picks between the two paths.
// PICK-DAG: ld.global.v4.b32
// PICK-DAG: ld.global.b32

// The second row lies 2^33 bytes on.
// FAR: {{(mul.wide|shl.b64|mad.wide|mul.lo.s64)}}
// FAR: ld.global.v4.b32

// APART-COUNT-4: st.volatile.shared.b32

// OPEN: error: 'tf.copy' op has an open split; write one, or run --tf-assign-threads

//--- tail.mlir
!rows = !tf.tile<7x32xf32, global, #tf.layout<(7,32):(1,8)>, align = 16>
!values = !tf.tile<7x32xf32, register, #tf.shard<(32,7):(7,1)>>
gpu.module @kernels {
  gpu.func @tail(%out: memref<256xf32> {tf.align = 16}, %x: f32) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %to = tf.global %out : memref<256xf32> -> !rows
    %vector = vector.broadcast %x : f32 to vector<7xf32>
    %values = tf.from_vector %vector : vector<7xf32> -> !values
    tf.store %values to %to : !values, !rows
    gpu.return
  }
}

//--- check.mlir
!loose = !tf.tile<128xf32, global, #tf.layout<128:?>>
!dense = !tf.tile<128xf32, global, #tf.layout<128:1>, align = 16>
gpu.module @kernels {
  gpu.func @check(%in: memref<?xf32>, %out: memref<128xf32> {tf.align = 16},
                  %stride: index) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %from = tf.global %in (%stride) : memref<?xf32> -> !loose
    %to = tf.global %out : memref<128xf32> -> !dense
    tf.copy %from to %to : !loose, !dense
    gpu.return
  }
}

//--- far.mlir
!far = !tf.tile<2x64xf32, global, #tf.layout<(2,64):(2147483648,1)>, align = 16>
!near = !tf.tile<2x64xf32, global, #tf.layout<(2,64):(64,1)>, align = 16>
gpu.module @kernels {
  gpu.func @far(%in: memref<?xf32> {tf.align = 16},
                %out: memref<128xf32> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %from = tf.global %in : memref<?xf32> -> !far
    %to = tf.global %out : memref<128xf32> -> !near
    tf.copy %from to %to : !far, !near
    gpu.return
  }
}

//--- apart.mlir
!dense = !tf.tile<128xf32, global, #tf.layout<128:1>, align = 16>
!stage = !tf.tile<128xf32, shared, #tf.layout<128:1>, align = 16>
gpu.module @kernels {
  gpu.func @apart(%in: memref<128xf32> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %from = tf.global %in : memref<128xf32> -> !dense
    %stage = tf.alloc_shared : !stage
    tf.copy %from to %stage split(#tf.shard<(32,4):(4,1)>) width(4) : !dense, !stage
    gpu.return
  }
}
