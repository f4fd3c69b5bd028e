//===- DecodeTensorCore.cpp - The accesses of wmma, wgmma and tcgen05 -----===//
//
// What these instructions compute is unknown here. Only where they move bytes
// is decoded, so that a report counts that or lists it.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

namespace {

constexpr int kMatrixRows = 8, kMatrixRowBytes = 16, kHalfBytes = 2;
constexpr int kMatricesPerLoad = kWarpLanes / kMatrixRows;

/// From sm_75 on, ptxas loads a fragment of 16-bit elements from shared memory
/// by ldmatrix, four 8x8 matrices at a time.
bool decodeFragmentLoad(Decoder &d) {
  int fragment = d.takeOneOf({"a", "b"}), layout = d.takeOneOf({"row", "col"}),
      shape = d.takeOneOf({"m16n16k16", "m32n8k16", "m8n32k16"});
  if (!d.take("load") || fragment < 0 || layout < 0 || shape < 0 ||
      d.takeOneOf({"f16", "bf16"}) < 0 || d.takeSpace() != Space::Shared)
    return false;
  d.take("sync");
  d.take("aligned");
  // A is M by K and B is K by N. `rows` and `columns` are those in memory.
  constexpr int kDepth = 16, kMAndN[][2] = {{16, 16}, {32, 8}, {8, 32}};
  int rows = kMAndN[shape][fragment], columns = kDepth;
  if (fragment != layout)
    std::swap(rows, columns);
  int across = columns * kHalfBytes / kMatrixRowBytes,
      matrices = rows / kMatrixRows * across;
  Reg base = d.address(1, Space::Shared), lane = d.special("%laneid"),
      pitch = d.operandCount() > 2 ? d.source(2) : d.constant(columns);

  for (int first = 0; first < matrices; first += kMatricesPerLoad) {
    Reg address = d.emitLanewise(
        d.temporary(), {base, pitch, lane, d.constant(first)},
        Mode(kB32, across),
        [](const Mode &m, uint64_t start, uint64_t pitchHalves, uint64_t lane,
           uint64_t firstMatrix) {
          uint64_t matrix = firstMatrix + lane / kMatrixRows;
          uint64_t row = matrix / m.option * kMatrixRows + lane % kMatrixRows;
          return start + row * pitchHalves * kHalfBytes +
                 matrix % m.option * kMatrixRowBytes;
        });
    Access access{Access::LoadMatrix, Space::Shared};
    access.widthBytes = kMatrixRowBytes;
    access.addressLanes = llvm::maskTrailingOnes<LaneMask>(
        std::min(matrices, kMatricesPerLoad) * kMatrixRows);
    Reg data = d.temporary();
    d.emitAccess(access, data, address, kB32);
    // A load whose data nothing reads would be dropped.
    d.emit(Op::Opaque, {}, data);
  }
  d.emitOpaque();
  return true;
}

/// A matrix descriptor starts with a shared address, in units of 16 B.
void emitDescribedRead(Decoder &d, size_t index) {
  if (d.operand(index).kind == Operand::Vector ||
      d.operand(index).kind == Operand::Address)
    return;
  Access access{Access::Other, Space::Shared};
  access.isReadOnly = true;
  d.emitAccess(access, {},
               d.emitLanewise(d.temporary(), d.source(index), kB32,
                              [](const Mode &, uint64_t descriptor) {
                                return (descriptor & 0x3FFF) << 4;
                              }));
}

void decodeFifthGeneration(Decoder &d) {
  if (d.has("commit")) {
    Reg mbarrier = d.address(0, d.takeSpace());
    d.emit(Op::Sync, {}, {mbarrier, kTrue}, kB32).sync =
        SyncOperation::MbarrierAfterCopies;
  } else if (d.has("alloc")) {
    Access access{Access::Other, Space::Shared};
    access.widthBytes = sizeof(uint32_t);
    d.emitAccess(access, {}, d.address(0, Space::Shared));
  } else if (d.has("mma") || d.has("cp") || d.has("ld") || d.has("st") ||
             d.has("shift")) {
    Access access{Access::Other, Space::Tensor};
    access.isReadOnly = d.has("ld");
    d.emitAccess(access, {}, kZero);
  }
  if (d.has("mma") || d.has("cp"))
    emitDescribedRead(d, 1);
  if (d.has("mma"))
    emitDescribedRead(d, 2);
  // The first operand of dealloc is no result.
  if (d.has("ld") || d.has("st") || d.has("mma"))
    d.emitOpaque();
  else
    d.emit(Op::Opaque);
}

} // namespace

bool ptx::decodeTensorCore(Decoder &d) {
  if (d.mnemonic == "wmma")
    return decodeFragmentLoad(d);
  if (d.mnemonic == "tcgen05") {
    decodeFifthGeneration(d);
  } else if (d.mnemonic == "wgmma" && d.has("mma_async")) {
    emitDescribedRead(d, 1);
    emitDescribedRead(d, 2);
    d.emitOpaque();
  } else {
    return false;
  }
  d.ignorePrefixed({""});
  return true;
}
