//===- AddressForms.h - What an assembler can prove of addresses ----------===//

#ifndef TF_LIB_PTX_PTXAS_ADDRESSFORMS_H
#define TF_LIB_PTX_PTXAS_ADDRESSFORMS_H

#include "Program/Program.h"

namespace tf::ptx {

/// The widest access that ptxas makes by merging.
inline constexpr int kVectorBytes = 16;

/// Which blocks lie on every path to which.
class Dominators {
public:
  explicit Dominators(const Program &program);
  bool dominates(uint32_t first, uint32_t second) const {
    return entered[first] <= entered[second] &&
           entered[second] < entered[first] + size[first];
  }

private:
  /// Each block's place in a preorder of the tree, and its subtree's size.
  std::vector<uint32_t> entered, size;
};

/// An address as a symbolic base plus a constant.
struct AddressForm {
  /// Equal numbers mean equal values; 0 is the constant 0.
  uint32_t base = 0;
  int64_t offsetBytes = 0;
  /// The base's trailing zero bits.
  int alignBits = 0;
  uint32_t block = 0;
  /// Whether a predicate that is not constant guards the access.
  bool isGuarded = false;
  /// What it advances by in each trip of its innermost loop, if that is known.
  std::optional<int64_t> strideBytes;
};

/// By Op::access. A `thorough` prover also does what ptxas does at most at
/// times: it moves constants out of sums, collects like terms, follows
/// alignment through right shifts, and uses where a shared variable lies.
std::vector<AddressForm> findAddressForms(const Program &program,
                                          const Dominators &dominators,
                                          bool thorough);

} // namespace tf::ptx

#endif // TF_LIB_PTX_PTXAS_ADDRESSFORMS_H
