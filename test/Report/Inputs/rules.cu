// Kernels that the gate once misjudged. rules.ptx is made as kernels.ptx is.

extern "C" __block_size__((64, 1, 1), (4, 1, 1)) __global__
    void quads(float *out) {
  out[blockIdx.x * 64 + threadIdx.x] = 0;
}

struct Options {
  const float *unused;
  int pitch, count;
};
extern "C" __global__ void fields(float *out, Options options) {
  out[threadIdx.x * options.pitch] = 0;
}

extern "C" __global__ void probe(float *out) {
  __shared__ unsigned long long barrier;
  unsigned address = __cvta_generic_to_shared(&barrier), pitch;
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 2;" ::"r"(address));
  __syncthreads();
  asm volatile("{.reg .pred done;"
               "mbarrier.test_wait.parity.shared.b64 done, [%1], 0;"
               "selp.u32 %0, 1, 16, done;}"
               : "=r"(pitch)
               : "r"(address));
  out[threadIdx.x * pitch] = 0;
}

extern "C" __global__ void serial(float *out, int n) {
#pragma unroll 1
  for (int i = 0; threadIdx.x == 0 && i < n; ++i)
    out[i] = 0;
}
