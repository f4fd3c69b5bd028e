// A launch gets what its lowered kernel needs, and upstream's pipeline takes the
// result on to a host program.

// RUN: split-file %s %t
// DEFINE: %{convert} = tf-opt --tf-assign-threads --convert-tf-to-nvvm
// DEFINE: %{lower} = tf-opt --tf-lower-to-nvvm=remarks=false
// DEFINE: %{check} = FileCheck %s --check-prefix
// DEFINE: %{host} = mlir-opt --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80 cubin-format=isa' \
// DEFINE:   --allow-unregistered-dialect | mlir-translate --mlir-to-llvmir | opt -S -O2 | %{check}

// RUN: %{convert} %t/shared.mlir | %{check}=SHARED
// SHARED: %[[BYTES:.*]] = arith.constant 8192 : i32
// SHARED: gpu.launch_func {{.*}} dynamic_shared_memory_size %[[BYTES]] args(%arg0 : memref<4096xf16>, %arg1 : memref<4096xf16>)

// Our kernels take one pointer for each buffer, whatever upstream's default.
// RUN: %{lower} %t/shared.mlir | %{check}=POINTERS
// POINTERS: gpu.launch_func {{.*}} args(%{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : !llvm.ptr)
// RUN: %{convert} %t/shared.mlir | %{host}=LAUNCH
// RUN: %{lower} %t/shared.mlir | %{host}=LAUNCH
// LAUNCH: @mgpuLaunchKernel({{.*}} i64 128, i64 1, i64 1, i32 8192,

// RUN: sed 's/args(/dynamic_shared_memory_size %%more args(/' %t/shared.mlir | %{convert} | %{check}=OWN
// OWN: %[[BYTES:.*]] = arith.maxsi %arg2, %c8192_i32
// OWN: dynamic_shared_memory_size %[[BYTES]]

// RUN: sed 's/constant 128/constant 64/' %t/shared.mlir | not %{lower} 2>&1 | %{check}=BLOCK
// BLOCK: error: 'gpu.launch_func' op has a block of (64, 1, 1), but the kernel 'stage' states (128, 1, 1)

// The map has elements of 2 B, three dimensions and the swizzle of 128 B. Its
// buffer is small, so bit 85 is cleared.
// RUN: sed 's/to %%stage :/to %%stage via("tma") :/' %t/shared.mlir > %t/tma.mlir
// RUN: %{convert} %t/tma.mlir | %{host}=MAP
// RUN: %{lower} %t/tma.mlir | %{host}=MAP
// MAP: store i64 513,
// MAP: @mgpuTensorMapEncodeTiled(ptr {{.*}}, i32 1, i32 3, {{.*}}, i32 0, i32 3, i32 2, i32 0)
// MAP: and i8 %{{.*}}, -33
// MAP: @mgpuLaunchKernel({{.*}} i32 8448, {{.*}} i64 3)
// RUN: sed 's/memref<4096xf16>/memref<65536xf16>/' %t/tma.mlir | %{lower} | %{host}=LARGE --implicit-check-not='and i8'
// LARGE: @mgpuTensorMapEncodeTiled

// Outlining keeps the alignment that the host promises, and no more.
// RUN: %{lower} %t/inline.mlir | %{host}=INLINE
// RUN: tf-opt --gpu-kernel-outlining %t/inline.mlir | %{convert} | %{host}=INLINE
// INLINE: ld.global.v4
// INLINE: @mgpuLaunchKernel({{.*}} i32 2048,
// RUN: tf-opt --gpu-kernel-outlining %t/inline.mlir | sed 's/tf.align = 256/tf.align = 4/' > %t/weak.mlir
// RUN: not %{convert} %t/weak.mlir 2>&1 | %{check}=WEAK
// WEAK: error: {{.*}}cannot be aligned to 256 B: its buffer promises only 4 B

//--- shared.mlir
!global = !tf.tile<64x64xf16, global, #tf.layout<(64,64):(64,1)>, align = 256>
!shared = !tf.tile<64x64xf16, shared, #tf.layout<Sw<3,3,3> o (64,64):(64,1)>, align = 1024>
!buffer = memref<4096xf16>
module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_90", features = "+ptx80">] {
    gpu.func @stage(%in: !buffer {tf.align = 256}, %out: !buffer {tf.align = 256}) kernel
        attributes {known_block_size = array<i32: 128, 1, 1>} {
      %from = tf.global %in : !buffer -> !global
      %to = tf.global %out : !buffer -> !global
      %stage = tf.alloc_shared : !shared
      tf.copy %from to %stage : !global, !shared
      gpu.barrier
      tf.copy %stage to %to : !shared, !global
      gpu.return
    }
  }
  func.func @run(%in: !buffer, %out: !buffer, %more: i32) {
    %one = arith.constant 1 : index
    %threads = arith.constant 128 : index
    gpu.launch_func @kernels::@stage blocks in (%one, %one, %one) threads in (%threads, %one, %one)
        args(%in : !buffer, %out : !buffer)
    return
  }
}

//--- inline.mlir
!global = !tf.tile<512xf32, global, #tf.layout<512:1>, align = 256>
!shared = !tf.tile<512xf32, shared, #tf.layout<512:1>, align = 16>
!buffer = memref<512xf32>
func.func @run(%in: !buffer {tf.align = 256}, %out: !buffer {tf.align = 256}) {
  %one = arith.constant 1 : index
  %threads = arith.constant 128 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %one, %sz = %one) {
    %from = tf.global %in : !buffer -> !global
    %to = tf.global %out : !buffer -> !global
    %stage = tf.alloc_shared : !shared
    tf.copy %from to %stage : !global, !shared
    gpu.barrier
    tf.copy %stage to %to : !shared, !global
    gpu.terminator
  }
  return
}
