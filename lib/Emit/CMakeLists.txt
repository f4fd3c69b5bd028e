tf_add_library(TFEmit MLIR USES TFExplain TFKernel TFRun)
