// Tiles pass through branches, selects and calls.

// RUN: split-file %s %t
// RUN: cat %t/types.mlir %t/passed.mlir > %t/all.mlir
// RUN: tf-run --device=cpu %t/all.mlir --kernel=branches --arg=arg3=0 --dump=arg0=%t/0 --dump=arg1=%t/1 --dump=arg2=%t/2
// RUN: cmp %t/1 %t/2
// RUN: not cmp %t/0 %t/2
// RUN: tf-run --device=cpu %t/all.mlir --kernel=branches --arg=arg3=1 --dump=arg0=%t/0 --dump=arg2=%t/2
// RUN: cmp %t/0 %t/2
// RUN: tf-run --device=cpu %t/all.mlir --kernel=selects --arg=arg3=0 --dump=arg1=%t/1 --dump=arg2=%t/2
// RUN: cmp %t/1 %t/2
// RUN: tf-run --device=cpu %t/all.mlir --kernel=selects --arg=arg3=1 --dump=arg0=%t/0 --dump=arg2=%t/2
// RUN: cmp %t/0 %t/2

// DEFINE: %{refused} = | not tf-opt --convert-tf-to-nvvm 2>&1 | FileCheck %s --check-prefix
// RUN: cat %t/types.mlir %t/callee-threads.mlir %{refused}=CALLEE
// RUN: cat %t/types.mlir %t/unstated-threads.mlir %{refused}=UNSTATED
// RUN: cat %t/types.mlir %t/callee-allocates.mlir %{refused}=ALLOCATES
// RUN: cat %t/types.mlir %t/tile-argument.mlir %{refused}=ARGUMENT
// RUN: cat %t/types.mlir %t/callee-threads.mlir \
// RUN:   | sed 's/tile: !array) {/tile: !array) attributes {gpu.known_block_size = array<i32: 64, 1, 1>} {/; s/32, 1, 1/8, 8, 1/' %{refused}=SHAPE
// RUN: cat %t/types.mlir %t/dynamic.mlir %{refused}=DYNAMIC
// SHAPE: error: 'tf.copy' op stands in a function that states another block than the kernel 'caller'
// DYNAMIC: error: 'gpu.dynamic_shared_memory' op would overlap the kernel's shared tiles
// CALLEE: error: 'tf.copy' op is written for a block of 64 threads, but the kernel 'caller' runs it with 32
// UNSTATED: error: 'tf.copy' op is written for a block of 32 threads, but the kernel 'unstated' runs it with 64
// ALLOCATES: error: 'tf.alloc_shared' op must stand in a gpu.func kernel to be lowered
// ARGUMENT: error: 'gpu.func' op cannot take or return a tile

//--- types.mlir
#split = #tf.shard<(64,2):(2,1)>
!buffer = memref<128xi32>
!array = !tf.tile<128xi32, global, #tf.layout<128:1>, align = 4>
!values = !tf.tile<128xi32, register, #split>

//--- passed.mlir
gpu.module @kernels {
  func.func @put(%values: !values, %to: !array) {
    tf.store %values to %to : !values, !array
    return
  }
  gpu.func @branches(%a: !buffer, %b: !buffer, %out: !buffer, %pick: i32) kernel
      attributes {known_block_size = array<i32: 16, 4, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %first = tf.global %a : !buffer -> !array
    %second = tf.global %b : !buffer -> !array
    %to = tf.global %out : !buffer -> !array
    %isFirst = arith.trunci %pick : i32 to i1
    cf.cond_br %isFirst, ^load(%first : !array), ^load(%second : !array)
  ^load(%from: !array):
    %loaded = tf.load %from : !array -> !values
    cf.br ^store(%loaded : !values)
  ^store(%values: !values):
    func.call @put(%values, %to) : (!values, !array) -> ()
    gpu.return
  }
  gpu.func @selects(%a: !buffer, %b: !buffer, %out: !buffer, %pick: i32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %first = tf.global %a : !buffer -> !array
    %second = tf.global %b : !buffer -> !array
    %to = tf.global %out : !buffer -> !array
    %isFirst = arith.trunci %pick : i32 to i1
    %from = arith.select %isFirst, %first, %to : !array
    %x = tf.load %from : !array -> !values
    %y = tf.load %second : !array -> !values
    %values = arith.select %isFirst, %x, %y : !values
    tf.store %values to %to : !values, !array
    gpu.return
  }
}

//--- callee-threads.mlir
gpu.module @kernels {
  func.func @move(%tile: !array) {
    tf.copy %tile to %tile split(#split) : !array, !array
    return
  }
  gpu.func @caller(%a: !buffer) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %tile = tf.global %a : !buffer -> !array
    func.call @move(%tile) : (!array) -> ()
    gpu.return
  }
}

//--- unstated-threads.mlir
gpu.module @kernels {
  gpu.func @unstated(%a: !buffer) kernel {
    %tile = tf.global %a : !buffer -> !array
    tf.copy %tile to %tile split(#split) : !array, !array
    tf.copy %tile to %tile split(#tf.shard<(32,4):(4,1)>) : !array, !array
    gpu.return
  }
}

//--- callee-allocates.mlir
gpu.module @kernels {
  func.func @allocates() {
    %stage = tf.alloc_shared : !tf.tile<128xi32, shared, #tf.layout<128:1>>
    return
  }
}

//--- tile-argument.mlir
gpu.module @kernels {
  gpu.func @takes(%tile: !array) kernel {
    gpu.return
  }
}

//--- dynamic.mlir
gpu.module @kernels {
  gpu.func @both() kernel {
    %stage = tf.alloc_shared : !tf.tile<128xi32, shared, #tf.layout<128:1>>
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.return
  }
}
