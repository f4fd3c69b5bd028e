__device__ __forceinline__ void mark(float4 *values, char *flags, int i) {
  values[i] = make_float4(0, 0, 0, 0);
  flags[i] = 1;
}

__device__ __forceinline__ float column(const float *matrix, int row) {
  return matrix[row * 64];
}
