gpu.module @kernels {
  gpu.func @serial(%in: memref<4096xf32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    affine.for %i = 0 to 4096 step 1 {
      %value = memref.load %in[%i] : memref<4096xf32>
    }
    gpu.return
  }
}
