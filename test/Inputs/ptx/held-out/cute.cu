// CuTe kernels whose counts were measured on hardware.
#include <cute/tensor.hpp>

using namespace cute;
#define KERNEL extern "C" __global__ void

KERNEL cute_transpose(const float *in, float *out, int n) {
  __shared__ float stage[64 * 64];
  auto tile = Shape<_64, _64>{};
  auto from = local_tile(
      make_tensor(make_gmem_ptr(in), make_shape(n, n), LayoutRight{}), tile,
      make_coord(blockIdx.x, blockIdx.y));
  auto to = local_tile(
      make_tensor(make_gmem_ptr(out), make_shape(n, n), LayoutLeft{}), tile,
      make_coord(blockIdx.x, blockIdx.y));
  auto shared = make_tensor(
      make_smem_ptr(stage),
      composition(Swizzle<3, 2, 4>{}, make_layout(tile, LayoutRight{})));
  auto rows = Layout<Shape<_8, _32>, Stride<_32, _1>>{};
  auto columns = Layout<Shape<_32, _8>>{};
  copy(local_partition(from, rows, threadIdx.x),
       local_partition(shared, rows, threadIdx.x));
  __syncthreads();
  copy(local_partition(shared, columns, threadIdx.x),
       local_partition(to, columns, threadIdx.x));
}

template <typename SharedLayout>
__device__ void gemm64(const half_t *a, const half_t *b, float *c, int n,
                       SharedLayout layout) {
  __shared__ __align__(128) half_t stageA[cosize_v<SharedLayout>],
      stageB[cosize_v<SharedLayout>];
  auto matrix = [&](auto *data) {
    return make_tensor(make_gmem_ptr(data), make_shape(n, n), LayoutRight{});
  };
  auto tile = Shape<_64, _64>{};
  auto gA = local_tile(matrix(a), tile, make_coord(blockIdx.x, _));
  auto gB = local_tile(matrix(b), tile, make_coord(blockIdx.y, _));
  auto gC = local_tile(matrix(c), tile, make_coord(blockIdx.x, blockIdx.y));
  auto sA = make_tensor(make_smem_ptr(stageA), layout),
       sB = make_tensor(make_smem_ptr(stageB), layout);
  auto load = make_tiled_copy(
      Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{},
      Layout<Shape<_16, _8>, Stride<_8, _1>>{}, Layout<Shape<_1, _8>>{});
  auto loader = load.get_slice(threadIdx.x);
  auto mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{},
                            Layout<Shape<_2, _2>>{}, Tile<_32, _32, _16>{});
  auto mine = mma.get_slice(threadIdx.x);
  auto rA = mine.partition_fragment_A(sA);
  auto rB = mine.partition_fragment_B(sB);
  auto rC = mine.partition_fragment_C(gC);
  clear(rC);
  Copy_Atom<SM75_U32x4_LDSM_N, half_t> matrices;
  auto readerA = make_tiled_copy_A(matrices, mma).get_slice(threadIdx.x);
  auto readerB = make_tiled_copy_B(matrices, mma).get_slice(threadIdx.x);
  for (int k = 0; k < size<2>(gA); ++k) {
    copy(load, loader.partition_S(gA(_, _, k)), loader.partition_D(sA));
    copy(load, loader.partition_S(gB(_, _, k)), loader.partition_D(sB));
    cp_async_fence();
    cp_async_wait<0>();
    __syncthreads();
    copy(matrices, readerA.partition_S(sA), readerA.retile_D(rA));
    copy(matrices, readerB.partition_S(sB), readerB.retile_D(rB));
    gemm(mma, rA, rB, rC);
    __syncthreads();
  }
  axpby(2.0f, rC, 0.0f, mine.partition_C(gC));
}

KERNEL cute_gemm_swizzled(const half_t *a, const half_t *b, float *c, int n) {
  gemm64(a, b, c, n,
         composition(Swizzle<3, 3, 3>{},
                     Layout<Shape<_64, _64>, Stride<_64, _1>>{}));
}

KERNEL cute_gemm_padded(const half_t *a, const half_t *b, float *c, int n) {
  gemm64(a, b, c, n, Layout<Shape<_64, _64>, Stride<Int<72>, _1>>{});
}
