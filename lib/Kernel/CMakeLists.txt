tf_add_library(TFKernel MLIR USES TFDialect TFPlanner)
