// Faults that other compilers have shipped, each under its name. The executor
// stops at a stray, misaligned or racing access, and --verify compares each
// byte. Those of TMA's boxes, swizzles and tails are in tf-explain/tma.test.

// RUN: split-file %s %t
// DEFINE: %{run} = tf-run --device=cpu --verify --misalign
// DEFINE: %{ptx} = tf-opt --tf-lower-to-nvvm=remarks=false
// DEFINE: %{check} = | tf-translate --mlir-to-ptx | FileCheck %s --check-prefix

// A wide access that runs past a mask, or past the end of a buffer.
// RUN: %{run} %t/past.mlir --arg=arg2=101
// RUN: %{run} %t/past.mlir --arg=arg2=6
// RUN: %{ptx} %t/past.mlir %{check}=WIDE
// WIDE: ld.global.v4.b32

//--- past.mlir
!tile = !tf.tile<128xf32, global, #tf.layout<128:1>, align = 16>
gpu.module @kernels {
  gpu.func @past(%in: memref<101xf32> {tf.align = 16}, %out: memref<101xf32> {tf.align = 16}, %n: index) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<101xf32> -> !tile
    %to = tf.global %out : memref<101xf32> -> !tile
    tf.copy %from to %to valid [%n] : !tile, !tile
    gpu.barrier
    tf.copy %to to %from valid [101] : !tile, !tile
    gpu.return
  }
}

// A 2 B cp.async from an odd tail.
// RUN: %{run} %t/tail.mlir
// RUN: %{ptx} %t/tail.mlir %{check}=TAIL --implicit-check-not=cp.async.c{{[ag]}}
// TAIL: ld.global.b16
// RUN: sed 's/to %%stage split/to %%stage via("cp.async.ca") split/' %t/tail.mlir \
// RUN:   | not %{ptx} 2>&1 | FileCheck %s --check-prefix=PINNED-TAIL
// PINNED-TAIL: error: {{.*}}cp.async{{.*}}2 B

//--- tail.mlir
!run = !tf.tile<9xf16, global, #tf.layout<9:1>, align = 16>
!stage = !tf.tile<9xf16, shared, #tf.layout<9:1>, align = 16>
gpu.module @kernels {
  gpu.func @tail(%in: memref<9xf16> {tf.align = 16}, %out: memref<9xf16> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<9xf16> -> !run
    %to = tf.global %out : memref<9xf16> -> !run
    %stage = tf.alloc_shared : !stage
    tf.async_copy %from to %stage split(#tf.shard<(1,9):(0,1)>) : !run, !stage
    tf.async_commit
    tf.async_wait pending 0
    tf.copy %stage to %to : !stage, !run
    gpu.return
  }
}

// A padded shared tile filled as if it were dense. It is read back through its
// transpose, so that two wrong copies cannot cancel.
// RUN: %{run} %t/staged.mlir
// A swizzle that splits a vector: its atom is two elements.
// RUN: sed 's/(16,32):(36,1)/Sw<3,1,4> o (16,32):(32,1)/; s/(32,16):(1,36)/Sw<3,1,4> o (32,16):(1,32)/' %t/staged.mlir > %t/atom.mlir
// RUN: %{run} %t/atom.mlir
// RUN: %{ptx} %t/atom.mlir %{check}=ATOM
// ATOM: cp.async.ca.shared.global {{.*}}, 8

//--- staged.mlir
!rows = !tf.tile<16x32xf32, global, #tf.layout<(16,32):(32,1)>, align = 16>
!columns = !tf.tile<32x16xf32, global, #tf.layout<(32,16):(16,1)>, align = 16>
!stage = !tf.tile<16x32xf32, shared, #tf.layout<(16,32):(36,1)>, align = 1024>
!turned = !tf.tile<32x16xf32, shared, #tf.layout<(32,16):(1,36)>, align = 1024>
gpu.module @kernels {
  gpu.func @staged(%in: memref<512xf32> {tf.align = 16}, %out: memref<512xf32> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<512xf32> -> !rows
    %to = tf.global %out : memref<512xf32> -> !columns
    %stage = tf.alloc_shared : !stage
    tf.async_copy %from to %stage : !rows, !stage
    tf.async_commit
    tf.async_wait pending 0
    gpu.barrier
    %turned = tf.permute %stage [1, 0] : !stage
    tf.copy %turned to %to : !turned, !columns
    gpu.return
  }
}

// A swizzle applied to a base offset and then added to.
// RUN: %{run} %t/base.mlir --arg=arg2=3
// RUN: %{run} %t/base.mlir --arg=arg2=41

//--- base.mlir
!all = !tf.tile<256xf32, global, #tf.layout<256:1>, align = 16>
!part = !tf.tile<64xf32, global, #tf.layout<64:1>, align = 16>
!stage = !tf.tile<256xf32, shared, #tf.layout<Sw<3,2,3> o 256:1>, align = 1024>
!window = !tf.tile<64xf32, shared, #tf.layout<Sw<3,2,3> o ?{div=4} o 64:1>, align = 1024>
gpu.module @kernels {
  gpu.func @base(%in: memref<256xf32> {tf.align = 16}, %out: memref<64xf32> {tf.align = 16}, %i: index) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<256xf32> -> !all
    %to = tf.global %out : memref<64xf32> -> !part
    %stage = tf.alloc_shared : !stage
    tf.copy %from to %stage : !all, !stage
    gpu.barrier
    %window = tf.window %stage[%i * 4] [64] : !stage
    tf.copy %window to %to : !window, !part
    gpu.return
  }
}

// Two threads writing the two halves of one byte.
// RUN: not %{ptx} %t/halves.mlir 2>&1 | FileCheck %s --check-prefix=HALVES
// HALVES: error: {{.*}}byte
// RUN: sed 's/ split(.*>) :/ :/' %t/halves.mlir > %t/whole.mlir
// RUN: %{run} %t/whole.mlir

//--- halves.mlir
!nibbles = !tf.tile<32xi4, global, #tf.layout<32:1>, align = 16>
gpu.module @kernels {
  gpu.func @halves(%in: memref<32xi4> {tf.align = 16}, %out: memref<32xi4> {tf.align = 16}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<32xi4> -> !nibbles
    %to = tf.global %out : memref<32xi4> -> !nibbles
    tf.copy %from to %to split(#tf.shard<(32,1):(1,0)>) : !nibbles, !nibbles
    gpu.return
  }
}

// Offsets that wrap at 2^31 elements. The buffer is too large to fill, so the
// run only traces addresses: rows that wrapped would share their sectors.
// RUN: %{ptx} %t/wrap.mlir | tf-translate --mlir-to-ptx -o %t/wrap.ptx
// RUN: tf-explain %t/wrap.ptx --grid=1 --args=ptr,ptr --format=json | FileCheck %s --check-prefix=WRAP
// WRAP:      "totals"
// WRAP:      "global_load": {
// WRAP-NEXT:   "requests": 1,
// WRAP-NEXT:   "sectors": 32

//--- wrap.mlir
!far = !tf.tile<32xi8, global, #tf.layout<32:2147483648>, align = 256>
!near = !tf.tile<32xi8, global, #tf.layout<32:1>, align = 256>
gpu.module @kernels {
  gpu.func @wrap(%in: memref<?xi8> {tf.align = 256}, %out: memref<32xi8> {tf.align = 256}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in : memref<?xi8> -> !far
    %to = tf.global %out : memref<32xi8> -> !near
    tf.copy %from to %to split(#tf.shard<(32,1):(1,0)>) : !far, !near
    gpu.return
  }
}

// Alignment inferred from an index while the pointer, or an odd pitch, has less.
// RUN: %{run} %t/aligned.mlir
// RUN: sed 's/align = 4/align = 16/g; s/(32,1)/(33,1)/' %t/aligned.mlir > %t/pitch.mlir
// RUN: sed -i '/^!part/s/align = 16/align = 4/' %t/pitch.mlir
// RUN: %{run} %t/pitch.mlir
// RUN: sed '/^!part/s/align = 4/align = 16/' %t/aligned.mlir | not tf-opt 2>&1 | FileCheck %s --check-prefix=CLAIM
// RUN: sed '/^!part/s/align = 4/align = 16/' %t/pitch.mlir | not tf-opt 2>&1 | FileCheck %s --check-prefix=CLAIM
// CLAIM: error: {{.*}} cannot be aligned to 16 B: its base is only known to be aligned to 4 B

//--- aligned.mlir
!all = !tf.tile<8x32xf32, global, #tf.layout<(8,32):(32,1)>, align = 4>
!part = !tf.tile<2x16xf32, global, #tf.layout<(2,16):(32,1)>, align = 4>
gpu.module @kernels {
  gpu.func @aligned(%in: memref<264xf32> {tf.align = 4}, %out: memref<264xf32> {tf.align = 4}) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.block_id x
    %source = tf.global %in : memref<264xf32> -> !all
    %destination = tf.global %out : memref<264xf32> -> !all
    %from = tf.window %source[%i * 3, %i] [2, 16] : !all -> !part
    %to = tf.window %destination[%i * 3, %i] [2, 16] : !all -> !part
    tf.copy %from to %to : !part, !part
    gpu.return
  }
}
