// RUN: tf-opt %s | FileCheck %s

!line = !tf.tile<1024xf32, global, #tf.layout<1024:1>, align = 256>
!swizzled = !tf.tile<1024xf32, shared, #tf.layout<Sw<2,2,3> o 1024:1>, align = 256>
!nibbles = !tf.tile<1024xi4, global, #tf.layout<1024:1>, align = 256>
!odd = !tf.tile<64x64xf16, global, #tf.layout<(64,64):(65,1)>, align = 256>
!pitched = !tf.tile<?x?xf16, global, #tf.layout<(?,?):(?{div=8},1)>, align = 256>
!cores = !tf.tile<128x64xf16, shared, #tf.layout<((8,16),(8,8)):((8,64),(1,1024))>, align = 128>

// CHECK-LABEL: @windows
func.func @windows(%line: !line, %swizzled: !swizzled, %nibbles: !nibbles, %odd: !odd, %pitched: !pitched,
                   %cores: !cores, %i: index) {
  // CHECK-NEXT: -> !tf.tile<8xf32, global, #tf.layout<8:1>, align = 32>
  %0 = tf.window %line[%i] [8] : !line
  // CHECK-NEXT: -> !tf.tile<8xf32, global, #tf.layout<1 o 8:1>, align = 256>
  %1 = tf.window %line[65] [8] : !line
  // CHECK-NEXT: -> !tf.tile<8xf32, shared, #tf.layout<Sw<2,2,3> o ?{div=8} o 8:1>, align = 256>
  %2 = tf.window %swizzled[%i] [8] : !swizzled
  // CHECK-NEXT: -> !tf.tile<8xf32, shared, #tf.layout<Sw<2,2,3> o 65 o 8:1>, align = 256>
  %3 = tf.window %swizzled[65] [8] : !swizzled
  // CHECK-NEXT: -> !tf.tile<3xi4, global, #tf.layout<?{div=3} o 3:1>, align = 256>
  %4 = tf.window %nibbles[%i] [3] : !nibbles
  // An odd pitch leaves less alignment than the index suggests.
  // CHECK-NEXT: -> !tf.tile<1x64xf16, global, #tf.layout<(1,64):(0,1)>>
  %5 = tf.window %odd[%i, 0] [1, 64] : !odd
  // CHECK-NEXT: -> !tf.tile<4x64xf16, global, #tf.layout<(4,64):(?{div=8},1)>, align = 32>
  %6 = tf.window %pitched[2, %i] [4, 64] : !pitched
  // CHECK-NEXT: -> !tf.tile<16x16xf16, shared, #tf.layout<(16,(8,2)):(8,(1,1024))>, align = 128>
  %7 = tf.window %cores[%i, %i] [16, 16] : !cores
  return
}

// CHECK-LABEL: @whole_tile
func.func @whole_tile(%odd: !odd, %line: !line) {
  // CHECK-NEXT: -> !tf.tile<64x64xf16, global, #tf.layout<(64,64):(1,65)>, align = 256>
  %0 = tf.permute %odd [1, 0] : !odd
  // CHECK-NEXT: -> !tf.tile<16x64xf32, global, #tf.layout<(16,64):(1,16)>, align = 256>
  %1 = tf.reshape %line [16, 64] : !line
  // CHECK-NEXT: -> !tf.tile<16x64xf32, global, #tf.layout<(16,64):(64,1)>, align = 256>
  %2 = tf.reshape %line [16, 64] row_major : !line
  // CHECK-NEXT: -> !tf.tile<4096xf16, global, #tf.layout<((64,64)):((1,65))>, align = 256>
  %3 = tf.reshape %odd [4096] row_major : !odd
  // CHECK-NEXT: -> !tf.tile<3x1024xf32, global, #tf.layout<(3,1024):(0,1)>, align = 256>
  %4 = tf.broadcast %line [3, 1024] : !line
  return
}

// CHECK-LABEL: @promising_less
func.func @promising_less(%line: !line, %odd: !odd, %i: index) {
  // CHECK-NEXT: -> !tf.tile<8xf32, global, #tf.layout<8:1>, align = 16>
  %0 = tf.window %line[68] [8] : !line -> !tf.tile<8xf32, global, #tf.layout<8:1>, align = 16>
  // CHECK-NEXT: -> !tf.tile<8x8xf16, global, #tf.layout<(8,8):(?{div=5},1)>>
  %1 = tf.window %odd[0, 0] [8, 8] : !odd -> !tf.tile<8x8xf16, global, #tf.layout<(8,8):(?{div=5},1)>>
  return
}

!short = !tf.tile<100xf32, global, #tf.layout<100:1>>
!long = !tf.tile<128xf32, global, #tf.layout<128:1>>
!rows = !tf.tile<2x64xf32, global, #tf.layout<(2,64):(50,1)>>
!values = !tf.tile<2x64xf32, register, #tf.shard<(32,4):(4,1)>>

// What `valid` masks may overhang, and overlap.
// CHECK-LABEL: @masked
func.func @masked(%buffer: memref<100xf32>, %short: !short, %values: !values) {
  %long = tf.global %buffer : memref<100xf32> -> !long
  %window = tf.window %short[0] [128] : !short
  tf.copy %long to %window valid [100] : !long, !long
  %rows = tf.global %buffer : memref<100xf32> -> !rows
  tf.store %values to %rows valid [2, 50] : !values, !rows
  return
}
