// ptxas 13.0 miscompiles a 16-bit min whose result is compared, so none is left.

// RUN: tf-opt %s --tf-lower-to-nvvm | tf-translate --mlir-to-ptx \
// RUN:   | FileCheck %s --implicit-check-not='{{(min|max)\.[us]16}}'
// CHECK-DAG: min.u32
// CHECK-DAG: max.s32

// RUN: tf-run %s --device=cpu --arg=arg1=-5 --dump=arg0=%t
// RUN: od -An -td2 %t | FileCheck %s --check-prefix=VALUES
// VALUES: 37 -3

gpu.module @kernels {
  gpu.func @clamp(%out: memref<2xi16>, %x: i16) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>,
                  known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %high = arith.constant 37 : i16
    %low = arith.constant -3 : i16
    %least = arith.minui %x, %high : i16
    %greatest = arith.maxsi %x, %low : i16
    memref.store %least, %out[%c0] : memref<2xi16>
    memref.store %greatest, %out[%c1] : memref<2xi16>
    gpu.return
  }
}
