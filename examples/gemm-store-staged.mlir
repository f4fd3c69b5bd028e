// The epilogue of a bf16 GEMM: each block stores a 128x256 accumulator into an
// 8192x17408 matrix.
//
// The tile passes through swizzled shared memory, so that a warp can store one
// whole row at a time: half the sectors of gemm-store-direct.mlir.

!c = !tf.tile<8192x17408xbf16, global, #tf.layout<(8192,17408):(17408,1)>, align = 256>
!c_tile = !tf.tile<128x256xbf16, global, #tf.layout<(128,256):(17408,1)>, align = 256>
// wgmma's accumulator, for two warpgroups.
!accumulator = !tf.tile<128x256xbf16, register, #tf.shard<((4,8,8),(2,2,32)):((256,1,16),(128,8,1024))>>
!stage = !tf.tile<128x256xbf16, shared, #tf.layout<Sw<3,3,5> o (128,256):(256,1)>, align = 1024>
// A lane moves 8 columns, and a warp 16 rows.
#rows = #tf.shard<((32,8),(8,16)):((1024,16),(128,1))>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @gemm_store_staged(
      %c_buffer: memref<142606336xbf16> {tf.align = 256, tf.name = "C"}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>,
                  known_grid_size = array<i32: 68, 64, 1>} {
    %c = tf.global %c_buffer : memref<142606336xbf16> -> !c
    %stage = tf.alloc_shared name("stage") : !stage
    %n = gpu.block_id x
    %m = gpu.block_id y
    %thread = gpu.thread_id x

    // In place of a product, each pair of columns holds a hash of its position
    // in the matrix, row * 8704 + column / 2. First the thread's first pair.
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    %c128 = arith.constant 128 : index
    %pitch = arith.constant 8704 : index
    %warp = arith.divui %thread, %c32 : index
    %lane = arith.remui %thread, %c32 : index
    %lane_row = arith.divui %lane, %c4 : index
    %lane_pair = arith.remui %lane, %c4 : index
    %warp_row = arith.muli %warp, %c16 : index
    %block_row = arith.muli %m, %c128 : index
    %block_pair = arith.muli %n, %c128 : index
    %tile_row = arith.addi %warp_row, %lane_row : index
    %row = arith.addi %block_row, %tile_row : index
    %pair = arith.addi %block_pair, %lane_pair : index
    %row_start = arith.muli %row, %pitch : index
    %first = arith.addi %row_start, %pair : index
    %first_i32 = arith.index_cast %first : index to i32

    // Its other pairs lie 8 rows down, and multiples of 8 columns across.
    %steps = arith.constant dense<[
        0, 69632, 4, 69636, 8, 69640, 12, 69644,
        16, 69648, 20, 69652, 24, 69656, 28, 69660,
        32, 69664, 36, 69668, 40, 69672, 44, 69676,
        48, 69680, 52, 69684, 56, 69688, 60, 69692,
        64, 69696, 68, 69700, 72, 69704, 76, 69708,
        80, 69712, 84, 69716, 88, 69720, 92, 69724,
        96, 69728, 100, 69732, 104, 69736, 108, 69740,
        112, 69744, 116, 69748, 120, 69752, 124, 69756]> : vector<64xi32>
    %firsts = vector.broadcast %first_i32 : i32 to vector<64xi32>
    %positions = arith.addi %firsts, %steps : vector<64xi32>
    %odd = arith.constant dense<0x9E3779B1> : vector<64xi32>
    %pairs = arith.muli %positions, %odd : vector<64xi32>
    %values = vector.bitcast %pairs : vector<64xi32> to vector<128xbf16>
    %accumulator = tf.from_vector %values : vector<128xbf16> -> !accumulator

    %c_tile = tf.window %c[%m, %n] [128, 256] : !c
    tf.store %accumulator to %stage : !accumulator, !stage
    gpu.barrier
    tf.copy %stage to %c_tile split(#rows) : !stage, !c_tile
    gpu.return
  }
}
