// RUN: tf-opt %s --split-input-file --verify-diagnostics

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<4x16xf32, shared, #tf.layout<(4,16):(16,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{the source has shape 8x8, but the destination has 4x16}}
  tf.copy %a to %b : !a, !b
  return
}

// -----

!a = !tf.tile<?x8xf32, global, #tf.layout<(?,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{cannot copy a tile with run-time extents}}
  tf.copy %a to %b : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, shared, #tf.layout<(8,8):(7,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{the destination overlaps itself}}
  tf.copy %a to %b : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, register, #tf.shard<(32,2):(2,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(0,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{the destination overlaps itself}}
  tf.store %a to %b : !a, !b
  return
}

// -----

// `valid` masks the global side only.
!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, shared, #tf.layout<(8,8):(7,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{the destination overlaps itself}}
  tf.copy %a to %b valid [8, 7] : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{bad split}}
  tf.copy %a to %b split(#tf.shard<(32,1):(1,0)>) : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  // expected-error @below {{the split spans 64 threads, but the block has only 32}}
  tf.copy %a to %b split(#tf.shard<(64,1):(1,0)>) : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) attributes {gpu.known_grid_size = array<i32: 3, 1, 1>} {
  // expected-error @below {{the shard layout spans 2 blocks, but the grid has 3}}
  tf.copy %a to %b split(#tf.shard<(32,1,2):(1,0,32)>) : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, register, #tf.shard<(32,2):(2,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  // expected-error @below {{the register tile spans 32 threads, but the block has 64}}
  tf.store %a to %b : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{the valid extents 9x8 are not a part of the shape 8x8}}
  tf.copy %a to %b valid [9, 8] : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{the valid extents 8 are not a part of the shape 8x8}}
  tf.copy %a to %b valid [8] : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{unknown instruction 'cp.async'; expected one of auto, ld-st,}}
  tf.copy %a to %b via("cp.async") : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{width 12 is not a power of two}}
  tf.copy %a to %b width(12) : !a, !b
  return
}

// -----

!a = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
!b = !tf.tile<8x8xf32, global, #tf.layout<(8,8):(8,1)>>
func.func @bad(%a: !a, %b: !b) {
  // expected-error @below {{operand #1 must be a tile in shared memory}}
  tf.async_copy %a to %b : !a, !b
  return
}

// -----

func.func @bad() {
  // expected-error @below {{attribute 'pending' failed to satisfy constraint}}
  tf.async_wait pending -1
  return
}

// -----

!a = !tf.tile<8x8xf32, register, #tf.shard<(32,2):(2,1)>>
func.func @bad(%a: !a) {
  // expected-error @below {{each thread holds 'vector<2xf32>', not 'vector<4xf32>'}}
  %0 = tf.to_vector %a : !a -> vector<4xf32>
  return
}

// -----

!a = !tf.tile<8x8xf32, register, #tf.shard<(32,2):(2,1)>>
func.func @bad(%v: vector<2xf32>) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {
  // expected-error @below {{the register tile spans 32 threads, but the block has 64}}
  %0 = tf.from_vector %v : vector<2xf32> -> !a
  return
}
