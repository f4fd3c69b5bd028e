// Squares 2,097,152 floats, 8 consecutive ones in each thread.
//
// Loads and stores alike are 16 B wide. Yet a request half fills its sectors,
// since neighbouring lanes are 32 B apart.

!array = !tf.tile<2097152xf32, global, #tf.layout<2097152:1>, align = 256>
!part = !tf.tile<2048xf32, global, #tf.layout<2048:1>, align = 256>
!values = !tf.tile<2048xf32, register, #tf.shard<(256,8):(8,1)>>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @square(
      %in_buffer: memref<2097152xf32> {tf.align = 256, tf.name = "in"},
      %out_buffer: memref<2097152xf32> {tf.align = 256, tf.name = "out"}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>,
                  known_grid_size = array<i32: 1024, 1, 1>} {
    %in = tf.global %in_buffer : memref<2097152xf32> -> !array
    %out = tf.global %out_buffer : memref<2097152xf32> -> !array
    %block = gpu.block_id x
    %from = tf.window %in[%block] [2048] : !array
    %to = tf.window %out[%block] [2048] : !array

    %values = tf.load %from : !part -> !values
    %x = tf.to_vector %values : !values -> vector<8xf32>
    %y = arith.mulf %x, %x : vector<8xf32>
    %squares = tf.from_vector %y : vector<8xf32> -> !values
    tf.store %squares to %to : !values, !part
    gpu.return
  }
}
