// A copy reads all of its source before it writes, whichever threads move what.

// RUN: tf-run --device=cpu %s --kernel=apart --dump=arg1=%t.expected
// RUN: tf-run --device=cpu %s --kernel=in_place --dump=arg0=%t.direct
// RUN: cmp %t.expected %t.direct
// RUN: tf-run --device=cpu %s --kernel=in_a_call --dump=arg0=%t.called
// RUN: cmp %t.expected %t.called
// RUN: sed '/@in_place/,/return/s/ split(#rows)//' %s | tf-run --device=cpu --kernel=in_place --dump=arg0=%t.open
// RUN: cmp %t.expected %t.open
// RUN: sed 's/(32,64):(1,32)/(32,64):(64,1)/' %s | tf-run --device=cpu --kernel=in_place --dump=arg0=%t.across
// RUN: cmp %t.expected %t.across

#rows = #tf.shard<(32,64):(1,32)>
!buffer = memref<2048xi32>
!forwards = !tf.tile<32x64xi32, global, #tf.layout<(32,64):(64,1)>, align = 256>
!backwards = !tf.tile<32x64xi32, global, #tf.layout<63 o (32,64):(64,-1)>, align = 256>

gpu.module @kernels {
  gpu.func @apart(%in: !buffer {tf.align = 256}, %out: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : !buffer -> !forwards
    %to = tf.global %out : !buffer -> !backwards
    tf.copy %from to %to split(#rows) : !forwards, !backwards
    gpu.return
  }

  gpu.func @in_place(%data: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %data : !buffer -> !forwards
    %to = tf.global %data : !buffer -> !backwards
    tf.copy %from to %to split(#rows) : !forwards, !backwards
    gpu.return
  }

  func.func @reverse(%from: !forwards, %to: !backwards) {
    tf.copy %from to %to split(#rows) : !forwards, !backwards
    return
  }

  gpu.func @in_a_call(%data: !buffer {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %data : !buffer -> !forwards
    %to = tf.global %data : !buffer -> !backwards
    func.call @reverse(%from, %to) : (!forwards, !backwards) -> ()
    gpu.return
  }
}
