target: sm_100
copies:
  - name: wide
    dtype: f32
    src: global (16,128):(1,4096)
    dst: "tensor<16x128xf32, #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>>"
  - name: boxes
    dtype: f16
    src: "tensor<64x64xf16, #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>>"
    dst: "!ttg.memdesc<64x64xf16, #ttg.nvmma_shared<{swizzlingByteWidth = 0, transposed = true, elementBitWidth = 16}>, #smem>"
  - name: accumulator
    dtype: f32
    src: |
      TiledCopy
        Tiler_MN:       (_32:_1,_8:_1)
        TiledLayout_TV: (_32,_256):(_0,_1)
      Copy_Atom
        ThrID:        _32:_1
        ValLayoutSrc: (_32,_256):(_0,_1)
        ValLayoutDst: (_32,_8):(_8,_1)
        ValLayoutRef: (_32,_256):(_0,_1)
        ValueType:    32b
    dst: shared (32,8):(1,32)
    via: ld-st
    width: 16
