tf_add_library(TFPipelines MLIR USES TFConversion TFTransforms)
