// RUN: tf-opt %s --tf-optimize-transfers -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: tf-opt %t --tf-optimize-transfers | diff %t -
// RUN: tf-opt %s --tf-optimize-transfers=keep-pins=true | FileCheck %s --check-prefix=PINNED

!matrix = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(32,1)>, align = 256>
!stage = !tf.tile<32x32xf32, shared, #tf.layout<(32,32):(32,1)>, align = 1024>
// Each thread holds a row.
#rows = #tf.shard<(32,32):(1,32)>
!rows = !tf.tile<32x32xf32, register, #rows>
!fragment = !tf.tile<16x16xf16, register, #tf.shard<((4,8),(2,2,2)):((32,1),(16,8,128))>>
!lines = !tf.tile<16x32xi32, global, #tf.layout<(16,32):(2048,1)>, align = 128>
!cores = !tf.tile<16x32xi32, shared, #tf.layout<(16,(4,8)):(4,(1,64))>, align = 1024>
!spaced = !tf.tile<16x16xf16, shared, #tf.layout<(16,16):(65,1)>, align = 1024>

gpu.module @kernels {
  func.func private @unseen(!stage)

  // CHECK-LABEL: @swizzles_for_all_copies
  // CHECK: tf.alloc_shared : {{.*}}Sw<3,2,3> o (2,32,32):(1024,32,1)
  // CHECK: tf.store {{.*}}#tf.shard<(32,32):(1,32)>{{.*}}Sw<3,2,3> o 1024 o
  // CHECK-NOT: gpu.barrier
  gpu.func @swizzles_for_all_copies(%x: vector<32xf32>) kernel {
    %stages = tf.alloc_shared : !tf.tile<2x32x32xf32, shared, #tf.layout<(2,32,32):(1024,32,1)>, align = 1024>
    %stage = tf.window %stages[1, 0, 0] [1, 32, 32] drop [0]
        : !tf.tile<2x32x32xf32, shared, #tf.layout<(2,32,32):(1024,32,1)>, align = 1024>
    %rows = tf.from_vector %x : vector<32xf32> -> !rows
    tf.store %rows to %stage : !rows, !stage
    gpu.return
  }

  // Neither layout may change, but the order of each thread's stores may.
  // CHECK-LABEL: @reorders_where_a_buffer_escapes
  // CHECK: tf.alloc_shared : {{.*}}#tf.layout<(32,32):(32,1)>
  // CHECK: tf.convert_layout {{.*}} -> {{.*}}Sw<3,0,-7>
  // CHECK-NOT: gpu.barrier
  gpu.func @reorders_where_a_buffer_escapes(%x: vector<32xf32>) kernel {
    %stage = tf.alloc_shared : !stage
    %rows = tf.from_vector %x : vector<32xf32> -> !rows
    tf.store %rows to %stage : !rows, !stage
    func.call @unseen(%stage) : (!stage) -> ()
    gpu.return
  }

  // CHECK-LABEL: @regroups_through_a_loop
  // CHECK-NOT: (32,32):(1,32)
  // CHECK-NOT: tf.convert_layout
  // CHECK-NOT: gpu.barrier
  // CHECK: gpu.return
  gpu.func @regroups_through_a_loop(%buffer: memref<1024xf32> {tf.align = 256},
                                    %scale: f32, %trips: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zeros = arith.constant dense<0.0> : vector<32xf32>
    %scales = vector.broadcast %scale : f32 to vector<32xf32>
    %matrix = tf.global %buffer : memref<1024xf32> -> !matrix
    %sum = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %zeros) -> vector<32xf32> {
      %rows = tf.load %matrix : !matrix -> !rows
      %x = tf.to_vector %rows : !rows -> vector<32xf32>
      %new = math.fma %x, %scales, %old : vector<32xf32>
      scf.yield %new : vector<32xf32>
    }
    %sums = tf.from_vector %sum : vector<32xf32> -> !rows
    tf.store %sums to %matrix : !rows, !matrix
    gpu.return
  }

  // A number that differs between threads shows which thread has an element.
  // CHECK-LABEL: @exchanges_where_threads_differ
  // CHECK: tf.from_vector {{.*}}#tf.shard<(32,32):(1,32)>
  // CHECK: tf.convert_layout
  // CHECK-NEXT: tf.store
  gpu.func @exchanges_where_threads_differ(%buffer: memref<1024xf32> {tf.align = 256}) kernel {
    %thread = gpu.thread_id x
    %integer = arith.index_cast %thread : index to i32
    %number = arith.sitofp %integer : i32 to f32
    %x = vector.broadcast %number : f32 to vector<32xf32>
    %rows = tf.from_vector %x : vector<32xf32> -> !rows
    %matrix = tf.global %buffer : memref<1024xf32> -> !matrix
    tf.store %rows to %matrix : !rows, !matrix
    gpu.return
  }

  // Each thread read only what it had waited for itself.
  // CHECK-LABEL: @places_a_barrier
  // CHECK: tf.async_wait
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: tf.copy
  gpu.func @places_a_barrier(%in: memref<1024xf32> {tf.align = 256},
                             %out: memref<1024xf32> {tf.align = 256}) kernel {
    %from = tf.global %in : memref<1024xf32> -> !matrix
    %to = tf.global %out : memref<1024xf32> -> !matrix
    %stage = tf.alloc_shared : !stage
    tf.async_copy %from to %stage split(#rows) : !matrix, !stage
    tf.async_commit
    tf.async_wait pending 0
    tf.copy %stage to %to split(#rows) : !stage, !matrix
    gpu.return
  }

  // The new layout suits stmatrix, in which a lane stores what others hold.
  // CHECK-LABEL: @places_a_barrier_for_a_matrix
  // CHECK: tf.store
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: tf.load
  gpu.func @places_a_barrier_for_a_matrix(%x: vector<8xf16>) kernel {
    %stage = tf.alloc_shared : !spaced
    %fragment = tf.from_vector %x : vector<8xf16> -> !fragment
    tf.store %fragment to %stage : !fragment, !spaced
    %again = tf.load %stage : !spaced -> !fragment
    %y = tf.to_vector %again : !fragment -> vector<8xf16>
    %first = vector.extract %y[0] : f16 from vector<8xf16>
    gpu.return
  }

  // CHECK-LABEL: @keeps_a_split_that_others_may_rely_on
  // CHECK: split(#tf.shard<(32,32):(1,32)>)
  gpu.func @keeps_a_split_that_others_may_rely_on(
      %in: memref<1024xf32> {tf.align = 256}, %out: memref<1024xf32> {tf.align = 256},
      %number: f32) kernel {
    %from = tf.global %in : memref<1024xf32> -> !matrix
    %to = tf.global %out : memref<1024xf32> -> !matrix
    %thread = gpu.thread_id x
    tf.copy %from to %to split(#rows) : !matrix, !matrix
    memref.store %number, %out[%thread] : memref<1024xf32>
    gpu.return
  }

  // CHECK-LABEL: @drops_a_costly_pin
  // CHECK-NOT: width(4)
  // PINNED-LABEL: @drops_a_costly_pin
  // PINNED: width(4)
  gpu.func @drops_a_costly_pin(%in: memref<1024xf32> {tf.align = 256},
                               %out: memref<1024xf32> {tf.align = 256}) kernel {
    %from = tf.global %in : memref<1024xf32> -> !matrix
    %to = tf.global %out : memref<1024xf32> -> !matrix
    tf.copy %from to %to split(#tf.shard<((8,4),(4,8)):((128,1),(32,4))>) width(4) : !matrix, !matrix
    gpu.return
  }

  // The split that has no conflict would store to twice the lines.
  // CHECK-LABEL: @keeps_whole_lines
  // CHECK: tf.copy {{.*}} split(#tf.shard<((2,2,2,2,2,2),(2,2,2)):((1,128,64,256,2,4),(16,32,8))>)
  gpu.func @keeps_whole_lines(%in: memref<?xi32> {tf.align = 256}, %out: memref<?xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %from = tf.global %in : memref<?xi32> -> !lines
    %to = tf.global %out : memref<?xi32> -> !lines
    %stage = tf.alloc_shared : !cores
    tf.async_copy %from to %stage : !lines, !cores
    tf.async_commit
    tf.async_wait pending 0
    gpu.barrier
    tf.copy %stage to %to split(#tf.shard<((2,2,2,2,2,2),(2,2,2)):((1,128,64,256,2,4),(16,32,8))>) : !cores, !lines
    gpu.return
  }

  // Only an exchange between warps would help, and there is no room for it.
  // CHECK-LABEL: @stays_within_shared_memory
  // CHECK: tf.alloc_shared
  // CHECK-NOT: tf.convert_layout
  // CHECK: gpu.return
  gpu.func @stays_within_shared_memory(%x: vector<32xf32>,
                                       %out: memref<4096xf32> {tf.align = 256}) kernel {
    %all = tf.alloc_shared : !tf.tile<232448xi8, shared, #tf.layout<232448:1>, align = 128>
    %to = tf.global %out : memref<4096xf32> -> !tf.tile<4096xf32, global, #tf.layout<4096:1>, align = 256>
    %across = tf.from_vector %x : vector<32xf32> -> !tf.tile<4096xf32, register, #tf.shard<((32,4),32):((128,1),4)>>
    tf.store %across to %to : !tf.tile<4096xf32, register, #tf.shard<((32,4),32):((128,1),4)>>,
        !tf.tile<4096xf32, global, #tf.layout<4096:1>, align = 256>
    gpu.return
  }
}
