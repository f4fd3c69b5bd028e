// A copy that only some threads reach, or whose tiles differ between them, is
// refused by every pass. Each case is the body of the same kernel.

// RUN: split-file %s %t
// DEFINE: %{case} =
// DEFINE: %{kernel} = cat %t/head %t/%{case} %t/tail
// DEFINE: %{refused} = %{kernel} | not tf-opt --allow-unregistered-dialect --analyze-transfer-efficiency 2>&1 | FileCheck %s --check-prefix
// REACH: error: 'tf.{{copy|convert_layout}}' op is under a branch or a loop that depends on {{.*}}, but all threads of a block make a copy together
// TILE: error: 'tf.{{copy|global}}' op depends on {{.*}}, but all threads of a block make a copy together

// REDEFINE: %{case} = branch
// RUN: %{refused}=REACH
// REDEFINE: %{case} = early-return
// RUN: %{refused}=REACH
// REDEFINE: %{case} = nested-branch
// RUN: %{refused}=REACH
// REDEFINE: %{case} = exit
// RUN: %{refused}=REACH
// REDEFINE: %{case} = exit-in-call
// RUN: %{refused}=REACH
// REDEFINE: %{case} = exit-in-assembly
// RUN: %{refused}=REACH
// REDEFINE: %{case} = exit-in-ptx
// RUN: %{refused}=REACH
// REDEFINE: %{case} = exit-before-unreachable
// RUN: %{refused}=REACH
// REDEFINE: %{case} = assertion-in-branch
// RUN: %{refused}=REACH
// REDEFINE: %{case} = copy-before-trap
// RUN: %{refused}=REACH
// REDEFINE: %{case} = merge
// RUN: %{refused}=TILE
// REDEFINE: %{case} = loop-exit
// RUN: %{refused}=TILE
// REDEFINE: %{case} = call
// RUN: %{refused}=REACH
// REDEFINE: %{case} = argument
// RUN: %{refused}=REACH
// REDEFINE: %{case} = returned
// RUN: %{refused}=TILE
// REDEFINE: %{case} = returns
// RUN: %{refused}=TILE
// REDEFINE: %{case} = external
// RUN: %{refused}=TILE
// REDEFINE: %{case} = if-result
// RUN: %{refused}=TILE
// REDEFINE: %{case} = select
// RUN: %{refused}=TILE
// REDEFINE: %{case} = warp
// RUN: %{refused}=REACH
// REDEFINE: %{case} = elect
// RUN: %{refused}=REACH
// REDEFINE: %{case} = lane
// RUN: %{refused}=REACH
// REDEFINE: %{case} = shuffle
// RUN: %{refused}=REACH
// REDEFINE: %{case} = bound
// RUN: %{refused}=REACH
// REDEFINE: %{case} = affine
// RUN: %{refused}=REACH
// REDEFINE: %{case} = carried
// RUN: %{refused}=TILE
// REDEFINE: %{case} = trips
// RUN: %{refused}=TILE
// REDEFINE: %{case} = while
// RUN: %{refused}=REACH
// REDEFINE: %{case} = switch
// RUN: %{refused}=REACH
// REDEFINE: %{case} = forall
// RUN: %{refused}=REACH
// REDEFINE: %{case} = lane-0
// RUN: %{refused}=REACH
// REDEFINE: %{case} = loaded
// RUN: %{refused}=TILE
// REDEFINE: %{case} = atomic
// RUN: %{refused}=REACH
// REDEFINE: %{case} = private
// RUN: %{refused}=TILE
// REDEFINE: %{case} = element
// RUN: %{refused}=REACH
// REDEFINE: %{case} = valid
// RUN: %{refused}=TILE
// REDEFINE: %{case} = exchange
// RUN: %{refused}=REACH
// REDEFINE: %{case} = assembly
// RUN: %{refused}=REACH
// REDEFINE: %{case} = unknown
// RUN: %{refused}=REACH
// REDEFINE: %{case} = unknown-region
// RUN: %{refused}=REACH

// REDEFINE: %{case} = branch
// RUN: %{kernel} | not tf-opt --convert-tf-to-nvvm 2>&1 | FileCheck %s --check-prefixes=REACH,SOURCE
// RUN: %{kernel} | not tf-opt --tf-optimize-transfers 2>&1 | FileCheck %s --check-prefix=REACH
// SOURCE-SAME: The difference comes from 'gpu.thread_id' at line {{[0-9]+}}

// The ids of a gpu.launch differ, but all that it takes from the host does not.
// RUN: tf-opt %t/launch.mlir --analyze-transfer-efficiency --verify-diagnostics -o /dev/null

// What is the same in all threads is accepted, however it is computed.
// REDEFINE: %{case} = uniform
// RUN: %{kernel} | tf-opt --analyze-transfer-efficiency -o /dev/null
// REDEFINE: %{case} = assertion
// RUN: %{kernel} | tf-opt --analyze-transfer-efficiency -o /dev/null

//--- head
#split = #tf.shard<(64,2):(2,1)>
!m = memref<?xi32>
!t = !tf.tile<128xi32, global, #tf.layout<128:1>, align = 4>
!r = !tf.tile<128xi32, register, #split>
!shared = memref<index, #gpu.address_space<workgroup>>
gpu.module @kernels {
func.func private @external() -> index
func.func @twice(%x: index) -> index {
  %y = arith.addi %x, %x : index
  return %y : index
}
func.func @pick(%which: i1) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.cond_br %which, ^first, ^second
^first:
  return %c0 : index
^second:
  return %c1 : index
}
func.func @exit_if(%leaves: i1) {
  scf.if %leaves {
    nvvm.exit
  }
  return
}
func.func @copy_if(%wanted: i1, %from: !t, %to: !t) {
  scf.if %wanted {
    tf.copy %from to %to split(#split) : !t, !t
  }
  return
}
gpu.func @kernel(%in: !m, %out: !m, %table: memref<64xindex>, %n: index, %flag: i1)
    workgroup(%board: !shared) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
%from = tf.global %in : !m -> !t
%to = tf.global %out : !m -> !t
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%thread = gpu.thread_id x
%some = arith.cmpi ult, %thread, %c1 : index

//--- tail
gpu.return
}
}

//--- uniform
// One call with the thread's id does not spoil another.
%own = func.call @twice(%thread) : (index) -> index
%block = gpu.block_id x
%called = func.call @twice(%block) : (index) -> index
// All threads read one address.
%looked_up = memref.load %table[%called] : memref<64xindex>
scf.if %some {
  memref.store %own, %board[] : !shared
}
gpu.barrier
%posted = memref.load %board[] : !shared
%slot = memref.alloca() : memref<index>
memref.store %posted, %slot[] : memref<index>
%kept = memref.load %slot[] : memref<index>
%scalar = tf.global %in : !m -> !tf.tile<128xi32, global, #tf.layout<128:0>, align = 4>
%tile = tf.load %scalar : !tf.tile<128xi32, global, #tf.layout<128:0>, align = 4> -> !r
%values = tf.to_vector %tile : !r -> vector<2xi32>
%element = vector.extract %values[0] : i32 from vector<2xi32>
%id = arith.index_cast %thread : index to i32
%total = gpu.all_reduce add %id uniform {} : (i32) -> i32
%both = arith.addi %element, %total : i32
%reduced = arith.index_cast %both : i32 to index
// The block is too small for these to differ.
%c64 = arith.constant 64 : index
%group = arith.divui %thread, %c64 : index
%row = gpu.thread_id y
%start = affine.apply affine_map<()[a, b, c, d, e] -> (a + b + c + d + e)>()[%looked_up, %kept, %reduced, %group, %row]
// A loop may carry a divergent value beside a uniform one.
%last:2 = scf.for %trip = %c0 to %n step %c1 iter_args(%i = %start, %j = %thread) -> (index, index) {
  %next = arith.addi %i, %trip : index
  scf.yield %next, %own : index, index
}
// The threads part, and meet again.
cf.br ^loop(%c0 : index)
^loop(%count: index):
%higher = arith.addi %count, %c1 : index
%more = arith.cmpi ult, %count, %thread : index
cf.cond_br %more, ^loop(%higher : index), ^join(%last#0 : index)
^join(%same: index):
%part = tf.global %in[%same * 128] : !m -> !t
func.call @copy_if(%flag, %part, %to) : (i1, !t, !t) -> ()

//--- branch
cf.cond_br %some, ^copy, ^end
^copy:
tf.copy %from to %to split(#split) : !t, !t
cf.br ^end
^end:

//--- early-return
cf.cond_br %some, ^leave, ^stay
^leave:
gpu.return
^stay:
tf.copy %from to %to split(#split) : !t, !t

//--- nested-branch
cf.cond_br %some, ^test, ^end
^test:
cf.cond_br %flag, ^copy, ^end
^copy:
tf.copy %from to %to split(#split) : !t, !t
cf.br ^end
^end:

//--- exit
scf.if %some {
  nvvm.exit
}
tf.copy %from to %to split(#split) : !t, !t

//--- exit-in-call
func.call @exit_if(%some) : (i1) -> ()
tf.copy %from to %to split(#split) : !t, !t

//--- exit-in-assembly
scf.if %some {
  llvm.inline_asm has_side_effects "exit;", "" : () -> ()
}
tf.copy %from to %to split(#split) : !t, !t

//--- exit-in-ptx
nvvm.inline_ptx "{ .reg .pred p; setp.eq.u32 p, %laneid, 0; @p exit; }"
tf.copy %from to %to split(#split) : !t, !t

//--- exit-before-unreachable
cf.cond_br %some, ^leave, ^stay
^leave:
nvvm.exit
llvm.unreachable
^stay:
tf.copy %from to %to split(#split) : !t, !t

//--- assertion
cf.cond_br %some, ^fail, ^stay
^fail:
"llvm.intr.trap"() : () -> ()
llvm.unreachable
^stay:
tf.copy %from to %to split(#split) : !t, !t

//--- assertion-in-branch
cf.cond_br %some, ^test, ^end
^test:
cf.cond_br %flag, ^fail, ^copy
^fail:
"llvm.intr.trap"() : () -> ()
llvm.unreachable
^copy:
tf.copy %from to %to split(#split) : !t, !t
cf.br ^end
^end:

//--- copy-before-trap
cf.cond_br %some, ^fail, ^stay
^fail:
tf.copy %from to %to split(#split) : !t, !t
"llvm.intr.trap"() : () -> ()
llvm.unreachable
^stay:

//--- merge
cf.cond_br %some, ^end(%c0 : index), ^end(%c1 : index)
^end(%i: index):
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- loop-exit
cf.br ^loop(%c0 : index)
^loop(%i: index):
%next = arith.addi %i, %c1 : index
%more = arith.cmpi ult, %i, %thread : index
cf.cond_br %more, ^loop(%next : index), ^end
^end:
%part = tf.global %in[%next * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- call
scf.if %some {
  func.call @copy_if(%flag, %from, %to) : (i1, !t, !t) -> ()
}

//--- argument
func.call @copy_if(%some, %from, %to) : (i1, !t, !t) -> ()

//--- returned
%i = func.call @twice(%thread) : (index) -> index
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- returns
%i = func.call @pick(%some) : (i1) -> index
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- external
%i = func.call @external() : () -> index
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- if-result
%i = scf.if %some -> index {
  scf.yield %c0 : index
} else {
  scf.yield %c1 : index
}
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- select
%part = arith.select %some, %from, %to : !t
tf.copy %part to %to split(#split) : !t, !t

//--- warp
%warp = gpu.subgroup_id : index
%zero = arith.constant 0 : index
%taken = arith.cmpi ne, %warp, %zero : index
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- elect
%one = nvvm.elect.sync -> i1
scf.if %one {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- lane
%lane = nvvm.read.ptx.sreg.laneid : i32
%zero = arith.constant 0 : i32
%taken = arith.cmpi ne, %lane, %zero : i32
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- shuffle
%id = arith.index_cast %thread : index to i32
%lane = arith.constant 0 : i32
%width = arith.constant 32 : i32
%first, %valid = gpu.shuffle idx %id, %lane, %width : i32
%zero = arith.constant 0 : i32
%taken = arith.cmpi ne, %first, %zero : i32
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- bound
scf.for %i = %c0 to %thread step %c1 {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- affine
affine.for %i = 0 to %thread {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- carried
%last = scf.for %trip = %c0 to %n step %c1 iter_args(%i = %c0) -> index {
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t
scf.yield %thread : index
}

//--- trips
%sum = scf.for %trip = %c0 to %thread step %c1 iter_args(%i = %c0) -> index {
  %next = arith.addi %i, %c1 : index
  scf.yield %next : index
}
%part = tf.global %in[%sum * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- while
scf.while : () -> () {
  tf.copy %from to %to split(#split) : !t, !t
  scf.condition(%some)
} do {
  scf.yield
}

//--- switch
scf.index_switch %thread
case 0 {
  tf.copy %from to %to split(#split) : !t, !t
  scf.yield
}
default {
  scf.yield
}

//--- forall
scf.forall (%i) in (2) {
  tf.copy %from to %to split(#split) : !t, !t
} {mapping = [#gpu.warp<x>]}

//--- lane-0
%lane = gpu.lane_id
gpu.warp_execute_on_lane_0(%lane)[32] {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- loaded
%i = memref.load %table[%thread] : memref<64xindex>
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- atomic
%one = arith.constant 1 : i32
%old = memref.atomic_rmw addi %one, %out[%c0] : (i32, !m) -> i32
%zero = arith.constant 0 : i32
%taken = arith.cmpi ne, %old, %zero : i32
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- private
%slot = memref.alloca() : memref<index>
memref.store %c0, %slot[] : memref<index>
scf.if %some {
  memref.store %c1, %slot[] : memref<index>
}
%i = memref.load %slot[] : memref<index>
%part = tf.global %in[%i * 128] : !m -> !t
tf.copy %part to %to split(#split) : !t, !t

//--- element
%tile = tf.load %from : !t -> !r
%values = tf.to_vector %tile : !r -> vector<2xi32>
%first = vector.extract %values[0] : i32 from vector<2xi32>
%zero = arith.constant 0 : i32
%taken = arith.cmpi ne, %first, %zero : i32
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- valid
%i = func.call @twice(%thread) : (index) -> index
tf.copy %from to %to split(#split) valid [%i] : !t, !t

//--- exchange
%tile = tf.load %from : !t -> !r
scf.if %some {
  %same = tf.convert_layout %tile : !r -> !r
}

//--- assembly
%taken = llvm.inline_asm "setp.eq.u32 $0, %laneid, 0;", "=b" : () -> i1
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- unknown
%taken = "other.predicate"() : () -> i1
scf.if %taken {
  tf.copy %from to %to split(#split) : !t, !t
}

//--- unknown-region
"other.region"() ({
  tf.copy %from to %to split(#split) : !t, !t
  "other.yield"() : () -> ()
}) : () -> ()

//--- launch.mlir
!t = !tf.tile<64xi32, global, #tf.layout<64:1>, align = 4>
func.func private @decide() -> i1
func.func @host(%from: !t, %to: !t) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %wanted = func.call @decide() : () -> i1
  scf.if %wanted {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      scf.if %wanted {
        tf.copy %from to %to : !t, !t
      }
      scf.for %i = %bx to %tx step %c1 {
        // expected-error @below {{is under a branch or a loop that depends on the thread's id}}
        tf.copy %from to %to : !t, !t
      }
      gpu.terminator
    }
  }
  return
}
