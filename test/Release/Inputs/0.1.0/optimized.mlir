module {
  gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
    gpu.func @gemm_store_direct(%arg0: memref<142606336xbf16> {tf.align = 256 : i64, tf.name = "C"}) kernel attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 68, 64, 1>} {
      %0 = tf.global %arg0 : memref<142606336xbf16> -> !tf.tile<8192x17408xbf16, global, #tf.layout<(8192,17408):(17408,1)>, align = 256>
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %thread_id_x = gpu.thread_id  x
      %c4 = arith.constant 4 : index
      %c16 = arith.constant 16 : index
      %c32 = arith.constant 32 : index
      %c128 = arith.constant 128 : index
      %c8704 = arith.constant 8704 : index
      %1 = arith.divui %thread_id_x, %c32 : index
      %2 = arith.remui %thread_id_x, %c32 : index
      %3 = arith.divui %2, %c4 : index
      %4 = arith.remui %2, %c4 : index
      %5 = arith.muli %1, %c16 : index
      %6 = arith.muli %block_id_y, %c128 : index
      %7 = arith.muli %block_id_x, %c128 : index
      %8 = arith.addi %5, %3 : index
      %9 = arith.addi %6, %8 : index
      %10 = arith.addi %7, %4 : index
      %11 = arith.muli %9, %c8704 : index
      %12 = arith.addi %11, %10 : index
      %13 = arith.index_cast %12 : index to i32
      %cst = arith.constant dense<[0, 69632, 4, 69636, 8, 69640, 12, 69644, 16, 69648, 20, 69652, 24, 69656, 28, 69660, 32, 69664, 36, 69668, 40, 69672, 44, 69676, 48, 69680, 52, 69684, 56, 69688, 60, 69692, 64, 69696, 68, 69700, 72, 69704, 76, 69708, 80, 69712, 84, 69716, 88, 69720, 92, 69724, 96, 69728, 100, 69732, 104, 69736, 108, 69740, 112, 69744, 116, 69748, 120, 69752, 124, 69756]> : vector<64xi32>
      %14 = vector.broadcast %13 : i32 to vector<64xi32>
      %15 = arith.addi %14, %cst : vector<64xi32>
      %cst_0 = arith.constant dense<-1640531535> : vector<64xi32>
      %16 = arith.muli %15, %cst_0 : vector<64xi32>
      %17 = vector.bitcast %16 : vector<64xi32> to vector<128xbf16>
      %18 = tf.from_vector %17 : vector<128xbf16> -> !tf.tile<128x256xbf16, register, #tf.shard<((4,8,8),(2,2,32)):((256,1,16),(128,8,1024))>>
      %19 = tf.window %0[%block_id_y * 128, %block_id_x * 256] [128, 256] : !tf.tile<8192x17408xbf16, global, #tf.layout<(8192,17408):(17408,1)>, align = 256> -> !tf.tile<128x256xbf16, global, #tf.layout<(128,256):(17408,1)>, align = 256>
      %20 = tf.convert_layout %18 : !tf.tile<128x256xbf16, register, #tf.shard<((4,8,8),(2,2,32)):((256,1,16),(128,8,1024))>> -> !tf.tile<128x256xbf16, register, #tf.shard<((4,8,8),(8,8,2)):((1024,1,16),(128,4096,8))>>
      tf.store %20 to %19 : !tf.tile<128x256xbf16, register, #tf.shard<((4,8,8),(8,8,2)):((1024,1,16),(128,4096,8))>>, !tf.tile<128x256xbf16, global, #tf.layout<(128,256):(17408,1)>, align = 256>
      gpu.return
    }
  }
}

