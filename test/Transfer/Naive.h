//===- Naive.h - A slow and obvious counter, byte by byte -----------------===//
//
// It takes from a plan only which values form each instruction and which
// threads run it. Addresses come from the layouts point by point, and the rules
// of docs/reference/model.md are written out again without Model.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TEST_TRANSFER_NAIVE_H
#define TF_TEST_TRANSFER_NAIVE_H

#include "tf/Model/Efficiency.h"
#include "tf/Transfer/Plan.h"

#include <map>

namespace tf::test {

/// A transfer with every run-time value given.
struct Concrete {
  Transfer transfer;
  ByRole<int64_t> baseBytes;
};

/// The path that the kernel would take.
const Path &pathTaken(const Plan &plan, const Concrete &concrete);

struct NaiveResult {
  Figures figures;
  /// By element offset in the destination: how often it is written.
  std::map<int64_t, int> writes;
  /// The first access that is misaligned, not contiguous or masked; or empty.
  std::string fault;
};

NaiveResult countNaively(const Path &path, const Concrete &concrete);

/// Whether the element with this column-major index is within the valid
/// extents.
bool isValid(const Transfer &transfer, int64_t index);

} // namespace tf::test

#endif // TF_TEST_TRANSFER_NAIVE_H
