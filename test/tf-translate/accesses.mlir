// RUN: tf-translate --mlir-to-ptx %s | FileCheck %s --implicit-check-not=volatile \
// RUN:   --implicit-check-not=.global. --implicit-check-not=.shared.
// RUN: %if ptxas %{ tf-translate --mlir-to-ptx %s -o %t.ptx && ptxas -arch=sm_90 %t.ptx -o %t.cubin %}

// Each access of the IR is one of the PTX, though LLVM could do with fewer.

// CHECK: .version 8.0
// CHECK: .target sm_90{{$}}
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global external @shared() {addr_space = 3 : i32, alignment = 1024 : i64} : !llvm.array<0 x i8>

  // CHECK-LABEL: .entry neighbours
  // CHECK: .loc 1 [[#@LINE+5]] 10
  // CHECK-COUNT-2: ld.global.b32
  // CHECK-COUNT-2: st.global.b32
  llvm.func @neighbours(%in: !llvm.ptr<1> {llvm.align = 16}, %out: !llvm.ptr<1> {llvm.align = 16})
      attributes {nvvm.kernel} {
    %a = llvm.load %in {alignment = 4} : !llvm.ptr<1> -> i32
    %in1 = llvm.getelementptr %in[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
    %b = llvm.load %in1 {alignment = 4} : !llvm.ptr<1> -> i32
    llvm.store %a, %out {alignment = 4} : i32, !llvm.ptr<1>
    %out1 = llvm.getelementptr %out[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
    llvm.store %b, %out1 {alignment = 4} : i32, !llvm.ptr<1>
    llvm.return
  }

  // CHECK-LABEL: .entry partly_used_and_forwarded
  // CHECK: ld.global.nc.v4.b32
  // CHECK: st.shared.b32
  // CHECK: ld.shared.b32
  // CHECK: st.global.b32
  llvm.func @partly_used_and_forwarded(%in: !llvm.ptr<1> {llvm.noalias, llvm.readonly}, %out: !llvm.ptr<1>)
      attributes {nvvm.kernel} {
    %zero = llvm.mlir.constant(0 : i32) : i32
    %four = llvm.load %in {alignment = 16} : !llvm.ptr<1> -> vector<4xi32>
    %first = llvm.extractelement %four[%zero : i32] : vector<4xi32>
    %stage = llvm.mlir.addressof @shared : !llvm.ptr<3>
    llvm.store %first, %stage {alignment = 4} : i32, !llvm.ptr<3>
    %back = llvm.load %stage {alignment = 4} : !llvm.ptr<3> -> i32
    llvm.store %back, %out {alignment = 4} : i32, !llvm.ptr<1>
    llvm.return
  }
}
