// RUN: tf-opt %s --inline --cse --canonicalize | FileCheck %s

!line = !tf.tile<64xf32, global, #tf.layout<64:1>>
!half = !tf.tile<32xf32, global, #tf.layout<32:1>>
!stage = !tf.tile<32xf32, shared, #tf.layout<32:1>>
!values = !tf.tile<32xf32, register, #tf.shard<(32,1):(1,0)>>

func.func private @move(%from: !half, %to: !stage) {
  tf.async_copy %from to %to : !half, !stage
  return
}

// Equal views merge and dead reads go, but allocations, writes and waits stay,
// and no read crosses a wait.
// CHECK-LABEL: @effects
// CHECK-NEXT: tf.window
// CHECK-NEXT: tf.alloc_shared
// CHECK-NEXT: tf.alloc_shared
// CHECK-NEXT: tf.async_copy
// CHECK-NEXT: tf.async_commit
// CHECK-NEXT: %[[EARLY:.*]] = tf.load
// CHECK-NEXT: tf.async_wait
// CHECK-NEXT: %[[LATE:.*]] = tf.load
// CHECK-NEXT: tf.store %[[EARLY]]
// CHECK-NEXT: tf.store %[[LATE]]
// CHECK-NEXT: return
func.func @effects(%line: !line, %i: index) {
  %first = tf.window %line[%i] [32] : !line
  %second = tf.window %line[%i] [32] : !line
  %stage = tf.alloc_shared : !stage
  %other = tf.alloc_shared : !stage
  %dead = tf.load %first : !half -> !values
  call @move(%first, %stage) : (!half, !stage) -> ()
  tf.async_commit
  %early = tf.load %stage : !stage -> !values
  tf.async_wait pending 0
  %late = tf.load %stage : !stage -> !values
  %vector = tf.to_vector %late : !values -> vector<1xf32>
  %same = tf.from_vector %vector : vector<1xf32> -> !values
  tf.store %early to %other : !values, !stage
  tf.store %same to %second : !values, !half
  return
}
