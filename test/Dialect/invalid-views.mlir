// RUN: tf-opt %s --split-input-file --verify-diagnostics

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the view cannot be aligned to 64 B: its base is only known to be aligned to 32 B}}
  %0 = tf.window %tile[%i, 0] [8, 8] : !tile -> !tf.tile<8x8xf32, global, #tf.layout<(8,8):(65,1)>, align = 64>
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the view cannot be aligned to 8 B: its base is only known to be aligned to 4 B}}
  %0 = tf.window %tile[0, 1] [8, 8] : !tile -> !tf.tile<8x8xf32, global, #tf.layout<(8,8):(65,1)>, align = 8>
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the view has layout (8,8):(65,1), from which (8,8):(64,1) does not follow}}
  %0 = tf.window %tile[0, 0] [8, 8] : !tile -> !tf.tile<8x8xf32, global, #tf.layout<(8,8):(64,1)>>
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{from which (8,8):(?{div=2},1) does not follow}}
  %0 = tf.window %tile[0, 0] [8, 8] : !tile -> !tf.tile<8x8xf32, global, #tf.layout<(8,8):(?{div=2},1)>>
  return
}

// -----

// A window's start may not move from under a swizzle into the base.
!tile = !tf.tile<256xf32, shared, #tf.layout<Sw<2,2,3> o 256:1>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the view has layout Sw<2,2,3> o ?{div=8} o 8:1, from which Sw<2,2,3> o 8:1 does not follow}}
  %0 = tf.window %tile[%i] [8] : !tile -> !tf.tile<8xf32, shared, #tf.layout<Sw<2,2,3> o 8:1>>
  return
}

// -----

!tile = !tf.tile<64xi4, global, #tf.layout<64:1>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{as 8:1 its base would lie within a byte}}
  %0 = tf.window %tile[1] [8] : !tile -> !tf.tile<8xi4, global, #tf.layout<8:1>>
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{a view of global f32 cannot be shared f32}}
  %0 = tf.window %tile[0, 0] [8, 8] : !tile -> !tf.tile<8x8xf32, shared, #tf.layout<(8,8):(65,1)>>
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the window ends at 68 in dimension 1, but the tile ends at 64}}
  %0 = tf.window %tile[0, 60] [8, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the window has 1 dimensions, but the tile has 2}}
  %0 = tf.window %tile[0] [8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{the window has 2 starts, but 1 extents}}
  %0 = tf.window %tile[0, %i] [8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{offset or step -1 of dimension 0 is not between 0 and}}
  %0 = tf.window %tile[-1, 0] [8, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{a step must be positive, but is 0}}
  %0 = tf.window %tile[%i * 0, 0] [8, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{extent 0 is not between 1 and}}
  %0 = tf.window %tile[0, 0] [0, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{offset 140737488355328 * 65 overflows}}
  %0 = tf.window %tile[%i * 140737488355328, 0] [8, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{dimension 0 is taken whole, so it must start at 0}}
  %0 = tf.window %tile[1, 0] [?, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{dimension 0 cannot be dropped: its extent is not 1}}
  %0 = tf.window %tile[0, 0] [8, 8] drop [0] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{dimension 2 cannot be dropped: the window has 2}}
  %0 = tf.window %tile[0, 0] [8, 8] drop [2] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{a view must keep at least one dimension}}
  %0 = tf.window %tile[0, 0] [1, 1] drop [0, 1] : !tile
  return
}

// -----

!tile = !tf.tile<64xf32, global, #tf.layout<((8,8)):((1,16))>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{no layout describes 4 coordinates of dimension 0 from 0 plus a multiple of 2: they straddle the leaves of (8,8):(1,16)}}
  %0 = tf.window %tile[%i * 2] [4] : !tile
  return
}

// -----

!tile = !tf.tile<?xf32, global, #tf.layout<((?,8)):((1,?))>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{can only be cut if no leaf but its last has a run-time extent}}
  %0 = tf.window %tile[0] [4] : !tile
  return
}

// -----

!tile = !tf.tile<8xf32, global, #tf.layout<8:1>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{has 1 indices for 0 steps}}
  %0 = "tf.window"(%tile, %i) <{steps = array<i64: 0>, offsets = array<i64: 0>, extents = array<i64: 8>}> : (!tile, index) -> !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{[0, 0] is not a permutation of the tile's 2 dimensions}}
  %0 = tf.permute %tile [0, 0] : !tile
  return
}

// -----

!tile = !tf.tile<32xf32, register, #tf.shard<(32,1):(1,0)>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{needs a tile in memory}}
  %0 = tf.permute %tile [0] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{shape 64x32 does not have the 4096 elements of 64x64}}
  %0 = tf.reshape %tile [64, 32] : !tile
  return
}

// -----

!tile = !tf.tile<6x4xf32, global, #tf.layout<(6,4):(5,1)>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{no layout describes (6,4):(5,1) in shape 4x6: extent 4 straddles its leaves}}
  %0 = tf.reshape %tile [4, 6] : !tile
  return
}

// -----

!tile = !tf.tile<?xf32, global, #tf.layout<?:1>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{a tile with run-time extents cannot be reshaped}}
  %0 = tf.reshape %tile [8] : !tile
  return
}

// -----

!tile = !tf.tile<64x64xf32, global, #tf.layout<(64,64):(65,1)>, align = 256>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{shape 64x64 does not broadcast to 64x128}}
  %0 = tf.broadcast %tile [64, 128] : !tile
  return
}

// -----

!tile = !tf.tile<?xf32, global, #tf.layout<?:1>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{a tile with run-time extents cannot be broadcast}}
  %0 = tf.broadcast %tile [2, 8] : !tile
  return
}

// -----

!tile = !tf.tile<64xf32, global, #tf.layout<64:1>>
func.func @bad(%tile: !tile, %i: index) {
  // expected-error @below {{an index with an offset needs its step, as in %i * 8 + 1}}
  %0 = tf.window %tile[%i + 1] [8] : !tile
  return
}
