// RUN: tf-opt %s --tf-lower-to-nvvm=remarks=false --split-input-file --verify-diagnostics

gpu.module @kernels {
  gpu.func @format(%in: memref<f8E4M3FNUZ>, %out: memref<f32>) kernel {
    %x = memref.load %in[] : memref<f8E4M3FNUZ>
    // expected-error @+1 {{'arith.extf' of type '(f8E4M3FNUZ) -> f32' has no lowering to PTX}}
    %y = arith.extf %x : f8E4M3FNUZ to f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @dialect(%x: f32, %out: memref<f32>) kernel {
    // expected-error @+1 {{'linalg.fill' of type}}
    linalg.fill ins(%x : f32) outs(%out : memref<f32>)
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @branch(%x: f32, %row: index, %out: memref<f32>) kernel {
    %thread = gpu.thread_id x
    %taken = arith.cmpi ult, %thread, %row : index
    scf.if %taken {
      // expected-error @+1 {{can be lowered only if it is 'uniform'}}
      %sum = gpu.all_reduce add %x {} : (f32) -> f32
      memref.store %sum, %out[] : memref<f32>
    }
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @sized(%n: index, %x: f32) kernel {
    // expected-error @+1 {{needs a static shape and no layout in shared memory}}
    %tile = memref.alloc(%n) : memref<?xf32, 3>
    memref.store %x, %tile[%n] : memref<?xf32, 3>
    gpu.return
  }
}

// -----

func.func @outside(%out: memref<32xf32>, %x: f32) {
  // expected-error @+1 {{can be lowered only inside a gpu.module or a gpu.launch}}
  %thread = gpu.thread_id x
  memref.store %x, %out[%thread] : memref<32xf32>
  return
}
