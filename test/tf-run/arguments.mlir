// DEFINE: %{run} = tf-run --device=cpu %s

// `in` is as large as its tile needs, unless it is given a size.
// RUN: %{run} --verify --arg=pitch=12 | FileCheck %s --check-prefix=WIDE
// RUN: %{run} --verify --arg=pitch=0xc,in=1000 --seed=7 | FileCheck %s --check-prefix=WIDE
// WIDE: verified: 128 elements written as the layouts say, and no other byte changed
// WIDE: global_load: 1 requests

// With no more alignment than was promised, the narrow path runs.
// RUN: %{run} --verify --arg=pitch=12 --misalign | FileCheck %s --check-prefix=NARROW
// NARROW: verified: 128 elements
// NARROW: global_load: 4 requests

// RUN: %python -c "import struct, sys; sys.stdout.buffer.write(struct.pack('256f', *range(256)))" > %t.in
// RUN: %{run} --arg=pitch=8 --fill=in=%t.in --dump=out=%t.out
// RUN: %python -c "import struct, sys; print(*struct.unpack('128e', sys.stdin.buffer.read()))" < %t.out \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP: 0.0 1.0 2.0 3.0 8.0 9.0 10.0 11.0 16.0 {{.*}} 251.0{{$}}

// RUN: tf-run --device=CPU --verify --arg=pitch=4 --format=json --target=a100 < %s \
// RUN:   | %python -m json.tool --sort-keys | FileCheck %s --check-prefix=JSON
// JSON: "counts": {
// JSON: "device": "CPU"
// JSON: "kernel": "gather"
// JSON: "ok": true
// JSON: "report": {
// JSON: "target": "sm_80"
// JSON: "verified_against": "layouts"

// RUN: not %{run} 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: argument 'pitch': it needs a value: pass --arg=pitch=NUMBER
// RUN: not %{run} --arg=pitch=wide 2>&1 | FileCheck %s --check-prefix=WORD
// WORD: error: argument 'pitch': 'wide' is not an integer
// RUN: not %{run} --arg=pitch=6 2>&1 | FileCheck %s --check-prefix=DIVISOR
// DIVISOR: error: a run-time stride is 6, but the layout promises a multiple of 4
// RUN: not %{run} --arg=pitch=8,in=251 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: error: argument 'in' holds 1004 B, but the kernel needs 1008 B
// RUN: not %{run} --arg=pitch=8,in=9000000000000000000 2>&1 | FileCheck %s --check-prefix=HUGE
// HUGE: error: argument 'in': 9000000000000000000 elements are not between
// RUN: not %{run} --arg=pitch=8,ptich=4 2>&1 | FileCheck %s --check-prefix=SLIP
// SLIP: error: no kernel has an argument named 'ptich'
// RUN: not %{run} --kernel=scatter 2>&1 | FileCheck %s --check-prefix=KERNEL
// KERNEL: error: there is no gpu.func kernel named scatter
// RUN: not tf-run %s --grid=0 --device=tpu 2>&1 | FileCheck %s --check-prefix=FLAGS
// FLAGS: error: --device takes gpu|cpu, not 'tpu'
// FLAGS: --grid takes 1 to 3 positive numbers

!rows = !tf.tile<32x4xf32, global, #tf.layout<(32,4):(?{div=4},1)>, align = 4>
!dense = !tf.tile<32x4xf16, global, #tf.layout<(32,4):(4,1)>, align = 8>

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @gather(%in: memref<?xf32> {tf.name = "in"},
                   %out: memref<128xf16> {tf.align = 8, tf.name = "out"},
                   %pitch: index {tf.name = "pitch"}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %from = tf.global %in (%pitch) : memref<?xf32> -> !rows
    %to = tf.global %out : memref<128xf16> -> !dense
    tf.copy %from to %to split(#tf.shard<(32,4):(1,32)>) : !rows, !dense
    gpu.return
  }
}
