//===- RequestMap.h - Where one request's lanes land ----------------------===//
//
// One request laid over its sectors or its banks, for pictures.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_REQUESTMAP_H
#define TF_MODEL_REQUESTMAP_H

#include "tf/Model/Result.h"

namespace tf {

/// One sector as it is moved, or one wavefront.
struct RequestRow {
  /// For each cell, the lanes that it serves. A cell with none is idle.
  std::vector<LaneMask> cells;
  /// For a sector: bytes from the start of the request's first line.
  int64_t offsetBytes = 0;
  /// For a wavefront: the first lane of the group that it serves.
  int firstLane = 0;
  /// An earlier row has this sector too, or serves this group too.
  bool repeated = false;
};

struct RequestMap {
  /// Sectors by address, or wavefronts by group.
  std::vector<RequestRow> rows;
  int cellBytes = 0;
  /// For wavefronts: the lanes in a group.
  int groupLanes = 0;
};

/// `sample` is one of `transfer.samples`. cp.async.cg may move a sector more
/// than once; each fetch has a row wherever the samples tell which they are.
RequestMap mapRequest(const Target &target, const TransferResult &transfer,
                      const SampleRequest &sample);

} // namespace tf

#endif // TF_MODEL_REQUESTMAP_H
