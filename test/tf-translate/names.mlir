// No name from the IR becomes PTX text.

// RUN: tf-translate --mlir-to-ptx --module=names %s -o %t.ptx
// RUN: FileCheck %s < %t.ptx --implicit-check-not='{{^ *trap}}'
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin %}
// CHECK: .file {{[0-9]}} "a\042b\134\012trap;\015c.mlir"

// RUN: tf-explain %t.ptx --grid=1 --block=32 --args=ptr --format=json | FileCheck %s --check-prefix=READ
// READ: "a\"b\\\ntrap;\rc.mlir:5:1"

gpu.module @names [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global internal @"table\0Atrap;"(0 : i32) {addr_space = 1 : i32} : i32
  llvm.func internal @"callee\0Atrap;"(%out: !llvm.ptr<1>) attributes {no_inline} {
    %table = llvm.mlir.addressof @"table\0Atrap;" : !llvm.ptr<1>
    %x = llvm.load %out : !llvm.ptr<1> -> i32 loc("a\22b\\\0Atrap;\0Dc.mlir":2:1)
    llvm.store %x, %table : i32, !llvm.ptr<1> loc("a\22b\\\0Atrap;\0Dc.mlir":3:1)
    llvm.return
  } loc("a\22b\\\0Atrap;\0Dc.mlir":1:1)
  llvm.func internal @"inlined\0Atrap;"(%out: !llvm.ptr<1>) {
    %x = llvm.mlir.constant(1 : i32) : i32
    llvm.store %x, %out : i32, !llvm.ptr<1> loc("a\22b\\\0Atrap;\0Dc.mlir":5:1)
    llvm.return
  } loc("a\22b\\\0Atrap;\0Dc.mlir":4:1)
  llvm.func @kernel(%out: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.call @"inlined\0Atrap;"(%out) : (!llvm.ptr<1>) -> ()
    llvm.call @"callee\0Atrap;"(%out) : (!llvm.ptr<1>) -> ()
    llvm.return
  }
}

// RUN: not tf-translate --mlir-to-ptx --module=variable %s 2>&1 | FileCheck %s --check-prefix=VARIABLE
// VARIABLE: error: PTX cannot name a variable 'a; trap'
gpu.module @variable [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global external @"a; trap"(0 : i32) {addr_space = 1 : i32} : i32
}

// RUN: not tf-translate --mlir-to-ptx --module=declaration %s 2>&1 | FileCheck %s --check-prefix=DECLARATION
// DECLARATION: error: PTX cannot name a function 'a; trap'
gpu.module @declaration [#nvvm.target<chip = "sm_90">] {
  llvm.func @"a; trap"()
}
