// RUN: tf-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a tile cannot hold i1}}
!bad = !tf.tile<8xi1, global, #tf.layout<8:1>>

// -----

// expected-error @below {{a tile cannot hold index}}
!bad = !tf.tile<8xindex, global, #tf.layout<8:1>>

// -----

// expected-error @below {{a tile cannot hold si8}}
!bad = !tf.tile<8xsi8, global, #tf.layout<8:1>>

// -----

// expected-error @below {{a tile needs at least one dimension}}
!bad = !tf.tile<f32, global, #tf.layout<1:0>>

// -----

// expected-error @below {{expected one of [global, shared, register]}}
!bad = !tf.tile<8xf32, local, #tf.layout<8:1>>

// -----

// expected-error @below {{the tile has shape 8x4, but its layout (4,8):(8,1) has shape 4x8}}
!bad = !tf.tile<8x4xf32, global, #tf.layout<(4,8):(8,1)>>

// -----

// expected-error @below {{the tile has shape 8, but its layout ?:1 has shape ?}}
!bad = !tf.tile<8xf32, global, #tf.layout<?:1>>

// -----

// expected-error @below {{only a global tile may have run-time extents, but this shared tile is ?}}
!bad = !tf.tile<?xf32, shared, #tf.layout<?:1>>

// -----

// expected-error @below {{alignment 24 is not a power of two from 4}}
!bad = !tf.tile<8xf32, global, #tf.layout<8:1>, align = 24>

// -----

// expected-error @below {{alignment 2 is not a power of two from 4}}
!bad = !tf.tile<8xf32, global, #tf.layout<8:1>, align = 2>

// -----

// expected-error @below {{a register tile has no alignment}}
!bad = !tf.tile<32xf32, register, #tf.shard<(32,1):(1,0)>, align = 16>

// -----

// expected-error @below {{a register tile needs a #tf.shard}}
!bad = !tf.tile<8xf32, register, #tf.layout<8:1>>

// -----

// expected-error @below {{a tile in memory needs a #tf.layout}}
!bad = !tf.tile<32xf32, shared, #tf.shard<(32,1):(1,0)>>

// -----

// expected-error @below {{misses}}
!bad = !tf.tile<64xf32, register, #tf.shard<(32,1):(2,0)>>

// -----

// expected-error @below {{overflow}}
!bad = !tf.tile<4294967296x4294967296xf32, global, #tf.layout<(4294967296,4294967296):(4294967296,1)>>

// -----

// expected-error @below {{stride}}
!bad = !tf.tile<8x4xf32, global, #tf.layout<(8,4):(1)>>

// -----

// expected-error @below {{unknown attribute #tf.tiling; expected layout, shard or efficiency}}
#bad = #tf.tiling<8:1>

// -----

// expected-error @below {{figure is out of range}}
// expected-error @below {{parameter 'width'}}
#bad = #tf.efficiency<kind = exact, width = -4>

// -----

// expected-error @below {{needs a #tf.efficiency as}}
func.func private @bad() attributes {tf.efficiency = 1}

// -----

// expected-error @below {{has the unknown attribute "tf.align"}}
func.func private @bad() attributes {tf.align = 16}
