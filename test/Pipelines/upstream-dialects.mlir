// Upstream's ops pass through beside ours, in tf-opt and in stock mlir-opt.
// RUN: tf-opt %s --analyze-transfer-efficiency | FileCheck %s
// RUN: tf-opt %s --emit-bytecode | mlir-opt --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(tf-assign-threads,analyze-transfer-efficiency)' | FileCheck %s

!line = !tf.tile<32xf32, global, #tf.layout<32:1>, align = 128>
!values = !tf.tile<32xf32, register, #tf.shard<(32,1):(1,0)>>

func.func @mixed(%buffer: memref<32xf32> {tf.align = 128}, %shared: memref<32xf32, 3>) {
  %line = tf.global %buffer : memref<32xf32> -> !line
  // CHECK: #tf.efficiency<kind = exact, width = 4, utilization = 1, load_sectors = 4>
  %values = tf.load %line : !line -> !values
  %vector = tf.to_vector %values : !values -> vector<1xf32>
  %x = vector.extract %vector[0] : f32 from vector<1xf32>
  %root = math.sqrt %x : f32
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %i = index.castu %lane : i32 to index
  %j = affine.apply affine_map<(i) -> (31 - i)>(%i)
  // CHECK: nvgpu.device_async_copy
  %token = nvgpu.device_async_copy %buffer[%i], %shared[%j], 1 : memref<32xf32> to memref<32xf32, 3>
  cf.br ^store
^store:
  memref.store %root, %buffer[%j] : memref<32xf32>
  return
}
