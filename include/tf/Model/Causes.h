//===- Causes.h - Why a request wastes traffic, in words ------------------===//
//
// These read lane addresses alone, so layouts, IR and PTX share their words.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_CAUSES_H
#define TF_MODEL_CAUSES_H

#include "tf/Model/Result.h"

namespace tf {

/// Why the request leaves sectors partly unused, or meets in a bank; nothing if
/// it does neither. The text starts with the traffic: "one global load ...".
std::optional<Cause> explainRequest(const Target &target,
                                    const SampleRequest &request);

/// Whether each request of the transfer moves one value, which all its lanes
/// share. If a lane also needs none of that value's neighbours, the transfer
/// could not be wider, and has no cause for its width. It reads the samples.
bool movesOneScalar(const TransferResult &transfer);

} // namespace tf

#endif // TF_MODEL_CAUSES_H
