// Each kernel has the least fence that orders the threads' accesses before TMA's.
// The first fence of a kernel that loads follows its mbarrier's initialization.

// RUN: tf-opt %s --tf-assign-threads --convert-tf-to-nvvm | FileCheck %s --implicit-check-not=fence.proxy

// From sm_100 on, a load names the block's own shared memory.
// RUN: tf-opt %s --tf-lower-to-nvvm='remarks=false target=sm_120' | tf-translate --mlir-to-ptx \
// RUN:   | FileCheck %s --check-prefix=BLACKWELL --implicit-check-not=shared::cluster
// BLACKWELL: .version 8.7
// BLACKWELL: cp.async.bulk.shared::cta.global.mbarrier

!buffer = memref<1024xf32>
!global = !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256>
!shared = !tf.tile<1024xf32, shared, #tf.layout<1024:1>, align = 128>
!values = !tf.tile<1024xf32, register, #tf.shard<(256,4):(4,1)>>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  // CHECK-LABEL: @shared_read_then_load
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: cp.async.bulk.shared::cluster
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: cp.async.bulk.shared::cluster
  gpu.func @shared_read_then_load(%a: !buffer {tf.align = 256}, %b: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %in = tf.global %a : !buffer -> !global
    %out = tf.global %b : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    tf.copy %in to %stage via("tma") : !global, !shared
    gpu.barrier
    %values = tf.load %stage : !shared -> !values
    gpu.barrier
    tf.copy %in to %stage via("tma") : !global, !shared
    tf.store %values to %out : !values, !global
    gpu.return
  }

  func.func @read(%stage: !shared) -> !values attributes {gpu.known_block_size = array<i32: 256, 1, 1>} {
    %values = tf.load %stage : !shared -> !values
    return %values : !values
  }

  // CHECK-LABEL: @read_in_a_call_of_the_last_trip
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: scf.for
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: cp.async.bulk.shared::cluster
  gpu.func @read_in_a_call_of_the_last_trip(%a: !buffer {tf.align = 256}, %trips: index) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %in = tf.global %a : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %trip = %zero to %trips step %one {
      tf.copy %in to %stage via("tma") : !global, !shared
      gpu.barrier
      %values = func.call @read(%stage) : (!shared) -> !values
      gpu.barrier
    }
    gpu.return
  }

  // CHECK-LABEL: @global_write_then_load
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: fence.proxy.async;
  // CHECK: cp.async.bulk.shared::cluster
  gpu.func @global_write_then_load(%a: !buffer {tf.align = 256}, %x: f32) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %in = tf.global %a : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    %thread = gpu.thread_id x
    memref.store %x, %a[%thread] : !buffer
    gpu.barrier
    tf.copy %in to %stage via("tma") : !global, !shared
    gpu.return
  }

  // CHECK-LABEL: @global_read_then_store
  // CHECK: fence.proxy.async;
  // CHECK: gpu.barrier
  // CHECK: cp.async.bulk.global
  gpu.func @global_read_then_store(%a: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %both = tf.global %a : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    %values = tf.load %both : !global -> !values
    tf.store %values to %stage : !values, !shared
    gpu.barrier
    tf.copy %stage to %both via("tma") : !shared, !global
    gpu.return
  }

  // CHECK-LABEL: @shared_write_then_store
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: gpu.barrier
  // CHECK: cp.async.bulk.global
  gpu.func @shared_write_then_store(%a: !buffer {tf.align = 256}, %x: f32) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %out = tf.global %a : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    %splat = vector.broadcast %x : f32 to vector<4xf32>
    %values = tf.from_vector %splat : vector<4xf32> -> !values
    tf.store %values to %stage : !values, !shared
    gpu.barrier
    tf.copy %stage to %out via("tma") : !shared, !global
    gpu.return
  }

  // Two reads do not conflict.
  // CHECK-LABEL: @global_read_then_load
  // CHECK: fence.proxy.async.shared::cta
  // CHECK: cp.async.bulk.shared::cluster
  gpu.func @global_read_then_load(%a: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %in = tf.global %a : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    %values = tf.load %in : !global -> !values
    tf.copy %in to %stage via("tma") : !global, !shared
    gpu.return
  }
}
