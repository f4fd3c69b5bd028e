//===- Ops.td - The whole dialect, for its reference ----------------------===//

include "tf/Dialect/BufferOps.td"
include "tf/Dialect/CopyOps.td"
include "tf/Dialect/ViewOps.td"
