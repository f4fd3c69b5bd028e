tf_add_library(TFTranslate MLIR USES TFSupport TFTarget)
