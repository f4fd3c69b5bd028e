// A pipelined loop starts with tiles that are never used.

// RUN: tf-run --device=cpu %s --dump=arg0=%t.in --dump=arg1=%t.out
// RUN: cmp %t.in %t.out

!array = !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256>
!part = !tf.tile<256xf32, global, #tf.layout<256:1>, align = 256>
!values = !tf.tile<256xf32, register, #tf.shard<(64,4):(4,1)>>

gpu.module @kernels {
  gpu.func @pipelined(%in: memref<1024xf32> {tf.align = 256}, %out: memref<1024xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %source = tf.global %in : memref<1024xf32> -> !array
    %destination = tf.global %out : memref<1024xf32> -> !array
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %no_values = ub.poison : !values
    %nowhere = ub.poison : !part
    %last:2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%held = %no_values, %to = %nowhere) -> (!values, !part) {
      %started = arith.cmpi ne, %i, %c0 : index
      scf.if %started {
        tf.store %held to %to : !values, !part
      }
      %from = tf.window %source[%i] [256] : !array
      %next = tf.window %destination[%i] [256] : !array
      %loaded = tf.load %from : !part -> !values
      scf.yield %loaded, %next : !values, !part
    }
    tf.store %last#0 to %last#1 : !values, !part
    gpu.return
  }
}
