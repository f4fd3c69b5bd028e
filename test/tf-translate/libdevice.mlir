// RUN: %if ptxas %{ tf-translate --mlir-to-ptx %s | FileCheck %s --implicit-check-not=__nv_expf %}
// RUN: not tf-translate --mlir-to-ptx --libdevice=%t.missing %s 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: not tf-translate --mlir-to-ptx --libdevice=%s %s 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK: ex2.approx
// BAD: error: cannot read libdevice from
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  llvm.func @__nv_expf(f32) -> f32
  llvm.func @exponential(%x: f32, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %y = llvm.call @__nv_expf(%x) : (f32) -> f32
    llvm.store %y, %out : f32, !llvm.ptr<1>
    llvm.return
  }
}
