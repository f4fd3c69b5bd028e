// A planned copy is held to the copy that was asked for, not to its own tiles.
// DEFINE: %{run} = tf-run --device=cpu --verify
// DEFINE: %{wrong} = not %{run} 2>&1 | FileCheck %s --check-prefix=WRONG --implicit-check-not=verified
// DEFINE: %{one_block} = sed -E 's/(known_grid_size = array<i32:) [0-9]+/\1 1/'
// RIGHT: verified: 49152 elements written as the copy that was asked for says, and no other byte changed
// WRONG: error: '{{.*}}' is wrong in {{.*}}, according to the copy that was asked for

// RUN: tf-explain --dtype=f32 --src='global (192,256):(256,1)' --dst='global (192,256):(1,192)' --emit=mlir > %t.emitted
// RUN: %{run} %t.emitted | FileCheck %s --check-prefix=RIGHT
// RUN: %{one_block} %t.emitted | %{wrong}
// RUN: not %{run} %t.emitted --grid=2 2>&1 | FileCheck %s --check-prefix=WRONG

// Without the marks, nothing says that more blocks were meant to run.
// RUN: sed -E 's/\{tf.requested_[^}]*\}//' %t.emitted | %{one_block} | %{run} | FileCheck %s --check-prefix=UNMARKED
// UNMARKED: elements written as the layouts say
// UNMARKED-NEXT: not checked: whether it should write more of the 49152 elements of its outputs

// A stride changes in the request alone, or in the tiles alone.
// RUN: sed '/^!src /s/:(256,1)/:(128,1)/' %t.emitted | %{wrong}
// RUN: sed '/^!src_tile/s/(256,1)>/(128,1)>/' %t.emitted | %{wrong}

// The marks survive other passes, and bytecode.
// RUN: tf-opt %s --tf-plan-copies --canonicalize --cse > %t.planned
// RUN: tf-opt %t.planned --emit-bytecode | %{run} --arg=arg2=1 | FileCheck %s --check-prefix=RIGHT
// RUN: %{one_block} %t.planned | not %{run} --arg=arg2=1 2>&1 | FileCheck %s --check-prefix=WRONG

// A copy that gives each block a window of its tiler is held in the same way.
// RUN: tf-explain --dtype=f32 --src='global (100,70):(70,1)' --dst='global (100,70):(1,100)' \
// RUN:   --threads='(256,4):(4,1)' --tiler=32,32 --emit=mlir > %t.windows
// RUN: %{run} %t.windows --format=json | FileCheck %s --check-prefix=JSON
// RUN: %{one_block} %t.windows | %{wrong}
// JSON: "verified_against":"requested_copy"

// RUN: sed 's/{tf.requested_source}//' %t.emitted | not %{run} 2>&1 | FileCheck %s --check-prefix=HALF
// HALF: error: a planned copy needs one tf.requested_source and one tf.requested_destination
// RUN: sed 's/{tf.requested_source}/{tf.requested_source = 1}/' %t.emitted | not %{run} 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: error: 'tf.global' op needs no value as "tf.requested_source"
// RUN: sed 's/gpu.block_id *x/& {tf.requested_source}/' %t.emitted | not %{run} 2>&1 | FileCheck %s --check-prefix=PLACE
// PLACE: error: 'gpu.block_id' op has "tf.requested_source", but defines no global tile

!matrix = !tf.tile<192x256xf32, global, #tf.layout<(192,256):(256,1)>, align = 256>
!turned = !tf.tile<256x192xf32, global, #tf.layout<(256,192):(1,256)>, align = 256>
!result = !tf.tile<256x192xf32, global, #tf.layout<(256,192):(192,1)>, align = 256>
gpu.module @kernels {
  gpu.func @transpose(%a: memref<98304xf32> {tf.align = 256}, %b: memref<49152xf32> {tf.align = 256},
                      %which: index) kernel {
    %matrix = tf.global %a[%which * 49152] : memref<98304xf32> -> !matrix
    %result = tf.global %b : memref<49152xf32> -> !result
    %turned = tf.permute %matrix [1, 0] : !matrix
    tf.copy %turned to %result : !turned, !result
    gpu.return
  }
}
