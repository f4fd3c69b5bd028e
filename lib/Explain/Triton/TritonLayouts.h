//===- TritonLayouts.h - What Triton's encodings mean ---------------------===//

#ifndef TF_LIB_EXPLAIN_TRITON_TRITONLAYOUTS_H
#define TF_LIB_EXPLAIN_TRITON_TRITONLAYOUTS_H

#include "Tensor.h"
#include "TritonText.h"

namespace tf {

// Each needs the type's shape, and reports to `parser`.

/// The shape is the split's tiler.
Split splitOf(const TritonType &type, Parser &parser);

/// Extents before those that the encoding describes count buffers. They are
/// sliced at 0 unless `keepsStages`.
Tensor tensorOf(const TritonType &type, bool keepsStages, Parser &parser);

/// Whether it is an nvmma_shared that is transposed and has no swizzle.
bool hasTransposedBoxes(const TritonEncoding &encoding);

/// For a copy whose split is one of Triton's. Where TileFerry would access
/// global memory wider than Triton does, pins Triton's width and notes that.
void pinTritonsWidth(Transfer &transfer, std::vector<std::string> &notes);

} // namespace tf

#endif // TF_LIB_EXPLAIN_TRITON_TRITONLAYOUTS_H
