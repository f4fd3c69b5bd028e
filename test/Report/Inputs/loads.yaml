kernel: loads
dtype: bf16
buffers:
  A: global (128,64):(5120,1)
  cores: shared (128,(8,8)):(8,(1,1024))
copies:
  - name: pinned
    src: A
    dst: cores
    threads: ((8,32),8):((256,1),32)
    tiler: 32,64
    via: cp.async.ca
    width: 16
  - name: chosen
    src: A
    dst: cores
    threads: ((32,8),8):((1,256),32)
    tiler: 32,64
  - name: plain
    src: A
    dst: shared (128,64):(64,1)
    threads: ((8,32),8):((256,1),32)
    tiler: 32,64
    via: ld-st
    width: 16
