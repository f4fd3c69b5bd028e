!src = !tf.tile<259x203xui8, global, #tf.layout<(259,203):(203,1)>, align = 256>
!dst = !tf.tile<259x203xui8, global, #tf.layout<(259,203):(1,259)>, align = 256>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @copy(
      %src_buffer: memref<52577xui8> {tf.align = 256, tf.name = "src"},
      %dst_buffer: memref<52577xui8> {tf.align = 256, tf.name = "dst"}) kernel
      attributes {known_block_size = array<i32: 96, 1, 1>,
                  known_grid_size = array<i32: 53, 1, 1>} {
    %src = tf.global %src_buffer : memref<52577xui8> -> !src
    %dst = tf.global %dst_buffer : memref<52577xui8> -> !dst
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    %c81 = arith.constant 81 : index
    %c187 = arith.constant 187 : index
    %c259 = arith.constant 259 : index
    %c406 = arith.constant 406 : index
    %dst_memory = tf.alloc_shared name("dst_stage") : !tf.tile<1612xui8, shared, #tf.layout<1612:1>, align = 128>
    %block = gpu.block_id x
    %0 = arith.cmpi ult, %block, %c1 : index
    scf.if %0 {
      %src_tile = tf.strided %src : !src
          -> !tf.tile<203xui8, global, #tf.layout<52374 o (203):(1)>, align = 256>
      %dst_tile = tf.strided %dst : !dst
          -> !tf.tile<203xui8, global, #tf.layout<258 o (203):(259)>, align = 256>
      tf.copy %src_tile to %dst_tile split(#tf.shard<(64,1):(1,0) tiler (64)>) {tf.prefetch = 128}
          : !tf.tile<203xui8, global, #tf.layout<52374 o (203):(1)>, align = 256>,
            !tf.tile<203xui8, global, #tf.layout<258 o (203):(259)>, align = 256>
    } else {
      %1 = arith.subi %block, %c1 : index
      %2 = arith.remui %1, %c4 : index
      %3 = arith.divui %1, %c4 : index
      %4 = arith.muli %2, %c32 : index
      %5 = arith.minui %4, %c81 : index
      %6 = arith.muli %3, %c16 : index
      %7 = arith.minui %6, %c187 : index
      %8 = arith.muli %5, %c406 : index
      %9 = arith.addi %8, %7 : index
      %src_tile = tf.strided %src[%9 * 1] : !src
          -> !tf.tile<96x16xui8, global, #tf.layout<(96,16):(203,1)>, align = 1>
      %10 = arith.muli %5, %c2 : index
      %11 = arith.muli %7, %c259 : index
      %12 = arith.addi %10, %11 : index
      %dst_tile = tf.strided %dst[%12 * 1] : !dst
          -> !tf.tile<96x16xui8, global, #tf.layout<(96,16):(1,259)>, align = 1>
      %13 = arith.remui %12, %c16 : index
      %dst_stage = tf.strided %dst_memory[%13 * 1] : !tf.tile<1612xui8, shared, #tf.layout<1612:1>, align = 128>
          -> !tf.tile<96x16xui8, shared, #tf.layout<(96,16):(1,99)>, align = 1>
      %values = tf.load %src_tile via("shifted") width(16) {tf.prefetch = 128}
          : !tf.tile<96x16xui8, global, #tf.layout<(96,16):(203,1)>, align = 1> ->
            !tf.tile<96x16xui8, register, #tf.shard<(96,16):(1,96)>>
      tf.store %values to %dst_stage via("ld-st")
          : !tf.tile<96x16xui8, register, #tf.shard<(96,16):(1,96)>>,
            !tf.tile<96x16xui8, shared, #tf.layout<(96,16):(1,99)>, align = 1>
      gpu.barrier
      tf.copy %dst_stage to %dst_tile via("sectors") width(16)
          : !tf.tile<96x16xui8, shared, #tf.layout<(96,16):(1,99)>, align = 1>,
            !tf.tile<96x16xui8, global, #tf.layout<(96,16):(1,259)>, align = 1>
      %14 = arith.cmpi eq, %2, %c0 : index
      scf.if %14 {
        %dst_tile_end = tf.strided %dst[%12 * 1] : !dst
            -> !tf.tile<32x16xui8, global, #tf.layout<(32,16):(1,259)>, align = 1>
        %15 = arith.remui %12, %c16 : index
        %dst_stage_end = tf.strided %dst_memory[%15 * 1] : !tf.tile<1612xui8, shared, #tf.layout<1612:1>, align = 128>
            -> !tf.tile<32x16xui8, shared, #tf.layout<(32,16):(1,99)>, align = 1>
        gpu.barrier
        tf.copy %dst_stage_end to %dst_tile_end via("spans") width(16)
            : !tf.tile<32x16xui8, shared, #tf.layout<(32,16):(1,99)>, align = 1>,
              !tf.tile<32x16xui8, global, #tf.layout<(32,16):(1,259)>, align = 1>
      }
      %16 = arith.cmpi eq, %2, %c3 : index
      scf.if %16 {
        %dst_tile_end = tf.strided %dst[%12 * 1] : !dst
            -> !tf.tile<32x16xui8, global, #tf.layout<64 o (32,16):(1,259)>, align = 1>
        %17 = arith.remui %12, %c16 : index
        %dst_stage_end = tf.strided %dst_memory[%17 * 1] : !tf.tile<1612xui8, shared, #tf.layout<1612:1>, align = 128>
            -> !tf.tile<32x16xui8, shared, #tf.layout<64 o (32,16):(1,99)>, align = 1>
        gpu.barrier
        tf.copy %dst_stage_end to %dst_tile_end via("spans") width(16)
            : !tf.tile<32x16xui8, shared, #tf.layout<64 o (32,16):(1,99)>, align = 1>,
              !tf.tile<32x16xui8, global, #tf.layout<64 o (32,16):(1,259)>, align = 1>
      }
    }
    gpu.return
  }
}
