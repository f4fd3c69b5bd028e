//===- Shifted.h - A misaligned vector, from two aligned loads ------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_SHIFTED_H
#define TF_LIB_CONVERSION_ATOMS_SHIFTED_H

#include "Instructions.h"

namespace tf {

/// `load.pointer` is any multiple of `stepBytes`; tf/Transfer/Shifted.h says
/// what is read. A thread that does not run it gets no defined value.
Words emitShiftedLoad(Emitter &emitter, Instruction load, int stepBytes);

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_SHIFTED_H
