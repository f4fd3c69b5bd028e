gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @scalar(%factors: memref<64xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %block = gpu.block_id x
    %factor = memref.load %factors[%block] : memref<64xf32>
    gpu.return
  }
}
