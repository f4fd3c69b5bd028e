tf_add_program(tf-translate MLIR USES TFPipelines TFTranslate)
