// kernels.ptx is `nvcc -arch=sm_90 -ptx -lineinfo kernels.cu`, with the folder
// taken off its .file lines.
#include "rows.cuh"

extern "C" __global__ void scale(float4 *rows, const float *factors) {
  float factor = factors[blockIdx.x];
  rows[blockIdx.x * blockDim.x + threadIdx.x] = {factor, 0, factor, 0};
}

extern "C" __global__ void reread(float *out, const volatile float *in, int n) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    sum += in[threadIdx.x];
  out[threadIdx.x] = sum;
}

extern "C" __global__ void clear(float4 *values, char *flags) {
  mark(values, flags, threadIdx.x);
  asm volatile("prefetch.global.L2 [%0];" ::"l"(values + threadIdx.x));
}

extern "C" __global__ void columns(float *out, const float *a, const float *b) {
  float x = column(a, threadIdx.x); // tileferry: excuse, a is <small>
  out[threadIdx.x] = x + column(b, threadIdx.x);
}
