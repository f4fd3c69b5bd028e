// Plain CUDA and CUB kernels whose counts were measured on hardware.
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#define KERNEL extern "C" __global__ void

KERNEL cub_scan(const int *in, int *out, int n) {
  using Load = cub::BlockLoad<int, 128, 8, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<int, 128, 8, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 128>;
  __shared__ union {
    Load::TempStorage load;
    Store::TempStorage store;
    Scan::TempStorage scan;
  } temp;
  int items[8], first = blockIdx.x * 1024;
  Load(temp.load).Load(in + first, items, n - first, 0);
  __syncthreads();
  Scan(temp.scan).ExclusiveSum(items, items);
  __syncthreads();
  Store(temp.store).Store(out + first, items, n - first);
}

KERNEL cub_reduce(const float *in, float *out) {
  using Load = cub::BlockLoad<float, 256, 4, cub::BLOCK_LOAD_VECTORIZE>;
  using Reduce = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Reduce::TempStorage temp;
  float items[4];
  Load().Load(in + blockIdx.x * 1024, items);
  float sum = Reduce(temp).Sum(items);
  if (threadIdx.x == 0)
    out[blockIdx.x] = sum;
}

KERNEL cub_exchange(const double *in, double *out) {
  using Load = cub::BlockLoad<double, 96, 6, cub::BLOCK_LOAD_TRANSPOSE>;
  using Scan = cub::BlockScan<double, 96, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Load::TempStorage load;
  __shared__ Scan::TempStorage scan;
  double items[6];
  Load(load).Load(in + blockIdx.x * 576, items);
  Scan(scan).InclusiveSum(items, items);
  cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * 576, items);
}

KERNEL cub_shorts(const short *in, short *out) {
  using Store = cub::BlockStore<short, 128, 4, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ Store::TempStorage temp;
  short items[4];
  cub::LoadDirectBlocked(threadIdx.x, in + blockIdx.x * 512, items);
  Store(temp).Store(out + blockIdx.x * 512, items);
}

KERNEL stencil(const float *in, float *out, int width, int height) {
  __shared__ float tile[18][18];
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 18 * 18; i += 256) {
    int u = blockIdx.x * 16 + i % 18 - 1, v = blockIdx.y * 16 + i / 18 - 1;
    bool inside = u >= 0 && u < width && v >= 0 && v < height;
    tile[i / 18][i % 18] = inside ? in[v * width + u] : 0;
  }
  __syncthreads();
  if (x >= width || y >= height)
    return;
  float sum = 0;
  for (int j = 0; j < 3; ++j)
    for (int i = 0; i < 3; ++i)
      sum += tile[threadIdx.y + j][threadIdx.x + i] * (i + 3 * j + 1);
  out[y * width + x] = sum;
}

struct Particle {
  float x, y, z, mass, charge;
};

KERNEL particles(Particle *all, int n, float step) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x) {
    all[i].x += step * all[i].mass;
    if (i % 3 == 0)
      all[i].z -= all[i].charge;
  }
}

KERNEL bodies(const float4 *in, float *out, int n) {
  extern __shared__ float4 near[];
  float4 me = in[blockIdx.x * blockDim.x + threadIdx.x];
  float pull = 0;
  for (int first = 0; first < n; first += blockDim.x) {
    near[threadIdx.x] = in[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; ++j) {
      float dx = near[j].x - me.x, dy = near[j].y - me.y, dz = near[j].z - me.z;
      pull += rsqrtf(dx * dx + dy * dy + dz * dz + 1);
    }
    __syncthreads();
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = pull;
}

KERNEL register_gemm(const float *a, const float *b, float *c, int n) {
  __shared__ float as[8][64], bs[8][64];
  int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
  float sum[4][4] = {};
  for (int k0 = 0; k0 < n; k0 += 8) {
    for (int i = threadIdx.x; i < 512; i += 256) {
      as[i % 8][i / 8] = a[(blockIdx.y * 64 + i / 8) * n + k0 + i % 8];
      bs[i / 64][i % 64] = b[(k0 + i / 64) * n + blockIdx.x * 64 + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
          sum[i][j] += as[k][ty * 4 + i] * bs[k][tx * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      c[(blockIdx.y * 64 + ty * 4 + i) * n + blockIdx.x * 64 + tx * 4 + j] =
          sum[i][j];
}

__device__ __noinline__ float sumRow(const float *row, int length) {
  float sum = 0;
  for (int i = threadIdx.x % 32; i < length; i += 32)
    sum += row[i];
  for (int step = 16; step; step /= 2)
    sum += __shfl_xor_sync(~0u, sum, step);
  return sum;
}

KERNEL ragged_rows(const int *starts, const float *values, float *out) {
  __shared__ float sums[64];
  int row = blockIdx.x * 2 + threadIdx.x / 32;
  sums[threadIdx.x] =
      sumRow(values + starts[row], starts[row + 1] - starts[row]);
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = sumRow(sums, 64);
}

KERNEL sweep_scan(const int *in, int *out) {
  __shared__ int data[512];
  int t = threadIdx.x, offset = 1;
  data[2 * t] = in[blockIdx.x * 512 + 2 * t];
  data[2 * t + 1] = in[blockIdx.x * 512 + 2 * t + 1];
  for (int d = blockDim.x; d > 0; d /= 2, offset *= 2) {
    __syncthreads();
    if (t < d)
      data[offset * (2 * t + 2) - 1] += data[offset * (2 * t + 1) - 1];
  }
  __syncthreads();
  out[blockIdx.x * 512 + 2 * t] = data[2 * t];
  out[blockIdx.x * 512 + 2 * t + 1] = data[2 * t + 1];
}
