tf_add_library(TFTensorCopy MLIR USES TFEmit)
