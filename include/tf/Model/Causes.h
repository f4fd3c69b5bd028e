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

} // namespace tf

#endif // TF_MODEL_CAUSES_H
