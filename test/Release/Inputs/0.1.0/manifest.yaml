kernel: attention
target: sm_90
dtype: bf16
buffers:
  acc:
    layout: register wgmma.m64n128k16.d atoms=2
    dtype: f32
  sQ:
    layout: shared wgmma.k.sw128 (128,128)
    read-by: wgmma
  sO: shared wgmma.k.sw128 (128,128,2)
  O: global (128,128):(4096,1)
copies:
  - name: stage
    src: acc
    dst: sO (_,_,0)
    via: matrix
    width: 16
    trips: 4
  - name: store
    src: sO (_,_,0)
    dst: O
    threads: ((16,16),8):((128,1),16)
    tiler: 16,128
    via: ld-st
    width: 16
  - name: edge
    src: global (32,64):(64,1)
    dst: shared Sw<3,3,3> o (32,64):(64,1)
    dtype: f32
    to: f16
    swizzle-unit: elements
    threads: ((16,8),4):((32,1),8)
    tiler: 8,64
    valid: 30,64
    via: ld-st
    width: 8
