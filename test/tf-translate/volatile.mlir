// RUN: split-file %s %t
// RUN: tf-translate --mlir-to-ptx %t/own.mlir -o %t/own.ptx
// RUN: FileCheck %s < %t/own.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t/own.ptx -o /dev/null %}
// RUN: not tf-translate --mlir-to-ptx %t/struct.mlir 2>&1 | FileCheck %s --check-prefix=STRUCT

// A kernel's own volatile accesses stay volatile, and its others keep their widths.

// CHECK: ld.volatile.global.v2.b64
// CHECK: st.volatile.global.v2.b64
// CHECK: ld.volatile.global.b8
// CHECK: st.volatile.global.b8
// CHECK: ld.volatile.global.b32
// CHECK: ld.volatile.global.b32
// CHECK: st.volatile.global.b64
// CHECK-COUNT-2: ld.global.b32
// CHECK-COUNT-2: st.global.b32

// STRUCT: 'copy' has a volatile access to a struct

//--- own.mlir
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  llvm.func @mixed(%flag: !llvm.ptr<1>, %in: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %wide = llvm.load volatile %flag {alignment = 16} : !llvm.ptr<1> -> vector<4xf32>
    llvm.store volatile %wide, %flag {alignment = 16} : vector<4xf32>, !llvm.ptr<1>
    %bit = llvm.load volatile %flag : !llvm.ptr<1> -> i1
    llvm.store volatile %bit, %flag : i1, !llvm.ptr<1>
    %pointer = llvm.load volatile %flag {alignment = 4} : !llvm.ptr<1> -> !llvm.ptr
    llvm.store volatile %pointer, %flag {alignment = 8} : !llvm.ptr, !llvm.ptr<1>

    %in1 = llvm.getelementptr %in[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
    %out1 = llvm.getelementptr %out[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
    %first = llvm.load %in {alignment = 8} : !llvm.ptr<1> -> i32
    %second = llvm.load %in1 {alignment = 4} : !llvm.ptr<1> -> i32
    llvm.store %first, %out {alignment = 8} : i32, !llvm.ptr<1>
    llvm.store %second, %out1 {alignment = 4} : i32, !llvm.ptr<1>
    llvm.return
  }
}

//--- struct.mlir
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  llvm.func @copy(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %pair = llvm.load volatile %in : !llvm.ptr<1> -> !llvm.struct<(i32, f64)>
    llvm.store %pair, %out : !llvm.struct<(i32, f64)>, !llvm.ptr<1>
    llvm.return
  }
}
