// What the report says of upstream's ops, where it has more than counts to say.
// RUN: tf-opt %s --analyze-transfer-efficiency='remarks=true' --verify-diagnostics --mlir-print-debuginfo \
// RUN:   | FileCheck %s --check-prefix=IR
// RUN: tf-opt %s --analyze-transfer-efficiency='report=json' -o /dev/null > %t.json
// RUN: FileCheck %s < %t.json
// RUN: tf-opt %s --analyze-transfer-efficiency='report=json' -o /dev/null --mlir-disable-threading | diff - %t.json
// RUN: tf-opt %s --analyze-transfer-efficiency='report=html' -o /dev/null | FileCheck %s --check-prefix=HTML
// HTML: <svg

!line = memref<4096xf32>
!shared = memref<1024xf32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @widths(%x: !line, %n: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %t = gpu.thread_id x
    %i = affine.apply affine_map<()[t] -> (t * 4)>()[%t]
    %aligned = memref.assume_alignment %x, 128 : !line
    // expected-remark @+1 {{only a missing alignment holds it back: its offsets allow 16 B a lane, but only 4 B is stated}}
    %0 = vector.load %x[%i] : !line, vector<4xf32>
    // IR: vector.load {{.*}}#tf.efficiency<kind = exact, width = 16, utilization = 1, load_sectors = 16>{{.*}} loc(#loc
    // expected-remark @+1 {{exact: 16 B a lane}}
    %1 = vector.load %aligned[%i] : !line, vector<4xf32>
    // CHECK: "the op does not state the alignment that its width needs
    // expected-remark @+1 {{at best: 16 B a lane, global load 16 sectors a request, 100% utilization; at worst: 16 B a lane, global load 17 sectors}}
    %2 = vector.load %x[%i] {alignment = 16} : !line, vector<4xf32>
    // CHECK: the buffer's alignment, which memref.assume_alignment can state
    // expected-remark @+1 {{exact: 4 B a lane, global load 1 sector a request}}
    %3 = vector.load %aligned[%n] : !line, vector<4xf32>
    // CHECK: its offsets are only known to be multiples of 4 B
    // expected-remark @+1 {{not costed: its lanes never all have the alignment that the op needs}}
    %4 = vector.load %aligned[%t] {alignment = 16} : !line, vector<4xf32>
    gpu.return
  }

  gpu.func @unknowns(%x: !line {tf.align = 128}, %rows: memref<64xindex> {llvm.align = 8}, %n: index)
      workgroup(%tile: !shared) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %c32 = arith.constant 32 : index
    %key = arith.remui %n, %c32 : index
    %swizzled = arith.xori %t, %key : index
    // expected-remark @+1 {{exact: 4 B a lane, shared load 1 wavefront a request}}
    %0 = memref.load %tile[%swizzled] : !shared
    %strided = arith.muli %t, %n : index
    // expected-remark @+1 {{at best: 4 B a lane, shared load 1 wavefront a request (ideal 1); at worst: 4 B a lane, shared load 32 wavefronts}}
    %1 = memref.load %tile[%strided] : !shared

    // Each warp loads its own row number.
    %warp = gpu.subgroup_id : index
    %lane = gpu.lane_id
    // expected-remark @+1 {{exact: 8 B a lane, global load 1 sector a request}}
    %row = memref.load %rows[%warp] : memref<64xindex>
    %i = affine.linearize_index [%row, %lane] by (32) : index
    // expected-remark @+1 {{exact: 4 B a lane, global load 4 sectors a request}}
    %2 = memref.load %x[%i] : !line

    // Data decides which lanes store.
    %positive = arith.cmpf ogt, %2, %0 : f32
    scf.if %positive {
      // expected-remark @+1 {{at worst: 4 B a lane, global store 4 sectors a request, 12.5% utilization}}
      memref.store %2, %x[%t] : !line
      // CHECK: which lanes a mask, a branch or a loop's end leaves out
    }
    gpu.return
  }

  gpu.func @beyond(%x: !line, %places: memref<64xi32>, %tiled: memref<8x8xf32, affine_map<(i, j) -> (j mod 2, i, j floordiv 2)>>,
                   %bits: memref<64xi4>) private(%own: memref<4xf32, #gpu.address_space<private>>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %t = gpu.thread_id x
    // expected-remark @+1 {{at best}}
    %place = memref.load %places[%t] : memref<64xi32>
    %i = arith.index_cast %place : i32 to index
    // expected-remark @+1 {{not costed: its address depends on a value that each lane loads for itself}}
    %v = memref.load %x[%i] : !line
    // expected-remark @+1 {{not costed: there is no model of memref.atomic_rmw}}
    %old = memref.atomic_rmw addf %v, %x[%t] : (f32, !line) -> f32
    // expected-remark @+1 {{not costed: its address depends on a layout that has no strides}}
    %w = memref.load %tiled[%t, %t] : memref<8x8xf32, affine_map<(i, j) -> (j mod 2, i, j floordiv 2)>>
    // expected-remark @+1 {{not costed: it moves a vector of elements smaller than a byte}}
    %nibbles = vector.load %bits[%t] : memref<64xi4>, vector<2xi4>
    // expected-remark @+1 {{not costed: there is no model of local memory}}
    memref.store %v, %own[%i] : memref<4xf32, #gpu.address_space<private>>
    gpu.return
  }

  gpu.func @helper(%x: !line, %i: index) attributes {known_block_size = array<i32: 32, 1, 1>} {
    // expected-remark @+1 {{not costed: its address depends on an argument of a function that is no kernel}}
    %v = memref.load %x[%i] : !line
    gpu.return
  }

  gpu.func @never_launched(%x: !line, %i: index) kernel {
    // expected-remark @+1 {{not costed: the block size is not known}}
    %v = memref.load %x[%i] : !line
    gpu.return
  }

  // CHECK-LABEL: "kernel": "launched"
  // CHECK: "executions_per_launch": 16
  gpu.func @launched(%x: !line {tf.align = 32}) kernel {
    %t = gpu.thread_id y
    // expected-remark @+1 {{exact: 4 B a lane, global load 1 sector a request, 25% utilization}}
    %v = memref.load %x[%t] : !line
    gpu.return
  }
}

// CHECK-LABEL: "kernel": "host"
// CHECK: "executions_per_launch": 48
func.func @host(%x: !line, %row: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  gpu.launch_func @kernels::@launched blocks in (%c16, %c1, %c1) threads in (%c16, %c2, %c1) args(%x : !line)

  // The host's own accesses are not reported.
  %v = memref.load %x[%row] : !line
  %aligned = memref.assume_alignment %x, 256 : !line
  %start = arith.muli %row, %c64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c16, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    affine.for %k = 0 to 3 {
      %i = affine.apply affine_map<(k, t, b)[s] -> (s + (k * 16 + b) * 64 + t)>(%k, %tx, %bx)[%start]
      // expected-remark @+1 {{exact: 4 B a lane, global store 4 sectors a request, 100% utilization}}
      memref.store %v, %aligned[%i] : !line
    }
    gpu.terminator
  }
  return
}
}
