tf_add_library(TFRun MLIR USES TFPipelines TFPTX TFRuntime TFTranslate)
