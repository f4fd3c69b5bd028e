// C = A * B^T in f16, 4096 along each of M, N and K, accumulated in f32.
//
// A block of 2x4 warps makes a 128x128 tile of C. Three stages of cp.async feed
// ldmatrix, and upstream's mma does the arithmetic. The accumulator then changes
// its layout, so that a warp stores whole rows. With via("tma") in place of each
// split(#loaders), TMA fills the stages.

!buffer = memref<16777216xf16>
!matrix = !tf.tile<4096x4096xf16, global, #tf.layout<(4096,4096):(4096,1)>, align = 256>
!slab = !tf.tile<128x32xf16, global, #tf.layout<(128,32):(4096,1)>, align = 64>
!c_tile = !tf.tile<128x128xf16, global, #tf.layout<(128,128):(4096,1)>, align = 256>

!stages = !tf.tile<3x128x32xf16, shared, #tf.layout<Sw<2,3,3> o (3,128,32):(4096,32,1)>, align = 1024>
!stage = !tf.tile<128x32xf16, shared, #tf.layout<Sw<2,3,3> o ?{div=4096} o (128,32):(32,1)>, align = 1024>
!step = !tf.tile<128x16xf16, shared, #tf.layout<Sw<2,3,3> o ?{div=16} o (128,16):(32,1)>, align = 1024>
#loaders = #tf.shard<((4,64),(8,2)):((1024,1),(128,64))>

// The fragments of mma.m16n8k16. A warp has four of A, four of B and 4x4 of C.
!a_fragments = !tf.tile<128x16xf16, register, #tf.shard<((4,8,2,4),(2,2,2,4)):((256,1,64,0),(128,8,1024,16))>>
!b_fragments = !tf.tile<128x16xf16, register, #tf.shard<((4,8,2,4),(2,2,4)):((256,1,0,32),(128,1024,8))>>
!accumulator = !tf.tile<128x128xf32, register, #tf.shard<((4,8,2,4),(2,2,4,4)):((256,1,64,4096),(128,8,1024,16))>>
!rows = !tf.tile<128x128xf16, register, #tf.shard<((16,16),(8,8)):((1024,1),(128,16))>>

!a = vector<4x2xf16>
!b = vector<2x2xf16>
!c = vector<2x2xf32>
!all_a = vector<4x4x2xf16>
!all_b = vector<4x2x2xf16>
!c_row = vector<4x2x2xf32>
!all_c = vector<4x4x2x2xf32>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  // One fragment of A times the four of B.
  func.func private @multiply(%a: !a, %b: !all_b, %c: !c_row) -> !c_row {
    %b0 = vector.extract %b[0] : !b from !all_b
    %c0 = vector.extract %c[0] : !c from !c_row
    %d0 = nvgpu.mma.sync(%a, %b0, %c0) {mmaShape = [16, 8, 16]} : (!a, !b, !c) -> !c
    %row0 = vector.insert %d0, %c[0] : !c into !c_row
    %b1 = vector.extract %b[1] : !b from !all_b
    %c1 = vector.extract %c[1] : !c from !c_row
    %d1 = nvgpu.mma.sync(%a, %b1, %c1) {mmaShape = [16, 8, 16]} : (!a, !b, !c) -> !c
    %row1 = vector.insert %d1, %row0[1] : !c into !c_row
    %b2 = vector.extract %b[2] : !b from !all_b
    %c2 = vector.extract %c[2] : !c from !c_row
    %d2 = nvgpu.mma.sync(%a, %b2, %c2) {mmaShape = [16, 8, 16]} : (!a, !b, !c) -> !c
    %row2 = vector.insert %d2, %row1[2] : !c into !c_row
    %b3 = vector.extract %b[3] : !b from !all_b
    %c3 = vector.extract %c[3] : !c from !c_row
    %d3 = nvgpu.mma.sync(%a, %b3, %c3) {mmaShape = [16, 8, 16]} : (!a, !b, !c) -> !c
    %row3 = vector.insert %d3, %row2[3] : !c into !c_row
    return %row3 : !c_row
  }

  gpu.func @gemm(%a_buffer: !buffer {tf.align = 256, tf.name = "A"},
                 %b_buffer: !buffer {tf.align = 256, tf.name = "B"},
                 %c_buffer: !buffer {tf.align = 256, tf.name = "C"}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>,
                  known_grid_size = array<i32: 32, 32, 1>} {
    %a = tf.global %a_buffer : !buffer -> !matrix
    %b = tf.global %b_buffer : !buffer -> !matrix
    %c = tf.global %c_buffer : !buffer -> !matrix
    %a_stages = tf.alloc_shared name("A stages") : !stages
    %b_stages = tf.alloc_shared name("B stages") : !stages
    %m = gpu.block_id x
    %n = gpu.block_id y
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %two = arith.constant 2 : index
    %three = arith.constant 3 : index
    %slabs = arith.constant 128 : index

    scf.for %k = %zero to %two step %one {
      %a_slab = tf.window %a[%m, %k] [128, 32] : !matrix
      %b_slab = tf.window %b[%n, %k] [128, 32] : !matrix
      %a_stage = tf.window %a_stages[%k, 0, 0] [1, 128, 32] drop [0] : !stages
      %b_stage = tf.window %b_stages[%k, 0, 0] [1, 128, 32] drop [0] : !stages
      tf.async_copy %a_slab to %a_stage split(#loaders) name("first A") : !slab, !stage
      tf.async_copy %b_slab to %b_stage split(#loaders) name("first B") : !slab, !stage
      tf.async_commit
    }

    %zeros = arith.constant dense<0.0> : !all_c
    %product = scf.for %k = %zero to %slabs step %one iter_args(%so_far = %zeros) -> !all_c {
      // Past the barrier slab k has arrived, and nobody still reads slab k - 1.
      tf.async_wait pending 1
      gpu.barrier
      %next = arith.addi %k, %two : index
      %exists = arith.cmpi ult, %next, %slabs : index
      scf.if %exists {
        %free = arith.remui %next, %three : index
        %a_slab = tf.window %a[%m, %next] [128, 32] : !matrix
        %b_slab = tf.window %b[%n, %next] [128, 32] : !matrix
        %a_stage = tf.window %a_stages[%free, 0, 0] [1, 128, 32] drop [0] : !stages
        %b_stage = tf.window %b_stages[%free, 0, 0] [1, 128, 32] drop [0] : !stages
        tf.async_copy %a_slab to %a_stage split(#loaders) name("next A") : !slab, !stage
        tf.async_copy %b_slab to %b_stage split(#loaders) name("next B") : !slab, !stage
      }
      tf.async_commit

      %full = arith.remui %k, %three : index
      %a_full = tf.window %a_stages[%full, 0, 0] [1, 128, 32] drop [0] : !stages
      %b_full = tf.window %b_stages[%full, 0, 0] [1, 128, 32] drop [0] : !stages
      %sum = scf.for %half = %zero to %two step %one iter_args(%before = %so_far) -> !all_c {
        %a_step = tf.window %a_full[0, %half] [128, 16] : !stage
        %b_step = tf.window %b_full[0, %half] [128, 16] : !stage
        %a_fragments = tf.load %a_step name("A fragments") : !step -> !a_fragments
        %b_fragments = tf.load %b_step name("B fragments") : !step -> !b_fragments
        %a_values = tf.to_vector %a_fragments : !a_fragments -> vector<32xf16>
        %b_values = tf.to_vector %b_fragments : !b_fragments -> vector<16xf16>
        %all_a = vector.shape_cast %a_values : vector<32xf16> to !all_a
        %all_b = vector.shape_cast %b_values : vector<16xf16> to !all_b
        %a0 = vector.extract %all_a[0] : !a from !all_a
        %c0 = vector.extract %before[0] : !c_row from !all_c
        %d0 = func.call @multiply(%a0, %all_b, %c0) : (!a, !all_b, !c_row) -> !c_row
        %after0 = vector.insert %d0, %before[0] : !c_row into !all_c
        %a1 = vector.extract %all_a[1] : !a from !all_a
        %c1 = vector.extract %before[1] : !c_row from !all_c
        %d1 = func.call @multiply(%a1, %all_b, %c1) : (!a, !all_b, !c_row) -> !c_row
        %after1 = vector.insert %d1, %after0[1] : !c_row into !all_c
        %a2 = vector.extract %all_a[2] : !a from !all_a
        %c2 = vector.extract %before[2] : !c_row from !all_c
        %d2 = func.call @multiply(%a2, %all_b, %c2) : (!a, !all_b, !c_row) -> !c_row
        %after2 = vector.insert %d2, %after1[2] : !c_row into !all_c
        %a3 = vector.extract %all_a[3] : !a from !all_a
        %c3 = vector.extract %before[3] : !c_row from !all_c
        %d3 = func.call @multiply(%a3, %all_b, %c3) : (!a, !all_b, !c_row) -> !c_row
        %after3 = vector.insert %d3, %after2[3] : !c_row into !all_c
        scf.yield %after3 : !all_c
      }
      scf.yield %sum : !all_c
    }

    %values = vector.shape_cast %product : !all_c to vector<64xf32>
    %accumulator = tf.from_vector %values : vector<64xf32> -> !accumulator
    %rows = tf.convert_layout %accumulator name("accumulator") : !accumulator -> !rows
    %c_tile = tf.window %c[%m, %n] [128, 128] : !matrix
    tf.store %rows to %c_tile name("C") : !rows, !c_tile
    gpu.return
  }
}
