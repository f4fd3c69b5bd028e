// The optimizer keeps results and orderings. A CPU run fails on a race.

// RUN: tf-opt %s --tf-optimize-transfers -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: tf-opt %t --tf-optimize-transfers | diff %t -
// RUN: tf-run --device=cpu %t --verify --against=%s

#columns = #tf.shard<(64,64):(1,64)>
#rows = #tf.shard<((16,4),(4,16)):((256,1),(64,4))>
!buffer = memref<8192xi32>
!matrix = !tf.tile<64x64xi32, global, #tf.layout<(64,64):(64,1)>, align = 256>
!transposed = !tf.tile<64x64xi32, global, #tf.layout<(64,64):(1,64)>, align = 256>
!poor = !tf.tile<64x64xi32, register, #columns>
!good = !tf.tile<64x64xi32, register, #rows>
!line = !tf.tile<256xi32, global, #tf.layout<256:1>, align = 256>
// Four neighbouring lanes hold the same 16 elements.
!shared_by_four = !tf.tile<256xi32, register, #tf.shard<((4,16),16):((0,16),1)>>
!spread = !tf.tile<256xi32, register, #tf.shard<(64,4):(1,64)>>
!even = !tf.tile<64x64xi32, global, #tf.layout<(64,64):(128,2)>, align = 256>
!left = !tf.tile<64x64xi32, global, #tf.layout<(64,64):(128,1)>, align = 256>

module attributes {gpu.container_module} {
gpu.module @kernels {
  // CHECK-LABEL: @stores_from_the_lowest_holder
  // CHECK-NOT: tf.convert_layout
  // CHECK: gpu.return
  gpu.func @stores_from_the_lowest_holder(%out: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %thread = gpu.thread_id x
    %id = arith.index_cast %thread : index to i32
    %ids = vector.broadcast %id : i32 to vector<16xi32>
    %tile = tf.from_vector %ids : vector<16xi32> -> !shared_by_four
    %to = tf.global %out : !buffer -> !line
    tf.store %tile to %to : !shared_by_four, !line
    gpu.return
  }

  // Which holder an exchange reads depends on the layout of its result.
  // CHECK-LABEL: @keeps_an_exchange_of_differing_holders
  // CHECK: tf.convert_layout {{.*}} -> {{.*}}#tf.shard<(64,4):(1,64)>
  gpu.func @keeps_an_exchange_of_differing_holders(%out: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %thread = gpu.thread_id x
    %id = arith.index_cast %thread : index to i32
    %ids = vector.broadcast %id : i32 to vector<16xi32>
    %tile = tf.from_vector %ids : vector<16xi32> -> !shared_by_four
    %moved = tf.convert_layout %tile : !shared_by_four -> !spread
    %to = tf.global %out : !buffer -> !line
    tf.store %moved to %to : !spread, !line
    gpu.return
  }

  // CHECK-LABEL: @repairs_holders_that_agree
  // CHECK-NOT: ((4,16),16):((0,16),1)
  // CHECK: gpu.return
  gpu.func @repairs_holders_that_agree(%in: !buffer {tf.align = 256}, %out: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : !buffer -> !line
    %to = tf.global %out : !buffer -> !line
    %tile = tf.load %from : !line -> !shared_by_four
    tf.store %tile to %to : !shared_by_four, !line
    gpu.return
  }

  // CHECK-LABEL: @keeps_a_copy_in_place
  // CHECK: split(#tf.shard<(64,64):(1,64)>)
  gpu.func @keeps_a_copy_in_place(%data: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %data : !buffer -> !even
    %to = tf.global %data : !buffer -> !left
    tf.copy %from to %to split(#columns) : !even, !left
    gpu.return
  }

  // CHECK-LABEL: @keeps_a_copy_that_its_launch_puts_in_place
  // CHECK: split(#tf.shard<(64,64):(1,64)>)
  gpu.func @keeps_a_copy_that_its_launch_puts_in_place(%in: !buffer {tf.align = 256}, %out: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : !buffer -> !even
    %to = tf.global %out : !buffer -> !left
    tf.copy %from to %to split(#columns) : !even, !left
    gpu.return
  }

  // CHECK-LABEL: @repairs_a_copy_between_halves
  // CHECK-NOT: (64,64):(1,64)
  // CHECK: gpu.return
  gpu.func @repairs_a_copy_between_halves(%data: memref<8256xi32> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %data : memref<8256xi32> -> !left
    %to = tf.global %data[64] : memref<8256xi32> -> !left
    tf.copy %from to %to split(#columns) : !left, !left
    gpu.return
  }

  // CHECK-LABEL: @keeps_the_barrier_of_an_exchange
  // CHECK: tf.load
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: tf.convert_layout
  gpu.func @keeps_the_barrier_of_an_exchange(%a: !buffer {tf.align = 256}, %b: !buffer {tf.align = 256},
                                             %c: !buffer {tf.align = 256}, %d: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : !buffer -> !matrix
    %between = tf.global %b : !buffer -> !matrix
    %across = tf.global %b : !buffer -> !transposed
    %aside = tf.global %c : !buffer -> !matrix
    %out = tf.global %d : !buffer -> !transposed
    tf.copy %in to %between split(#rows) : !matrix, !matrix
    %loaded = tf.load %in : !matrix -> !poor
    %exchanged = tf.convert_layout %loaded : !poor -> !good
    tf.store %exchanged to %aside : !good, !matrix
    tf.copy %across to %out split(#tf.shard<(64,(4,16)):(4,(1,256))>) : !transposed, !transposed
    gpu.return
  }

  // CHECK-LABEL: @drops_barriers_that_order_nothing
  // CHECK-NOT: gpu.barrier
  // CHECK-NOT: (64,64):(1,64)
  // CHECK: gpu.return
  gpu.func @drops_barriers_that_order_nothing(%a: !buffer {tf.align = 256}, %b: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %in = tf.global %a[%i * 4096] : !buffer -> !matrix
      %out = tf.global %b[%i * 4096] : !buffer -> !matrix
      %loaded = tf.load %in : !matrix -> !poor
      %exchanged = tf.convert_layout %loaded : !poor -> !good
      tf.store %exchanged to %out : !good, !matrix
    }
    gpu.return
  }
}

func.func @host(%data: !buffer) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch_func @kernels::@keeps_a_copy_that_its_launch_puts_in_place
      blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%data : !buffer, %data : !buffer)
  return
}
}
