gpu.module @kernels {
  gpu.func @rows(%out: memref<1024xf32> {tf.align = 256}, %value: f32) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %thread = gpu.thread_id x
    memref.store %value, %out[%thread] : memref<1024xf32>
    gpu.return
  }
}
func.func @column(%out: memref<32x32xf32>, %value: f32) {
  %thread = gpu.thread_id x
  %c0 = arith.constant 0 : index
  memref.store %value, %out[%thread, %c0] : memref<32x32xf32>
  return
}
