// Upstream ops for which LLVM chooses rare instructions run on the CPU.
// RUN: tf-run --device=cpu --verify --target=sm_90 %s | FileCheck %s
// RUN: tf-run --device=cpu --verify --target=sm_120 %s | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: packed_integers on
  // CHECK-NEXT: verified
  gpu.func @packed_integers(%a: memref<64xi16> {tf.align = 4}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %two = arith.constant 2 : index
    %three = arith.constant dense<3> : vector<2xi16>
    %thread = gpu.thread_id x
    %at = arith.muli %thread, %two : index
    %x = vector.load %a[%at] {alignment = 4} : memref<64xi16>, vector<2xi16>
    %sum = arith.addi %x, %three : vector<2xi16>
    %least = arith.minsi %sum, %three : vector<2xi16>
    %most = arith.maxui %least, %x : vector<2xi16>
    vector.store %most, %a[%at] {alignment = 4} : memref<64xi16>, vector<2xi16>
    gpu.return
  }

  // CHECK-LABEL: mixed_floats on
  // CHECK-NEXT: verified
  gpu.func @mixed_floats(%a: memref<32xf16>, %b: memref<32xf32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %thread = gpu.thread_id x
    %half = memref.load %a[%thread] : memref<32xf16>
    %x = arith.extf %half : f16 to f32
    %y = memref.load %b[%thread] : memref<32xf32>
    %sum = arith.addf %x, %y : f32
    %larger = arith.maxnumf %sum, %y : f32
    %largest = arith.maxnumf %larger, %x : f32
    gpu.printf "%f\n", %largest : f32
    memref.store %largest, %b[%thread] : memref<32xf32>
    gpu.return
  }

  // A byte's atomic is a loop that swaps a whole word.
  // CHECK-LABEL: byte_counters on
  // CHECK-NEXT: verified
  // CHECK: global_atomic: {{[0-9]+}} requests, not costed
  gpu.func @byte_counters(%counts: memref<8xi8>) kernel
      attributes {known_block_size = array<i32: 40, 1, 1>, known_grid_size = array<i32: 3, 1, 1>} {
    %one = arith.constant 1 : i8
    %eight = arith.constant 8 : index
    %thread = gpu.thread_id x
    %bin = arith.remui %thread, %eight : index
    %old = memref.generic_atomic_rmw %counts[%bin] : memref<8xi8> {
    ^bb0(%count: i8):
      %more = arith.addi %count, %one : i8
      memref.atomic_yield %more : i8
    }
    gpu.return
  }

  // CHECK-LABEL: fragments on
  // CHECK-NEXT: verified
  // CHECK-NEXT: wmma_load: 3 requests, not costed
  // CHECK-NEXT: wmma_store: 1 requests, not costed
  gpu.func @fragments(%a: memref<16x16xf16> {tf.align = 32}, %c: memref<16x16xf32> {tf.align = 32}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %0 = arith.constant 0 : index
    %left = gpu.subgroup_mma_load_matrix %a[%0, %0] {leadDimension = 16 : index}
        : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    %right = gpu.subgroup_mma_load_matrix %a[%0, %0] {leadDimension = 16 : index}
        : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
    %addend = gpu.subgroup_mma_load_matrix %c[%0, %0] {leadDimension = 16 : index}
        : memref<16x16xf32> -> !gpu.mma_matrix<16x16xf32, "COp">
    %sum = gpu.subgroup_mma_compute %left, %right, %addend
        : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %sum, %c[%0, %0] {leadDimension = 16 : index}
        : !gpu.mma_matrix<16x16xf32, "COp">, memref<16x16xf32>
    gpu.return
  }
}
