// Each check of --verify catches a fault that is planted in a right kernel.
// against.mlir and requested-copy.mlir do the same for their checks.
// RUN: rm -rf %t && split-file %s %t
// DEFINE: %{run} = tf-run --device=cpu --verify
// DEFINE: %{fails} = not %{run} 2>&1 | FileCheck %s --implicit-check-not=verified --check-prefix

// The host's layouts: "sectors" leaves out the ends of rows.
// RUN: %{run} %t/staged.mlir
// RUN: sed '/to %%out/s/spans/sectors/' %t/staged.mlir | %{fails}=LAYOUTS
// LAYOUTS: error: 'arg1' is wrong in {{.*}}, according to the layouts

// The plainest lowering: this kernel stores a size that TMA's mbarrier changes.
// RUN: sed 's/via("tma")//' %t/size.mlir | %{run}
// RUN: cat %t/size.mlir | %{fails}=PLAINEST
// PLAINEST: error: 'arg1' is wrong in {{.*}}, according to the plainest lowering

// RUN: sed '/to %%stage/d' %t/staged.mlir | %{fails}=UNWRITTEN
// UNWRITTEN: error: read of byte {{.*}}, which is unwritten so far
// RUN: sed '/to %%out/d' %t/staged.mlir | %{run} --format=json | FileCheck %s --check-prefix=NOTHING --implicit-check-not=verified
// NOTHING: "ok":true

// RUN: %{run} %t/regroup.mlir
// RUN: sed '/gpu.barrier/d' %t/regroup.mlir | %{fails}=RACE
// RACE: error: race: no barrier separates the read
// RUN: sed '/tf.async_wait/d' %t/regroup.mlir | %{fails}=WAIT
// WAIT: error: {{.*}} was not waited for
// RUN: sed 's/%%b\[%%first\]/%%b[%%beyond]/' %t/regroup.mlir | %{fails}=BOUNDS
// BOUNDS: error: out-of-bounds write
// RUN: sed 's/%%b\[%%first\]/%%b[%%lane]/' %t/regroup.mlir | %{fails}=ALIGNMENT
// ALIGNMENT: error: misaligned access
// RUN: sed 's/cmpi ult/cmpi ugt/' %t/regroup.mlir | %{fails}=ASSERTION
// ASSERTION: error: the kernel traps, or fails an assertion
// RUN: sed 's/gpu.barrier/nvvm.barrier id = %%zero number_of_threads = %%all/; s/constant 0 : i32/index_cast %%warp : index to i32/' %t/regroup.mlir \
// RUN:   | %{fails}=DEADLOCK
// DEADLOCK: error: deadlock

// Blocks transpose the tiles of a matrix, into another one and then in place.
// RUN: %{run} %t/transpose.mlir
// RUN: sed 's/tf.global %%b/tf.global %%a/' %t/transpose.mlir | %{fails}=IN-PLACE
// IN-PLACE: error: race between blocks: block (0,1,0) reads byte 128 of argument 0, which block (1,0,0) writes
// RUN: sed 's/%%out\[%%j, %%i\]/%%out[%%j, %%j]/' %t/transpose.mlir | %{fails}=OVERLAP
// OVERLAP: error: race between blocks: block (1,0,0) writes byte {{[0-9]+}} of argument 1, which block (0,0,0) writes

// Sums of atomics may differ by their order, but by no more.
// RUN: %{run} %t/sum.mlir | FileCheck %s --check-prefix=ATOMIC
// ATOMIC: verified: every buffer equals that of the plainest lowering{{$}}
// ATOMIC: global_atomic: 16 requests, not costed
// RUN: sed 's/%%a\[%%id\]/%%a[%%mirrored]/' %t/sum.mlir | %{run} --against=%t/sum.mlir | FileCheck %s --check-prefix=ORDER
// ORDER: verified: {{.*}}; sums of atomics agree only to within rounding
// RUN: sed 's/i32: 8, 1, 1/i32: 7, 1, 1/' %t/sum.mlir | not %{run} --against=%t/sum.mlir 2>&1 | FileCheck %s --check-prefix=SUM
// SUM: error: 'arg1' is wrong

//--- staged.mlir
!rows = !tf.tile<8x100xi8, global, #tf.layout<3 o (8,100):(133,1)>, align = 256>
!stage = !tf.tile<8x100xi8, shared, #tf.layout<3 o (8,100):(101,1)>, align = 128>
gpu.module @kernels {
  gpu.func @staged(%a: memref<1034xi8> {tf.align = 256}, %b: memref<1034xi8> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : memref<1034xi8> -> !rows
    %out = tf.global %b : memref<1034xi8> -> !rows
    %stage = tf.alloc_shared : !stage
    tf.copy %in to %stage via("spans") : !rows, !stage
    gpu.barrier
    tf.copy %stage to %out via("spans") : !stage, !rows
    gpu.return
  }
}

//--- size.mlir
!array = !tf.tile<256xi32, global, #tf.layout<256:1>, align = 256>
!stage = !tf.tile<256xi32, shared, #tf.layout<256:1>, align = 128>
gpu.module @kernels {
  gpu.func @size(%a: memref<256xi32> {tf.align = 256}, %b: memref<i32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : memref<256xi32> -> !array
    %stage = tf.alloc_shared : !stage
    tf.copy %in to %stage via("tma") : !array, !stage
    %bytes = llvm.inline_asm "mov.u32 $0, %dynamic_smem_size;", "=r" : () -> i32
    memref.store %bytes, %b[] : memref<i32>
    gpu.return
  }
}

//--- regroup.mlir
!array = !tf.tile<256xi32, global, #tf.layout<256:1>, align = 256>
!stage = !tf.tile<256xi32, shared, #tf.layout<256:1>, align = 16>
!values = !tf.tile<256xi32, register, #tf.shard<((32,2),4):((1,32),64)>>
gpu.module @kernels {
  gpu.func @regroup(%a: memref<256xi32> {tf.align = 256}, %b: memref<256xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c32 = arith.constant 32 : index
    %size = arith.constant 256 : index
    %all = arith.constant 64 : i32
    %lane = gpu.thread_id x
    %warp = arith.divui %lane, %c32 : index
    %zero = arith.constant 0 : i32
    %first = arith.muli %lane, %c4 : index
    %beyond = arith.addi %first, %c4 : index
    %inside = arith.cmpi ult, %first, %size : index
    cf.assert %inside, "outside"
    %in = tf.global %a : memref<256xi32> -> !array
    %stage = tf.alloc_shared : !stage
    tf.async_copy %in to %stage split(#tf.shard<(64,4):(4,1)>) : !array, !stage
    tf.async_commit
    tf.async_wait pending 0
    gpu.barrier
    %values = tf.load %stage : !stage -> !values
    %x = tf.to_vector %values : !values -> vector<4xi32>
    vector.store %x, %b[%first] {alignment = 16} : memref<256xi32>, vector<4xi32>
    gpu.return
  }
}

//--- transpose.mlir
!matrix = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(64,1)>, align = 256>
!tile = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(64,1)>, align = 128>
!turned = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(1,64)>, align = 128>
!stage = !tf.tile<32x32xf32, shared, #tf.layout<(32,32):(33,1)>, align = 128>
gpu.module @kernels {
  gpu.func @transpose(%a: memref<4096xf32> {tf.align = 256}, %b: memref<4096xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 2, 1>} {
    %in = tf.global %a : memref<4096xf32> -> !matrix
    %out = tf.global %b : memref<4096xf32> -> !matrix
    %i = gpu.block_id x
    %j = gpu.block_id y
    %from = tf.window %in[%i, %j] [32, 32] : !matrix
    %to = tf.window %out[%j, %i] [32, 32] : !matrix
    %turned = tf.permute %to [1, 0] : !tile
    %stage = tf.alloc_shared : !stage
    tf.copy %from to %stage : !tile, !stage
    gpu.barrier
    tf.copy %stage to %turned : !stage, !turned
    gpu.return
  }
}

//--- sum.mlir
gpu.module @kernels {
  gpu.func @sum(%a: memref<512xf32>, %b: memref<4xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 8, 1, 1>} {
    %c4 = arith.constant 4 : index
    %high_bits = arith.constant 508 : index
    %id = gpu.global_id x
    %mirrored = arith.xori %id, %high_bits : index
    %bin = arith.remui %id, %c4 : index
    %x = memref.load %a[%id] : memref<512xf32>
    %old = memref.atomic_rmw addf %x, %b[%bin] : (f32, memref<4xf32>) -> f32
    gpu.return
  }
}
