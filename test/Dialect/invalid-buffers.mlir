// RUN: tf-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{argument 0 has tf.align = 48 : i64: alignment 48 is not a power of two}}
func.func private @bad(memref<8xf32> {tf.align = 48})

// -----

// expected-error @below {{only a memref of numbers has an alignment}}
func.func private @bad(index {tf.align = 16})

// -----

// expected-error @below {{expected a number of bytes}}
func.func private @bad(memref<8xf32> {tf.align = "16"})

// -----

// expected-error @below {{expected a string}}
func.func private @bad(memref<8xf32> {tf.name = 1})

// -----

// expected-error @below {{expected tf.align or tf.name}}
func.func private @bad(memref<8xf32> {tf.alignment = 16})

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  // expected-error @below {{the tile cannot be aligned to 16 B: its buffer promises only 4 B (tf.align)}}
  %0 = tf.global %buffer : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>, align = 16>
  return
}

// -----

func.func @bad(%buffer: memref<?xf32> {tf.align = 256}, %i: index) {
  // expected-error @below {{the tile cannot be aligned to 16 B: its offset leaves 8 B of the buffer's 256 B}}
  %0 = tf.global %buffer[%i * 4 + 2] : memref<?xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>, align = 16>
  return
}

// -----

func.func @bad(%buffer: memref<?xi4> {tf.align = 256}, %i: index) {
  // expected-error @below {{the tile's base may lie within a byte}}
  %0 = tf.global %buffer[%i] : memref<?xi4> -> !tf.tile<64xi4, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  // expected-error @below {{the tile reaches element 64, but its buffer has only 64}}
  %0 = tf.global %buffer[1] : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  // expected-error @below {{the tile reaches element -63, before its buffer}}
  %0 = tf.global %buffer : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:-1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  // expected-error @below {{offset or step -1 is not between 0 and}}
  %0 = tf.global %buffer[-1] : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf16>, %i: index) {
  // expected-error @below {{the buffer holds f16, but the tile holds f32}}
  %0 = tf.global %buffer : memref<64xf16> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{needs a dense buffer in global memory}}
  %0 = tf.global %buffer : memref<64xf32, strided<[2]>> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32, 3>, %i: index) {
  // expected-error @below {{needs a dense buffer in global memory}}
  %0 = tf.global %buffer : memref<64xf32, 3> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  // expected-error @below {{layout 64:? has 1 run-time entries, but 0 are given}}
  %0 = tf.global %buffer : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:?>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  %six = arith.constant 6 : index
  // expected-error @below {{entry ?{div=4} is given 6, which is no multiple of 4}}
  %0 = tf.global %buffer (%six) : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:?{div=4}>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>, %i: index) {
  // expected-error @below {{has a run-time offset; write it in brackets}}
  %0 = tf.global %buffer : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<? o 64:1>>
  return
}

// -----

func.func @bad(%buffer: memref<64xf32>) {
  // expected-error @below {{needs a step exactly when it has an index}}
  %0 = tf.global %buffer {step = 4} : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad() {
  %buffer = memref.alloc() : memref<64xf32>
  // expected-error @below {{needs a buffer that is an argument of the kernel}}
  %0 = tf.global %buffer : memref<64xf32> -> !tf.tile<64xf32, global, #tf.layout<64:1>>
  return
}

// -----

func.func @bad() {
  // expected-error @below {{needs a static layout, but has 8:?}}
  %0 = tf.alloc_shared : !tf.tile<8xf32, shared, #tf.layout<8:?>>
  return
}

// -----

func.func @bad() {
  // expected-error @below {{the tile reaches element -7, before its buffer}}
  %0 = tf.alloc_shared : !tf.tile<8xf32, shared, #tf.layout<8:-1>>
  return
}

// -----

func.func @bad(%taken: i1) {
  scf.if %taken {
    // expected-error @below {{must stand directly in the entry block of a kernel}}
    %0 = tf.alloc_shared : !tf.tile<8xf32, shared, #tf.layout<8:1>>
  }
  return
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @bad() kernel {
    %0 = tf.alloc_shared : !tf.tile<232448xi8, shared, #tf.layout<232448:1>>
    // expected-error @below {{the kernel needs 232449 B of shared memory, but a block has at most 232448 B on sm_90}}
    %1 = tf.alloc_shared : !tf.tile<1xi8, shared, #tf.layout<1:1>>
    gpu.return
  }
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_75">] {
  gpu.func @bad() workgroup(%own: memref<1xf32, #gpu.address_space<workgroup>>) kernel {
    // expected-error @below {{the kernel needs 65540 B of shared memory, but a block has at most 65536 B on sm_75}}
    %0 = tf.alloc_shared : !tf.tile<65536xi8, shared, #tf.layout<65536:1>>
    gpu.return
  }
}
