//===- Atomics.h - What atom and red compute, and what they order ---------===//

#ifndef TF_LIB_PTX_EXECUTOR_ATOMICS_H
#define TF_LIB_PTX_EXECUTOR_ATOMICS_H

#include "Program/Program.h"

namespace tf::ptx {

/// The option of an atomic's Mode.
enum class AtomicOperation : uint8_t {
  Add,
  Min,
  Max,
  And,
  Or,
  Xor,
  Increment,
  Decrement,
  Exchange,
  CompareAndSwap
};

/// What one element of memory in `space` becomes. Only CompareAndSwap uses
/// `swapped`.
uint64_t applyAtomic(const Mode &mode, Space space, uint64_t old,
                     uint64_t operand, uint64_t swapped);

/// Completes each access's ordering from how the kernel uses its result. Must
/// run before registers are allocated.
void inferOrderings(Program &program);

} // namespace tf::ptx

#endif // TF_LIB_PTX_EXECUTOR_ATOMICS_H
