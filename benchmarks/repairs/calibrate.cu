// Measures what each unit of the cost model takes, as a multiple of one
// wavefront, with every multiprocessor busy. nvcc -arch=native -O3.

#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>

constexpr int kThreads = 256, kBlocksEach = 8, kTrips = 256, kUnroll = 8;
/// Well inside L2, and far beyond L1.
constexpr unsigned kWorkingBytes = 16 << 20;

enum Unit { SharedLoad, Shuffle, Select, Barrier, CachedLoad, Load, Store };

/// Each lane moves `Words` words. Runs of `lanes` lanes are contiguous, and
/// `pitch` bytes apart; later instructions fill the gaps.
template <Unit U, int Words>
__global__ void repeat(char *memory, unsigned lanes, unsigned pitch) {
  __shared__ uint4 stage[kThreads * 4];
  unsigned lane = threadIdx.x % 32, run = lanes * Words * 4;
  unsigned span = 32 / lanes * pitch, fills = pitch / run;
  unsigned own = lane / lanes * pitch + lane % lanes * Words * 4;
  unsigned warp = (blockIdx.x * kThreads + threadIdx.x) / 32;
  unsigned warps = gridDim.x * kThreads / 32;
  unsigned offsets[kUnroll], v[kUnroll], sum = 0;
  for (int i = 0; i < kUnroll; ++i)
    offsets[i] = own + i % fills * run + i / fills * span, v[i] = lane * i;
  unsigned step = max(1u, kUnroll / fills) * span;
  for (int trip = 0; trip < kTrips; ++trip) {
    // The compiler cannot tell that a cached load comes back to one place.
    char *base = memory + (U == CachedLoad ? trip & lanes >> 6
                                           : (trip * warps + warp) * step % kWorkingBytes);
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) {
      unsigned a = 0, b = 0, c = 0, d = 0;
      char *at = base + offsets[i];
      unsigned shared = __cvta_generic_to_shared(stage) + offsets[i];
#define LOAD(HOW, CONSTRAINT, ADDRESS)                                         \
  if (Words == 1)                                                              \
    asm volatile(HOW ".b32 %0,[%1];" : "=r"(a) : CONSTRAINT(ADDRESS));         \
  else                                                                         \
    asm volatile(HOW ".v4.b32 {%0,%1,%2,%3},[%4];"                             \
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)                          \
                 : CONSTRAINT(ADDRESS));
      if (U == SharedLoad) {
        LOAD("ld.volatile.shared", "r", shared)
      } else if (U == CachedLoad || U == Load) {
        LOAD("ld.global.ca", "l", at)
      } else if (U == Shuffle) {
        v[i] = __shfl_xor_sync(~0u, v[i], 1 + (i & 1));
      } else if (U == Select) {
        v[i] = lane & 1 << i % 5 ? v[(i + 1) % kUnroll] : v[(i + 3) % kUnroll];
      } else if (U == Barrier) {
        __syncthreads();
      } else if (Words == 1) {
        __stwb(reinterpret_cast<unsigned *>(at), lane);
      } else if (Words == 2) {
        __stwb(reinterpret_cast<uint2 *>(at), {lane, lane});
      } else {
        __stwb(reinterpret_cast<uint4 *>(at), {lane, lane, lane, lane});
      }
      sum ^= a ^ b ^ c ^ d;
    }
  }
  for (unsigned value : v)
    sum ^= value;
  if (sum == pitch + 0x12345678)
    *memory = 1;
}

template <int Vectors>
__global__ void copy(const uint4 *from, uint4 *to) {
  size_t first = size_t{blockIdx.x} * kThreads * Vectors + threadIdx.x;
  uint4 values[Vectors];
  for (int i = 0; i < Vectors; ++i)
    values[i] = from[first + i * kThreads];
  for (int i = 0; i < Vectors; ++i)
    to[first + i * kThreads] = values[i];
}

/// The median of five, in microseconds.
template <typename Launch>
float timeOf(Launch launch) {
  cudaEvent_t start, end;
  cudaEventCreate(&start), cudaEventCreate(&end);
  float times[5];
  for (float &ms : times) {
    launch();
    cudaEventRecord(start), launch(), cudaEventRecord(end);
    cudaEventSynchronize(end), cudaEventElapsedTime(&ms, start, end);
  }
  std::sort(times, times + 5);
  return times[2] * 1000;
}

template <int Vectors>
void timeOccupancy(char *memory, size_t bytes, const cudaDeviceProp &gpu) {
  cudaFuncSetAttribute(copy<Vectors>,
                       cudaFuncAttributeMaxDynamicSharedMemorySize,
                       gpu.sharedMemPerBlockOptin);
  for (int resident : {8, 6, 4, 3, 2, 1}) {
    size_t shared = gpu.sharedMemPerMultiprocessor / resident -
                    gpu.reservedSharedMemPerBlock;
    printf("copy, %3d B a thread, %4d resident threads %8.1f us\n",
           Vectors * 16, resident * kThreads, timeOf([&] {
             copy<Vectors>
                 <<<bytes / (16 * kThreads * Vectors), kThreads, shared & ~127>>>(
                     (uint4 *)memory, (uint4 *)(memory + bytes));
           }));
  }
}

int main() {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  size_t bytes = 256 << 20;
  char *memory;
  cudaMalloc(&memory, 2 * bytes);
  float wavefront = 0;
  auto row = [&](const char *name, auto kernel, int lanes, int pitch) {
    float time = timeOf([&] {
      kernel<<<gpu.multiProcessorCount * kBlocksEach, kThreads>>>(memory, lanes,
                                                                  pitch);
    });
    wavefront = wavefront ? wavefront : time / 8;
    printf("%-44s %7.2f\n", name, time / wavefront);
  };
  printf("%s: one warp instruction, in wavefronts\n", gpu.name);
  row("shared load, 4 B, 8 wavefronts", repeat<SharedLoad, 1>, 4, 128);
  row("shared load, 4 B, 1 wavefront", repeat<SharedLoad, 1>, 32, 128);
  row("shared load, 16 B, 4 wavefronts", repeat<SharedLoad, 4>, 32, 512);
  row("shuffle", repeat<Shuffle, 1>, 32, 128);
  row("select", repeat<Select, 1>, 32, 128);
  row("barrier", repeat<Barrier, 1>, 32, 128);
  row("load from L1, 4 B, 4 sectors", repeat<CachedLoad, 1>, 32, 128);
  row("load from L1, 4 B, 32 sectors in 8 lines", repeat<CachedLoad, 1>, 1, 32);
  row("load from L2, 4 B, 4 sectors", repeat<Load, 1>, 32, 128);
  row("load from L2, 16 B, 16 sectors", repeat<Load, 4>, 32, 512);
  row("load from L2, 16 B, 32 half sectors", repeat<Load, 4>, 1, 32);
  row("store, 4 B, 4 sectors", repeat<Store, 1>, 32, 128);
  row("store, 16 B, 16 sectors in 4 lines", repeat<Store, 4>, 32, 512);
  row("store, 16 B, 16 sectors in 8 lines", repeat<Store, 4>, 4, 128);
  row("store, 16 B, 16 sectors in 16 lines", repeat<Store, 4>, 2, 128);
  row("store, 8 B, 8 sectors in 8 lines", repeat<Store, 2>, 4, 128);
  row("store, 4 B, 8 half sectors in 8 lines", repeat<Store, 1>, 4, 128);
  row("store, 16 B, 32 half sectors in 8 lines", repeat<Store, 4>, 1, 32);
  timeOccupancy<1>(memory, bytes, gpu);
  timeOccupancy<8>(memory, bytes, gpu);
  if (cudaError_t error = cudaGetLastError()) {
    fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
    return 1;
  }
}
