// Whatever moves bytes stands in the report, with figures or as not costed.

// RUN: split-file %s %t
// DEFINE: %{analyze} = tf-opt --allow-unregistered-dialect --mlir-print-local-scope --analyze-transfer-efficiency

// RUN: %{analyze} %t/kinds.mlir | FileCheck %s --check-prefix=KINDS --implicit-check-not="kind ="
// KINDS: memref.atomic_rmw {{.*}}kind = uncosted
// KINDS: gpu.all_reduce
// KINDS-NEXT: kind = uncosted{{.*}}no model of gpu.all_reduce
// KINDS: gpu.subgroup_mma_load_matrix {{.*}}kind = uncosted
// KINDS: llvm.load {{.*}}kind = uncosted
// KINDS: nvvm.cp.async.shared.global {{.*}}kind = uncosted
// KINDS: llvm.inline_asm {{.*}}kind = uncosted
// KINDS: call @elsewhere{{.*}}kind = uncosted{{.*}}not in the module
// KINDS: other.op{{.*}}kind = uncosted
// KINDS: memref.load {{.*}}kind = uncosted{{.*}}its memory space is not known
// KINDS: memref.load {{.*}}kind = uncosted{{.*}}local memory

// RUN: tf-opt %examples/square.mlir --tf-lower-to-nvvm=remarks=false \
// RUN:   | not tf-opt --analyze-transfer-efficiency=min-width=4 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: error: {{.*}}no model of llvm.load; analyze the kernel before it is lowered

// A function outside any gpu.module is a kernel if it holds a thread's ops.
// RUN: %{analyze} %t/function.mlir | FileCheck %s --check-prefix=NO-BLOCK
// NO-BLOCK-COUNT-2: uncosted{{.*}}give the pass block=
// RUN: %{analyze}=block=8,32,1 %t/function.mlir | FileCheck %s --check-prefix=BLOCK --implicit-check-not="kind ="
// RUN: %{analyze}=block=8,32 %t/function.mlir | FileCheck %s --check-prefix=BLOCK
// BLOCK: vector.transfer_read {{.*}}#tf.efficiency<kind = exact, width = 4, load_wavefronts = 8>
// BLOCK: memref.store {{.*}}#tf.efficiency<kind = exact
// RUN: not %{analyze}=block=8,32,8 %t/function.mlir 2>&1 | FileCheck %s --check-prefix=TOO-LARGE
// TOO-LARGE: error: block (8,32,8) has 2048 threads
// RUN: not %{analyze}=block=8,1,1,1 %t/function.mlir 2>&1 | FileCheck %s --check-prefix=TOO-MANY
// TOO-MANY: error: block= takes one to three numbers

// RUN: not %{analyze} %t/amd.mlir 2>&1 | FileCheck %s --check-prefix=AMD
// RUN: not tf-opt --convert-tf-to-nvvm %t/amd.mlir 2>&1 | FileCheck %s --check-prefix=AMD
// AMD: error: {{.*}}the module's target is #rocdl.target<chip = "gfx942">, but only NVIDIA

// Upstream's pipeline stores an i64 in halves, and ours stores it whole.
// RUN: %{analyze} %t/wide.mlir | FileCheck %s --check-prefix=WIDE
// WIDE: memref.store {{.*}}kind = bound
// WIDE: memref.store {{.*}}kind = exact, width = 8
// RUN: %{analyze}=report=text %t/wide.mlir | FileCheck %s --check-prefix=WIDE-CAUSE
// WIDE-CAUSE: its offsets allow 8 B a lane, but only 4 B is stated

//--- kinds.mlir
gpu.module @kernels {
  func.func private @elsewhere()
  func.func @here() { return }
  gpu.func @kinds(%a: memref<32x32xf16>, %sums: memref<32xf32>, %odd: memref<32xf32, 9>,
                  %from: !llvm.ptr<1>, %to: !llvm.ptr<3>, %x: f32) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %t = gpu.thread_id x
    %zero = arith.constant 0 : index
    %old = memref.atomic_rmw addf %x, %sums[%t] : (f32, memref<32xf32>) -> f32
    %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32
    %matrix = gpu.subgroup_mma_load_matrix %a[%zero, %zero] {leadDimension = 32 : index}
        : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    %word = llvm.load %from : !llvm.ptr<1> -> i32
    nvvm.cp.async.shared.global %to, %from, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>
    llvm.inline_asm has_side_effects "prefetch.global.L2 [$0];", "l" %from : (!llvm.ptr<1>) -> ()
    func.call @elsewhere() : () -> ()
    "other.op"() : () -> ()
    %unknown = memref.load %odd[%t] : memref<32xf32, 9>
    %own = memref.alloca() : memref<32xf32>
    %spilled = memref.load %own[%t] : memref<32xf32>

    // None of these moves bytes.
    %register = memref.load %own[%zero] : memref<32xf32>
    func.call @here() : () -> ()
    gpu.barrier
    nvvm.cp.async.commit.group
    nvvm.cp.async.wait.group 0
    %warp = gpu.subgroup_reduce add %x : (f32) -> f32
    llvm.inline_asm has_side_effects "fence.proxy.async;", "" : () -> ()
    gpu.return
  }
}

//--- function.mlir
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
func.func @columns(%out: memref<32x8xf32> {llvm.align = 128}) {
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %padding = arith.constant 0.0 : f32
  %tile = memref.alloc() : !tile
  %row = affine.apply affine_map<(x) -> (4 * x)>(%x)
  %column = vector.transfer_read %tile[%row, %y], %padding {in_bounds = [true, true]} : !tile, vector<4x1xf32>
  memref.store %padding, %out[%y, %x] : memref<32x8xf32>
  return
}
func.func @host(%buffer: memref<f32>) -> f32 {
  %x = memref.load %buffer[] : memref<f32>
  return %x : f32
}

//--- amd.mlir
gpu.module @kernels [#rocdl.target<chip = "gfx942">] {
}

//--- wide.mlir
gpu.module @kernels {
  gpu.func @wide(%out: memref<32xi64> {tf.align = 256}, %x: i64) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %t = gpu.thread_id x
    memref.store %x, %out[%t] : memref<32xi64>
    memref.store %x, %out[%t] {alignment = 8} : memref<32xi64>
    gpu.return
  }
}
