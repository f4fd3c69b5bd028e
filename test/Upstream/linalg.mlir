// linalg ops, which upstream tiles over blocks and threads and then vectorizes.
// RUN: %python %S/compare.py %plugin %s %t --transform-interpreter --canonicalize \
// RUN:   --gpu-launch-sink-index-computations --gpu-kernel-outlining | FileCheck %s
// A subview hides the alignment from LLVM, so those moved 4 B a lane. These move 16.
// RUN: %python %S/compare.py %plugin %s %t --transform-interpreter --canonicalize --fold-memref-alias-ops \
// RUN:   --gpu-launch-sink-index-computations --gpu-kernel-outlining | FileCheck %s
// CHECK: 3 of 3 launches agree

// LAUNCH add_kernel exact --grid=4,4 --block=16,8 --args=ptr,ptr,0,128,256,256,1,ptr,ptr,0,128,256,256,1,ptr,ptr,0,128,256,256,1
// LAUNCH transpose_kernel exact --grid=4,4 --block=16,8 --args=ptr,ptr,0,256,128,128,1,ptr,ptr,0,128,256,256,1
// LAUNCH broadcast_kernel exact --grid=4,4 --block=16,8 --args=ptr,ptr,0,128,1,ptr,ptr,0,128,256,256,1

!matrix = memref<128x256xf32>
!transposed = memref<256x128xf32>

module attributes {transform.with_named_sequence} {
  func.func @add(%x: !matrix, %y: !matrix, %z: !matrix) {
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %a = memref.assume_alignment %x, 256 : !matrix
      %b = memref.assume_alignment %y, 256 : !matrix
      %c = memref.assume_alignment %z, 256 : !matrix
      linalg.add ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
      gpu.terminator
    }
    return
  }

  func.func @transpose(%x: !transposed, %y: !matrix) {
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %a = memref.assume_alignment %x, 256 : !transposed
      %b = memref.assume_alignment %y, 256 : !matrix
      linalg.transpose ins(%a : !transposed) outs(%b : !matrix) permutation = [1, 0]
      gpu.terminator
    }
    return
  }

  func.func @broadcast(%x: memref<128xf32>, %y: !matrix) {
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %a = memref.assume_alignment %x, 256 : memref<128xf32>
      %b = memref.assume_alignment %y, 256 : !matrix
      linalg.broadcast ins(%a : memref<128xf32>) outs(%b : !matrix) dimensions = [1]
      gpu.terminator
    }
    return
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %functions : !transform.any_op {
    ^bb0(%function: !transform.any_op):
      %op = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
      %block, %blocks = transform.structured.tile_using_forall %op tile_sizes [32, 64] (mapping = [#gpu.block<y>, #gpu.block<x>])
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %thread, %threads = transform.structured.tile_using_forall %block tile_sizes [4, 4] (mapping = [#gpu.thread<y>, #gpu.thread<x>])
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %launch = transform.structured.match ops{["gpu.launch"]} in %function : (!transform.any_op) -> !transform.any_op
      %grid = transform.gpu.map_forall_to_blocks %launch grid_dims = [4, 4, 1] : (!transform.any_op) -> !transform.any_op
      %mapped = transform.gpu.map_nested_forall_to_threads %grid block_dims = [16, 8, 1] : (!transform.any_op) -> !transform.any_op
      %vectorized = transform.structured.vectorize_children_and_apply_patterns %function : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}
