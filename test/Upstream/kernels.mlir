// Kernels with no tf op get the counts of the PTX that upstream makes of them.
// RUN: %python %S/compare.py %plugin %s %t | FileCheck %s
// CHECK: 21 of 21 launches agree

!matrix = memref<128x128xf32>
!line = memref<16384xf32>
!halves = memref<128x64xf16>
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
!padded = memref<32x33xf32, #gpu.address_space<workgroup>>
!stage = memref<128x64xf16, 3>

module attributes {gpu.container_module} {
gpu.module @kernels {
  memref.global "private" @stage : !stage {alignment = 128}

  // LAUNCH strided exact --grid=8 --block=128 --args=ptr,ptr,0,16384,1,ptr,ptr,0,16384,1
  gpu.func @strided(%x: !line, %y: !line) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 8, 1, 1>} {
    %from = memref.assume_alignment %x, 32 : !line
    %to = memref.assume_alignment %y, 32 : !line
    %i = gpu.global_id x
    %c3 = index.constant 3
    %j = index.mul %i, %c3
    %v = memref.load %from[%j] : !line
    affine.store %v, %to[symbol(%i) + 1] : !line
    gpu.return
  }

  // LAUNCH transpose exact --grid=4,4 --block=32,8 --args=ptr,ptr,0,128,128,128,1,ptr,ptr,0,128,128,128,1
  gpu.func @transpose(%x: !matrix, %y: !matrix) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 32, 8, 1>, known_grid_size = array<i32: 4, 4, 1>} {
    %from = memref.assume_alignment %x, 256 : !matrix
    %to = memref.assume_alignment %y, 256 : !matrix
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %bx = gpu.block_id x
    %by = gpu.block_id y
    affine.for %r = 0 to 32 step 8 {
      %v = affine.load %from[symbol(%by) * 32 + symbol(%ty) + %r, symbol(%bx) * 32 + symbol(%tx)] : !matrix
      affine.store %v, %tile[symbol(%ty) + %r, symbol(%tx)] : !tile
    }
    gpu.barrier
    affine.for %r = 0 to 32 step 8 {
      %v = affine.load %tile[symbol(%tx), symbol(%ty) + %r] : !tile
      affine.store %v, %to[symbol(%bx) * 32 + symbol(%ty) + %r, symbol(%by) * 32 + symbol(%tx)] : !matrix
    }
    gpu.return
  }

  // The loop starts at the thread's row, and the column is swizzled by the row.
  // LAUNCH xor_swizzle exact --grid=1 --block=32,8 --args=ptr,ptr,0,128,128,128,1
  gpu.func @xor_swizzle(%x: !matrix) workgroup(%tile: !tile, %padded: !padded) kernel
      attributes {known_block_size = array<i32: 32, 8, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %io = memref.assume_alignment %x, 128 : !matrix
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    scf.for %r = %ty to %c32 step %c8 {
      %v = memref.load %io[%r, %tx] : !matrix
      %c = arith.xori %tx, %r : index
      memref.store %v, %tile[%r, %c] : !tile
      memref.store %v, %padded[%tx, %r] : !padded
    }
    gpu.barrier
    scf.for %r = %ty to %c32 step %c8 {
      %c = arith.xori %r, %tx : index
      %v = memref.load %tile[%tx, %c] : !tile
      %w = memref.load %padded[%r, %tx] : !padded
      %sum = arith.addf %v, %w : f32
      memref.store %sum, %io[%tx, %r] : !matrix
    }
    gpu.return
  }

  // Widths of 16, 4 and 8 B: stated, left at the element's, and inferred.
  // LAUNCH vectors exact --grid=2 --block=64 --args=ptr,ptr,0,16384,1,ptr,ptr,0,16384,1
  gpu.func @vectors(%x: !line {tf.align = 128}, %y: !line) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %to = memref.assume_alignment %y, 128 : !line
    %t = gpu.global_id x
    %i = affine.apply affine_map<()[t] -> (t * 8)>()[%t]
    %j = affine.apply affine_map<()[t] -> (t * 4 + 4096)>()[%t]
    %k = affine.apply affine_map<()[t] -> (t * 6 + 8192)>()[%t]
    %wide = vector.load %x[%i] {alignment = 16} : !line, vector<8xf32>
    %narrow = vector.load %x[%j] : !line, vector<4xf32>
    vector.store %wide, %to[%i] : !line, vector<8xf32>
    vector.store %narrow, %to[%k] : !line, vector<4xf32>
    gpu.return
  }

  // LAUNCH views exact --grid=4 --block=16,4 --args=ptr,ptr,0,16384,1,ptr,ptr,0,128,128,128,1
  gpu.func @views(%x: !line, %y: !matrix) kernel
      attributes {known_block_size = array<i32: 16, 4, 1>, known_grid_size = array<i32: 4, 1, 1>} {
    %from = memref.assume_alignment %x, 256 : !line
    %to = memref.assume_alignment %y, 256 : !matrix
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %b = gpu.block_id x
    %cube = memref.expand_shape %from [[0, 1, 2]] output_shape [4, 64, 64] : !line into memref<4x64x64xf32>
    %plane = memref.subview %cube[%b, 1, 3] [1, 4, 16] [1, 2, 2]
        : memref<4x64x64xf32> to memref<4x16xf32, strided<[128, 2], offset: ?>>
    %v = memref.load %plane[%ty, %tx] : memref<4x16xf32, strided<[128, 2], offset: ?>>
    %skewed = memref.reinterpret_cast %to to offset: [5], sizes: [4, 16], strides: [1, 6]
        : !matrix to memref<4x16xf32, strided<[1, 6], offset: 5>>
    memref.store %v, %skewed[%ty, %tx] : memref<4x16xf32, strided<[1, 6], offset: 5>>
    gpu.return
  }

  // LAUNCH branches exact --grid=2 --block=96 --args=ptr,ptr,0,16384,1,ptr,ptr,0,16384,1
  gpu.func @branches(%x: !line, %y: !line) kernel
      attributes {known_block_size = array<i32: 96, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %from = memref.assume_alignment %x, 256 : !line
    %to = memref.assume_alignment %y, 256 : !line
    %t = gpu.thread_id x
    %c41 = arith.constant 41 : index
    %low = arith.cmpi ult, %t, %c41 : index
    scf.if %low {
      %v = memref.load %from[%t] : !line
      memref.store %v, %to[%t] : !line
      affine.if affine_set<()[t] : (t mod 3 == 0)>()[%t] {
        affine.store %v, %to[symbol(%t) * 5 + 128] : !line
      }
    }
    gpu.return
  }

  // LAUNCH masked exact --grid=1 --block=32 --args=ptr,ptr,0,16384,1,ptr,ptr,0,16384,1
  gpu.func @masked(%x: !line {tf.align = 256}, %y: !line {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %i = affine.apply affine_map<()[t] -> (t * 4)>()[%t]
    %left = affine.apply affine_map<()[t] -> (70 - t * 4)>()[%t]
    %mask = vector.create_mask %left : vector<4xi1>
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %v = vector.maskedload %x[%i], %mask, %zeros : !line, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %y[%i], %mask, %v : !line, vector<4xi1>, vector<4xf32>
    gpu.return
  }

  // LAUNCH gather exact --grid=1 --block=64 --args=ptr,ptr,0,16384,1,ptr,ptr,0,16384,1
  gpu.func @gather(%x: !line {tf.align = 256}, %y: !line {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %t32 = arith.index_cast %t : index to i32
    %ts = vector.broadcast %t32 : i32 to vector<4xi32>
    %pitches = arith.constant dense<[1, 2, 9, 33]> : vector<4xi32>
    %spread = arith.muli %ts, %pitches : vector<4xi32>
    %rows = arith.constant dense<[0, 100, 200, 300]> : vector<4xi32>
    %all = arith.constant dense<true> : vector<4xi1>
    %some = arith.constant dense<[true, true, false, true]> : vector<4xi1>
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %v = vector.gather %x[%c0][%spread], %some, %zeros : !line, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %y[%t][%rows], %all, %v : !line, vector<4xi32>, vector<4xi1>, vector<4xf32>
    gpu.return
  }

  // A transposing read, and a write that the memref's ends clip.
  // LAUNCH transfers exact --grid=1 --block=8,8 --args=ptr,ptr,0,128,128,128,1,ptr,ptr,0,30,15,15,1
  gpu.func @transfers(%x: !matrix, %y: memref<30x15xf32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 8, 8, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = memref.assume_alignment %x, 256 : !matrix
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %four = affine.apply affine_map<()[t] -> (t * 4)>()[%tx]
    %two = affine.apply affine_map<()[t] -> (t * 2)>()[%ty]
    %zero = arith.constant 0.0 : f32
    %v = vector.transfer_read %from[%two, %four], %zero
        {in_bounds = [true, true], permutation_map = affine_map<(r, c) -> (c, r)>} : !matrix, vector<4x2xf32>
    vector.transfer_write %v, %y[%four, %two] : vector<4x2xf32>, memref<30x15xf32>
    gpu.return
  }

  // LAUNCH async_matrix exact --grid=1 --block=128 --args=ptr,ptr,0,128,64,64,1,ptr,ptr,0,128,64,64,1
  gpu.func @async_matrix(%x: !halves, %y: !halves) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = memref.assume_alignment %x, 256 : !halves
    %to = memref.assume_alignment %y, 256 : !halves
    %stage = memref.get_global @stage : !stage
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %c16 = arith.constant 16 : index
    %c128 = arith.constant 128 : index
    %first, %chunk = affine.delinearize_index %t into (16, 8) : index, index
    scf.for %row = %first to %c128 step %c16 {
      %key = arith.andi %row, %c7 : index
      %swizzled = arith.xori %chunk, %key : index
      %column = arith.shli %chunk, %c3 : index
      %place = arith.shli %swizzled, %c3 : index
      %token = nvgpu.device_async_copy %from[%row, %column], %stage[%row, %place], 8 {bypassL1} : !halves to !stage
      %group = nvgpu.device_async_create_group %token
      nvgpu.device_async_wait %group
    }
    gpu.barrier
    %own = arith.andi %t, %c7 : index
    %start = arith.shli %own, %c3 : index
    %free = nvgpu.ldmatrix %stage[%t, %start] {numTiles = 4 : i32, transpose = false} : !stage -> vector<4x2xf16>
    %meeting = nvgpu.ldmatrix %stage[%t, %c0] {numTiles = 2 : i32, transpose = true} : !stage -> vector<2x2xf16>
    %a = vector.extract %free[0] : vector<2xf16> from vector<4x2xf16>
    %b = vector.extract %meeting[0] : vector<2xf16> from vector<2x2xf16>
    %sum = arith.addf %a, %b : vector<2xf16>
    vector.store %sum, %to[%t, %c0] : !halves, vector<2xf16>
    gpu.return
  }

  // Rows of 144 B split sectors between blocks of shared memory, and the last
  // lanes read part of their 8 B, or nothing.
  // LAUNCH async_partial exact --grid=1 --block=64 --args=ptr,ptr,0,128,64,64,1
  gpu.func @async_partial(%x: !halves) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = memref.assume_alignment %x, 256 : !halves
    %stage = memref.get_global @stage : !stage
    %t = gpu.thread_id x
    %row, %chunk = affine.delinearize_index %t into (8, 8) : index, index
    %column = affine.apply affine_map<()[c] -> (c * 8)>()[%chunk]
    %flat = affine.apply affine_map<()[r, c] -> (r * 72 + c)>()[%row, %column]
    %r, %c = affine.delinearize_index %flat into (128, 64) : index, index
    %split = nvgpu.device_async_copy %from[%row, %column], %stage[%r, %c], 8 {bypassL1} : !halves to !stage
    %below = affine.apply affine_map<()[r] -> (r + 64)>()[%row]
    %left = affine.max affine_map<()[t] -> (41 - t, 0)>()[%t]
    %count = affine.min affine_map<()[n] -> (n, 4)>()[%left]
    %part = nvgpu.device_async_copy %from[%below, %column], %stage[%below, %column], 4, %count : !halves to !stage
    %group = nvgpu.device_async_create_group %split, %part
    nvgpu.device_async_wait %group
    gpu.return
  }

  // Whatever the row is, it starts on a sector; so does a carried index.
  // LAUNCH unknown_row exact --grid=1 --block=64 --args=ptr,ptr,0,128,128,128,1,ptr,ptr,0,16384,1,0
  // LAUNCH unknown_row exact --grid=1 --block=64 --args=ptr,ptr,0,128,128,128,1,ptr,ptr,0,16384,1,77
  gpu.func @unknown_row(%x: !matrix, %y: !line, %row: index) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = memref.assume_alignment %x, 256 : !matrix
    %to = memref.assume_alignment %y, 256 : !line
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %c72 = arith.constant 72 : index
    %v = memref.load %from[%row, %t] : !matrix
    %last = scf.for %k = %c0 to %c5 step %c1 iter_args(%i = %t) -> index {
      memref.store %v, %to[%i] : !line
      %next = arith.addi %i, %c72 : index
      scf.yield %next : index
    }
    gpu.return
  }

  // LAUNCH unknown_start bound --grid=2 --block=64 --args=ptr,ptr,0,16384,1,1.0
  // LAUNCH unknown_start bound --grid=2 --block=64 --args=ptr,ptr+4,0,16384,1,1.0
  gpu.func @unknown_start(%y: !line, %v: f32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    memref.store %v, %y[%i] : !line
    gpu.return
  }

  // LAUNCH unknown_pitch bound --grid=1 --block=16,16 --args=ptr,ptr,0,16,16,16,1,1.0
  // LAUNCH unknown_pitch bound --grid=1 --block=16,16 --args=ptr,ptr,0,16,17,17,1,1.0
  // LAUNCH unknown_pitch bound --grid=1 --block=16,16 --args=ptr,ptr+4,0,16,1000,1000,1,1.0
  gpu.func @unknown_pitch(%y: memref<?x?xf32>, %v: f32) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    memref.store %v, %y[%ty, %tx] : memref<?x?xf32>
    gpu.return
  }

  // LAUNCH unknown_pitch_by_warp bound --grid=1 --block=32,4 --args=ptr,ptr,0,4,32,32,1,1.0
  // LAUNCH unknown_pitch_by_warp bound --grid=1 --block=32,4 --args=ptr,ptr+4,0,4,34,34,1,1.0
  gpu.func @unknown_pitch_by_warp(%y: memref<?x?xf32>, %v: f32) kernel
      attributes {known_block_size = array<i32: 32, 4, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    memref.store %v, %y[%ty, %tx] : memref<?x?xf32>
    gpu.return
  }

  // LAUNCH tail bound --grid=4 --block=128 --executions=4 --args=ptr,ptr,0,500,1,1.0
  gpu.func @tail(%y: memref<?xf32>, %v: f32) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %n = memref.dim %y, %c0 : memref<?xf32>
    %inside = arith.cmpi slt, %i, %n : index
    scf.if %inside {
      memref.store %v, %y[%i] : memref<?xf32>
    }
    gpu.return
  }
}
}
