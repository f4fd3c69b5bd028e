// RUN: tf-translate --mlir-to-ptx --module=blackwell --line-info=false < %s \
// RUN:   | FileCheck %s --check-prefix=WIDE --implicit-check-not=.loc
// RUN: tf-translate --mlir-to-ptx --module=polling %s | FileCheck %s --check-prefix=VOLATILE
// RUN: not tf-translate --mlir-to-ptx --module=other %s 2>&1 | FileCheck %s --check-prefix=MISSING

// WIDE: .version 8.8
// WIDE: .target sm_100
// WIDE: ld.global.{{v8.b32|v4.b64}}
// WIDE: st.global.{{v8.b32|v4.b64}}
gpu.module @blackwell [#nvvm.target<chip = "sm_100">] {
  llvm.func @wide(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %values = llvm.load %in {alignment = 32} : !llvm.ptr<1> -> vector<8xi32>
    llvm.store %values, %out {alignment = 32} : vector<8xi32>, !llvm.ptr<1>
    llvm.return
  }
}

// VOLATILE: .version 8.5
// VOLATILE: ld.volatile.global.b32
// VOLATILE: st.global.b32
gpu.module @polling [#nvvm.target<chip = "sm_80", features = "+ptx85">] {
  llvm.func @poll(%flag: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %value = llvm.load volatile %flag : !llvm.ptr<1> -> i32
    llvm.store %value, %out : i32, !llvm.ptr<1>
    llvm.return
  }
}

// MISSING: error: there is no gpu.module named other
