// REQUIRES: gpu
// A GPU checks no bounds, so --verify puts guard bytes around each buffer.
// RUN: not tf-run --device=gpu --verify %s 2>&1 | FileCheck %s --implicit-check-not=verified
// CHECK: error: the kernel wrote outside 'arg0', at byte 12{{[4-7]}} of its 124

gpu.module @kernels [#nvvm.target<chip = "sm_75">] {
  gpu.func @overrun(%a: memref<31xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %thread = gpu.thread_id x
    %value = arith.index_cast %thread : index to i32
    memref.store %value, %a[%thread] : memref<31xi32>
    gpu.return
  }
}
