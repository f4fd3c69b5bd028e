// RUN: tf-opt %s --analyze-transfer-efficiency -o %t && FileCheck %s < %t
// RUN: tf-opt %t --analyze-transfer-efficiency --mlir-disable-threading | diff %t -
// RUN: tf-opt %s --analyze-transfer-efficiency=target=sm_100 | FileCheck %s --check-prefix=SM100

!line = !tf.tile<256xf32, global, #tf.layout<256:1>, align = 256>
!loose = !tf.tile<256xf32, global, #tf.layout<256:1>>
!halves = !tf.tile<256xf16, global, #tf.layout<256:1>, align = 256>
!values = !tf.tile<256xf32, register, #tf.shard<(32,8):(8,1)>>
!column = !tf.tile<32xf32, shared, #tf.layout<32:32>, align = 128>
!padded = !tf.tile<32xf32, shared, #tf.layout<32:33>, align = 128>
!lanes = !tf.tile<32xf32, register, #tf.shard<(32,1):(1,0)>>

gpu.module @hopper [#nvvm.target<chip = "sm_90a">] {
  gpu.func @kernel(%line: !line, %loose: !loose, %halves: !halves, %column: !column, %padded: !padded) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    // A stale attribute is replaced.
    // CHECK: tf.load {{.*}}<kind = exact, width = 16, utilization = 0.5, load_sectors = 32>
    // SM100: tf.load {{.*}}<kind = exact, width = 32, utilization = 1, load_sectors = 32>
    %values = tf.load %line {tf.efficiency = #tf.efficiency<kind = exact, width = 64, utilization = 1>}
        : !line -> !values
    // Copies that differ only in a pin or a mask do not share figures.
    // CHECK-NEXT: tf.load {{.*}}<kind = exact, width = 4, utilization = 0.125, load_sectors = 32>
    %narrow = tf.load %line width(4) : !line -> !values
    // CHECK-NEXT: tf.load {{.*}}<kind = exact, width = 16, utilization = 0.5, load_sectors = 16>
    %masked = tf.load %line valid [128] : !line -> !values
    // CHECK-NEXT: tf.store {{.*}}<kind = exact, width = 16, utilization = 1, store_sectors = 16>
    tf.store %values to %halves : !values, !halves
    // CHECK-NEXT: tf.store {{.*}}<kind = bound, cause = "run-time value", width = 16, {{.*}} worst = <kind = guarantee, width = 4,
    tf.store %values to %loose : !values, !loose
    // CHECK-NEXT: tf.copy {{.*}}<kind = bound, cause = "open split", width = 16, utilization = 1, load_sectors = 16, store_sectors = 16>
    tf.copy %line to %line : !line, !line
    // CHECK-NEXT: tf.copy {{.*}}<kind = bound, cause = "open split and run-time value",
    tf.copy %loose to %line : !loose, !line
    // CHECK-NEXT: tf.load {{.*}}<kind = exact, width = 4, load_wavefronts = 32>
    %conflicting = tf.load %column : !column -> !lanes
    // CHECK-NEXT: tf.store {{.*}}<kind = exact, width = 4, store_wavefronts = 1>
    tf.store %conflicting to %padded : !lanes, !padded
    gpu.return
  }
}

// Each module has its own target.
// CHECK-LABEL: @blackwell
gpu.module @blackwell [#nvvm.target<chip = "sm_100">] {
  gpu.func @kernel(%line: !line) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    // CHECK: tf.load {{.*}}<kind = exact, width = 32,
    %values = tf.load %line : !line -> !values
    gpu.return
  }
}
