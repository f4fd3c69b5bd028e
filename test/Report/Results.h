//===- Results.h - Small results for the report's tests -------------------===//

#ifndef TF_TEST_REPORT_RESULTS_H
#define TF_TEST_REPORT_RESULTS_H

#include "Support/Scratch.h"

#include "tf/Model/Result.h"

namespace tf::test {

inline const Target &h100() { return llvm::cantFail(lookupTarget("sm_90")); }

/// Each `group` lanes are adjacent, and groups are `pitchBytes` apart.
inline LaneAccess rowsOf(int widthBytes, int group, int64_t pitchBytes) {
  LaneAccess access{widthBytes, ~LaneMask{0}};
  for (int lane = 0; lane < kWarpLanes; ++lane)
    access.address[lane] =
        lane / group * pitchBytes + lane % group * widthBytes;
  return access;
}

inline Figures globalStores(const LaneAccess &access, int64_t requests) {
  Figures figures;
  figures[Traffic::GlobalStore] = {access.widthBytes,
                                   countGlobal(h100(), access) * requests};
  return figures;
}

inline Figures sharedStores(const LaneAccess &access, int64_t requests) {
  Figures figures;
  figures[Traffic::SharedStore] = {
      access.widthBytes,
      countShared(h100(), access, SharedOperation::Store) * requests};
  return figures;
}

/// 4 B a lane at 50%, and the same bytes at 16 B and 100%.
inline Figures halfFull() { return globalStores(rowsOf(4, 4, 34816), 512); }
inline Figures full() { return globalStores(rowsOf(16, 32, 0), 128); }

inline Bound openSplit(const Figures &best) {
  return {.best = best, .openSplit = true};
}
inline Bound unknownAlignment() {
  return {.best = full(),
          .worst = halfFull(),
          .runTimeValues = "the alignment of the base"};
}

inline TransferResult transferOf(Efficiency efficiency, std::string name = "") {
  return {.location = {"kernel.mlir", 14, 7},
          .name = std::move(name),
          .description = "128x256 bf16, register to global",
          .instruction = "st.global",
          .efficiency = std::move(efficiency)};
}

/// A GEMM's accumulator, stored directly.
inline TransferResult directStore() {
  TransferResult transfer = transferOf(Exact{halfFull()});
  transfer.causes = {{Cause::Figure::Utilization,
                      "each lane holds only 2 consecutive elements of a row"}};
  LaneAccess access = rowsOf(4, 4, 34816);
  transfer.samples = {
      {Traffic::GlobalStore, access, countGlobal(h100(), access)}};
  TilePicture &tile = transfer.picture.emplace(TilePicture{128, 256, 32, 64});
  for (int row = 0; row < tile.shownRows; ++row)
    for (int column = 0; column < tile.shownColumns; ++column)
      tile.thread.push_back(row / 16 * 32 + row % 8 * 4 + column % 8 / 2);
  return transfer;
}

/// cp.async.cg with lanes along global rows, into shared memory as given.
inline TransferResult asyncLoad(const LaneAccess &to) {
  LaneAccess from = rowsOf(16, 8, 10240);
  Counts loads = countBypassingCopy(h100(), from, to);
  Counts stores = countShared(h100(), to, SharedOperation::Store);
  Figures figures{.contiguousAndConflictFree = false};
  figures[Traffic::GlobalLoad] = {16, loads * 32, /*bypassesL1=*/true};
  figures[Traffic::AsyncSharedStore] = {16, stores * 32};
  TransferResult transfer = transferOf(openSplit(figures), "load_a");
  transfer.description = "128x64 bf16, global to shared";
  transfer.instruction = "cp.async.cg";
  transfer.samples = {{Traffic::GlobalLoad, from, loads},
                      {Traffic::AsyncSharedStore, to, stores}};
  return transfer;
}

inline TransferResult coreMatrixLoad() {
  LaneAccess to{16, ~LaneMask{0}};
  for (int lane = 0; lane < kWarpLanes; ++lane)
    to.address[lane] = lane % 8 * 2048 + lane / 8 * 16;
  return asyncLoad(to);
}

inline Result resultOf(std::vector<TransferResult> transfers) {
  return {.target = &h100(), .transfers = std::move(transfers)};
}

template <typename Print, typename... Options>
std::string render(Print print, const Result &result, Options... options) {
  std::string text;
  llvm::raw_string_ostream os(text);
  print(os, result, options...);
  return text;
}

} // namespace tf::test

#endif // TF_TEST_REPORT_RESULTS_H
