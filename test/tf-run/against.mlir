// --against holds a kernel to another form of it.
// RUN: rm -rf %t && split-file %s %t
// DEFINE: %{run} = tf-run --device=cpu --verify

// RUN: tf-opt %examples/gemm-store-direct.mlir --tf-optimize-transfers -o %t/optimized.mlir
// RUN: %{run} --grid=1 %t/optimized.mlir --against=%examples/gemm-store-direct.mlir | FileCheck %s --check-prefix=SAME
// SAME: verified: {{.*}}; every buffer equals that of the other form

// The names of two lone kernels may differ, and so may their launches and the sizes of their buffers.
// RUN: %{run} %t/staged.mlir --against=%t/transpose.mlir | FileCheck %s --check-prefix=SAME
// RUN: %{run} %t/transpose.mlir --against=- --format=json < %t/staged.mlir | FileCheck %s --check-prefix=JSON
// JSON: "equals_other_form":true{{.*}}"ok":true

// A rewrite that drops the transposition is right by its own ops, and wrong by the original's.
// RUN: sed 's/(32,32):(1,32)/(32,32):(32,1)/' %t/staged.mlir > %t/wrong.mlir
// RUN: %{run} %t/wrong.mlir
// RUN: sh -c '%{run} %t/wrong.mlir --against=%t/transpose.mlir; test $? = 2' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WRONG --implicit-check-not=verified
// WRONG: error: 'out' is wrong in {{[0-9]+}} of its 1024 elements: element 1 is {{.*}}, according to the other form

// So is one that writes nothing.
// RUN: sed '/to %%out/d' %t/staged.mlir | not %{run} --against=%t/transpose.mlir 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: error: 'out' is wrong

// A form that faults is no reference.
// RUN: sed '/gpu.barrier/d' %t/staged.mlir | not %{run} %t/transpose.mlir --against=- 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT --implicit-check-not=verified
// FAULT: error: {{.*}} (in the other form)

// RUN: not %{run} %t/staged.mlir --against=%examples/gemm-store-direct.mlir 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: the other form has 1 arguments, but the kernel has 2
// RUN: sed 's/f32/i32/g' %t/staged.mlir | not %{run} %t/staged.mlir --against=- 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: argument 'in': it is memref<2048xi32> in the other form, but memref<2048xf32> in the kernel
// RUN: sed 's/"in"/"bias"/' %t/staged.mlir | not %{run} %t/staged.mlir --against=- 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: argument 'bias': the kernel has 'in' in its place
// RUN: not %{run} %t/staged.mlir --against=%S/faults.mlir 2>&1 | FileCheck %s --check-prefix=UNPAIRED
// UNPAIRED: error: '{{.*}}faults.mlir' has no kernel named staged
// RUN: not %{run} %t/staged.mlir --against=%t/absent.mlir 2>&1 | FileCheck %s --check-prefix=ABSENT --implicit-check-not=verified
// ABSENT: absent.mlir
// RUN: not tf-run %t/staged.mlir --against=%t/staged.mlir 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: error: --against needs --verify
// RUN: not %{run} %t/staged.mlir --against= 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: --against needs a file

//--- transpose.mlir
!rows = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(32,1)>, align = 256>
!columns = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(1,32)>, align = 256>
gpu.module @kernels {
  gpu.func @transpose(%a: memref<?xf32> {tf.align = 256}, %b: memref<?xf32> {tf.align = 256}) kernel {
    %in = tf.global %a : memref<?xf32> -> !rows
    %out = tf.global %b : memref<?xf32> -> !columns
    tf.copy %in to %out : !rows, !columns
    gpu.return
  }
}

//--- staged.mlir
!rows = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(32,1)>, align = 256>
!columns = !tf.tile<32x32xf32, global, #tf.layout<(32,32):(1,32)>, align = 256>
!stage = !tf.tile<32x32xf32, shared, #tf.layout<(32,32):(33,1)>, align = 16>
gpu.module @kernels {
  gpu.func @staged(%a: memref<2048xf32> {tf.align = 256, tf.name = "in"},
                   %b: memref<1024xf32> {tf.align = 256, tf.name = "out"}) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %in = tf.global %a : memref<2048xf32> -> !rows
    %out = tf.global %b : memref<1024xf32> -> !columns
    %stage = tf.alloc_shared : !stage
    tf.copy %in to %stage split(#tf.shard<((32,2),16):((32,1),2)>) : !rows, !stage
    gpu.barrier
    tf.copy %stage to %out split(#tf.shard<(64,16):(1,64)>) : !stage, !columns
    gpu.return
  }
}
