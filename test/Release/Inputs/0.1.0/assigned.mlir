module {
  gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
    gpu.func @copies(%arg0: index {tf.name = "one"}, %arg1: memref<8192xi16> {tf.align = 256 : i64, tf.name = "in"}, %arg2: memref<8192xi16> {tf.align = 256 : i64, tf.name = "out"}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %c40 = arith.constant 40 : index
      %c72 = arith.constant 72 : index
      %0 = arith.muli %arg0, %c40 : index
      %1 = arith.muli %arg0, %c72 : index
      %2 = tf.global %arg1[%arg0 * 8 + 8] (%0, %1) : memref<8192xi16> -> !tf.tile<?x64xi16, global, #tf.layout<(?,64):(?{div=8},1)>, align = 16>
      %3 = tf.global %arg2 : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %4 = tf.global %arg2[2048] : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %5 = tf.global %arg2[4096] : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %6 = tf.window %2[%arg0 * 4, 0] [32, 64] : !tf.tile<?x64xi16, global, #tf.layout<(?,64):(?{div=8},1)>, align = 16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(?{div=8},1)>, align = 16>
      %7 = tf.alloc_shared name("stages") : !tf.tile<2x32x64xi16, shared, #tf.layout<Sw<3,3,3> o (2,32,64):(2048,64,1)>, align = 1024>
      %8 = tf.window %7[0, 0, 0] [1, 32, 64] drop [0] : !tf.tile<2x32x64xi16, shared, #tf.layout<Sw<3,3,3> o (2,32,64):(2048,64,1)>, align = 1024> -> !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024>
      %9 = tf.window %7[%arg0 * 1, 0, 0] [1, 32, 64] drop [0] : !tf.tile<2x32x64xi16, shared, #tf.layout<Sw<3,3,3> o (2,32,64):(2048,64,1)>, align = 1024> -> !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o ?{div=2048} o (32,64):(64,1)>, align = 1024>
      tf.async_copy %6 to %8 split(#tf.shard<((8,4),8):((32,1),4) tiler (4,64)>) via("cp.async.cg") name("first") : !tf.tile<32x64xi16, global, #tf.layout<(32,64):(?{div=8},1)>, align = 16>, !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024>
      tf.async_copy %6 to %9 split(#tf.shard<((16,2),4):((8,1),2) tiler (2,64)>) via("cp.async.ca") width(8) valid [%arg0 * 24, 48] : !tf.tile<32x64xi16, global, #tf.layout<(32,64):(?{div=8},1)>, align = 16>, !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o ?{div=2048} o (32,64):(64,1)>, align = 1024>
      tf.async_commit
      tf.async_wait pending 0
      gpu.barrier
      %10 = tf.load %8 via("matrix") : !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024> -> !tf.tile<32x64xi16, register, #tf.shard<((4,8),2):((16,1),8) tiler (8,8)>>
      %11 = tf.convert_layout %10 : !tf.tile<32x64xi16, register, #tf.shard<((4,8),2):((16,1),8) tiler (8,8)>> -> !tf.tile<32x64xi16, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>
      %12 = tf.to_vector %11 : !tf.tile<32x64xi16, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>> -> vector<64xi16>
      %13 = arith.addi %12, %12 : vector<64xi16>
      %14 = tf.from_vector %13 : vector<64xi16> -> !tf.tile<32x64xi16, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>
      tf.store %14 to %3 width(8) name("doubled") : !tf.tile<32x64xi16, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>, !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      tf.copy %9 to %4 split(#tf.shard<(32,64):(1,32)>) via("ld-st") : !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o ?{div=2048} o (32,64):(64,1)>, align = 1024>, !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %15 = tf.load %6 valid [30, 60] fill(-7 : i16) : !tf.tile<32x64xi16, global, #tf.layout<(32,64):(?{div=8},1)>, align = 16> -> !tf.tile<32x64xi16, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>
      tf.store %15 to %5 : !tf.tile<32x64xi16, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>, !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      gpu.return
    }
    gpu.func @views(%arg0: index {tf.name = "one"}, %arg1: memref<8192xi16> {tf.align = 256 : i64, tf.name = "in"}, %arg2: memref<8192xi16> {tf.align = 256 : i64, tf.name = "out"}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %0 = tf.global %arg1 : memref<8192xi16> -> !tf.tile<2048xi16, global, #tf.layout<2048:1>, align = 256>
      %1 = tf.strided %0[%arg0 * 64] : !tf.tile<2048xi16, global, #tf.layout<2048:1>, align = 256> -> !tf.tile<16x16xi16, global, #tf.layout<(16,16):(100,3)>>
      %2 = tf.alloc_shared : !tf.tile<16x16xi16, shared, #tf.layout<Sw<4,0,4> o (16,16):(16,1)>, align = 512>
      %3 = tf.permute %1 [1, 0] : !tf.tile<16x16xi16, global, #tf.layout<(16,16):(100,3)>> -> !tf.tile<16x16xi16, global, #tf.layout<(16,16):(3,100)>>
      tf.copy %3 to %2 split(#tf.shard<(32,1):(1,0) tiler (16,2)>) : !tf.tile<16x16xi16, global, #tf.layout<(16,16):(3,100)>>, !tf.tile<16x16xi16, shared, #tf.layout<Sw<4,0,4> o (16,16):(16,1)>, align = 512>
      gpu.barrier
      %4 = tf.global %arg2 : memref<8192xi16> -> !tf.tile<16x4x4xi16, global, #tf.layout<(16,4,4):(16,4,1)>, align = 256>
      %5 = tf.reshape %4 [16, 16] row_major : !tf.tile<16x4x4xi16, global, #tf.layout<(16,4,4):(16,4,1)>, align = 256> -> !tf.tile<16x16xi16, global, #tf.layout<(16,16):(16,1)>, align = 256>
      tf.copy %2 to %5 split(#tf.shard<((16,2),1):((2,1),0) tiler (2,16)>) : !tf.tile<16x16xi16, shared, #tf.layout<Sw<4,0,4> o (16,16):(16,1)>, align = 512>, !tf.tile<16x16xi16, global, #tf.layout<(16,16):(16,1)>, align = 256>
      %6 = tf.global %arg2[256] : memref<8192xi16> -> !tf.tile<16x4x4xi16, global, #tf.layout<(16,4,4):(16,4,1)>, align = 256>
      %7 = tf.reshape %6 [16, 16] : !tf.tile<16x4x4xi16, global, #tf.layout<(16,4,4):(16,4,1)>, align = 256> -> !tf.tile<16x16xi16, global, #tf.layout<(16,(4,4)):(16,(4,1))>, align = 256>
      tf.copy %2 to %7 split(#tf.shard<((4,4,2),1):((8,2,1),0) tiler (2,16)>) : !tf.tile<16x16xi16, shared, #tf.layout<Sw<4,0,4> o (16,16):(16,1)>, align = 512>, !tf.tile<16x16xi16, global, #tf.layout<(16,(4,4)):(16,(4,1))>, align = 256>
      %8 = tf.global %arg2[512] : memref<8192xi16> -> !tf.tile<2x16x16xi16, global, #tf.layout<(2,16,16):(256,16,1)>, align = 256>
      %9 = tf.broadcast %1 [2, 16, 16] : !tf.tile<16x16xi16, global, #tf.layout<(16,16):(100,3)>> -> !tf.tile<2x16x16xi16, global, #tf.layout<(2,16,16):(0,100,3)>>
      tf.copy %9 to %8 split(#tf.shard<(32,1):(1,0) tiler (2,1,16)>) : !tf.tile<2x16x16xi16, global, #tf.layout<(2,16,16):(0,100,3)>>, !tf.tile<2x16x16xi16, global, #tf.layout<(2,16,16):(256,16,1)>, align = 256>
      gpu.return
    }
    gpu.func @picked_rows(%arg0: index {tf.name = "one"}, %arg1: memref<8192xi16> {tf.align = 256 : i64, tf.name = "in"}, %arg2: memref<8192xi16> {tf.align = 256 : i64, tf.name = "out"}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %0 = tf.global %arg1 : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %1 = tf.global %arg2 : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %thread_id_x = gpu.thread_id  x
      %2 = arith.index_cast %thread_id_x : index to i32
      %c3_i32 = arith.constant 3 : i32
      %3 = arith.shrui %2, %c3_i32 : i32
      %4 = vector.broadcast %3 : i32 to vector<64xi32>
      %5 = tf.from_vector %4 : vector<64xi32> -> !tf.tile<32x64xi32, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>
      tf.copy %0 to %1 rows(%5 : !tf.tile<32x64xi32, register, #tf.shard<((8,4),8):((32,1),4) tiler (4,64)>>) : !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>, !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      gpu.return
    }
    gpu.func @tma(%arg0: index {tf.name = "one"}, %arg1: memref<8192xi16> {tf.align = 256 : i64, tf.name = "in"}, %arg2: memref<8192xi16> {tf.align = 256 : i64, tf.name = "out"}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %0 = tf.global %arg1 : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %1 = tf.global %arg2 : memref<8192xi16> -> !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      %2 = tf.alloc_shared : !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024>
      tf.async_copy %0 to %2 via("tma") valid [%arg0 * 20, 64] : !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>, !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024>
      tf.async_commit
      tf.async_wait pending 0
      gpu.barrier
      tf.copy %2 to %1 via("tma") : !tf.tile<32x64xi16, shared, #tf.layout<Sw<3,3,3> o (32,64):(64,1)>, align = 1024>, !tf.tile<32x64xi16, global, #tf.layout<(32,64):(64,1)>, align = 256>
      gpu.return
    }
    gpu.func @mesh(%arg0: index {tf.name = "one"}, %arg1: memref<1024xf32> {tf.align = 256 : i64, tf.name = "a"}, %arg2: memref<1024xf32> {tf.align = 256 : i64, tf.name = "b"}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %0 = tf.global %arg1 : memref<1024xf32> -> !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256>
      %1 = tf.global %arg2 : memref<1024xf32> -> !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256>
      %2 = tf.load %0 : !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256> -> !tf.tile<1024xf32, register, #tf.shard<(32,(4,8)):(4,(1,128))>>
      tf.store %2 to %1 : !tf.tile<1024xf32, register, #tf.shard<(32,(4,8)):(4,(1,128))>>, !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256>
      gpu.return
    }
    gpu.func @elements(%arg0: index {tf.name = "one"}, %arg1: memref<64xf32> {tf.align = 256 : i64, tf.name = "a"}, %arg2: memref<64xf64> {tf.align = 256 : i64}, %arg3: memref<64xf32> {tf.align = 256 : i64}, %arg4: memref<64xf16> {tf.align = 256 : i64}, %arg5: memref<64xbf16> {tf.align = 256 : i64}, %arg6: memref<64xf8E4M3FN> {tf.align = 256 : i64}, %arg7: memref<64xf8E5M2> {tf.align = 256 : i64}, %arg8: memref<64xf4E2M1FN> {tf.align = 256 : i64}, %arg9: memref<64xi64> {tf.align = 256 : i64}, %arg10: memref<64xi32> {tf.align = 256 : i64}, %arg11: memref<64xi16> {tf.align = 256 : i64}, %arg12: memref<64xi8> {tf.align = 256 : i64}, %arg13: memref<64xi4> {tf.align = 256 : i64}, %arg14: memref<64xui64> {tf.align = 256 : i64}, %arg15: memref<64xui32> {tf.align = 256 : i64}, %arg16: memref<64xui16> {tf.align = 256 : i64}, %arg17: memref<64xui8> {tf.align = 256 : i64}, %arg18: memref<64xui4> {tf.align = 256 : i64}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %0 = tf.global %arg1 : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>
      %1 = tf.global %arg2 : memref<64xf64> -> !tf.tile<64xf64, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %1 split(#tf.shard<(32,2):(2,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xf64, global, #tf.layout<64:1>, align = 256>
      %2 = tf.global %arg3 : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %2 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>
      %3 = tf.global %arg4 : memref<64xf16> -> !tf.tile<64xf16, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %3 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xf16, global, #tf.layout<64:1>, align = 256>
      %4 = tf.global %arg5 : memref<64xbf16> -> !tf.tile<64xbf16, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %4 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xbf16, global, #tf.layout<64:1>, align = 256>
      %5 = tf.global %arg6 : memref<64xf8E4M3FN> -> !tf.tile<64xf8E4M3FN, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %5 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xf8E4M3FN, global, #tf.layout<64:1>, align = 256>
      %6 = tf.global %arg7 : memref<64xf8E5M2> -> !tf.tile<64xf8E5M2, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %6 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xf8E5M2, global, #tf.layout<64:1>, align = 256>
      %7 = tf.global %arg8 : memref<64xf4E2M1FN> -> !tf.tile<64xf4E2M1FN, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %7 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xf4E2M1FN, global, #tf.layout<64:1>, align = 256>
      %8 = tf.global %arg9 : memref<64xi64> -> !tf.tile<64xi64, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %8 split(#tf.shard<(32,2):(2,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xi64, global, #tf.layout<64:1>, align = 256>
      %9 = tf.global %arg10 : memref<64xi32> -> !tf.tile<64xi32, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %9 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xi32, global, #tf.layout<64:1>, align = 256>
      %10 = tf.global %arg11 : memref<64xi16> -> !tf.tile<64xi16, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %10 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xi16, global, #tf.layout<64:1>, align = 256>
      %11 = tf.global %arg12 : memref<64xi8> -> !tf.tile<64xi8, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %11 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xi8, global, #tf.layout<64:1>, align = 256>
      %12 = tf.global %arg13 : memref<64xi4> -> !tf.tile<64xi4, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %12 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xi4, global, #tf.layout<64:1>, align = 256>
      %13 = tf.global %arg14 : memref<64xui64> -> !tf.tile<64xui64, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %13 split(#tf.shard<(32,2):(2,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xui64, global, #tf.layout<64:1>, align = 256>
      %14 = tf.global %arg15 : memref<64xui32> -> !tf.tile<64xui32, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %14 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xui32, global, #tf.layout<64:1>, align = 256>
      %15 = tf.global %arg16 : memref<64xui16> -> !tf.tile<64xui16, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %15 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xui16, global, #tf.layout<64:1>, align = 256>
      %16 = tf.global %arg17 : memref<64xui8> -> !tf.tile<64xui8, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %16 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xui8, global, #tf.layout<64:1>, align = 256>
      %17 = tf.global %arg18 : memref<64xui4> -> !tf.tile<64xui4, global, #tf.layout<64:1>, align = 256>
      tf.copy %0 to %17 split(#tf.shard<(16,4):(4,1)>) : !tf.tile<64xf32, global, #tf.layout<64:1>, align = 256>, !tf.tile<64xui4, global, #tf.layout<64:1>, align = 256>
      gpu.return
    }
  }
}

